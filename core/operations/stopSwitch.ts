import { saveApproval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { waitsOutStop } from '../approvals/outcome';
import { mustReadReview } from '../approvals/review';
import { ConfigurationError } from '../base/errors';
import type { Store } from '../model/store';
import { firesInbox, wakeUpsFor, type WakeUp } from '../review/wake';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { foldedName, readStops, STOP_SCOPES, stopFor, STOPS, type Stop } from '../state/stops';
import { redactText } from '../text/redact';
import type { CallSummary } from './callSummary';
import { allCalls } from './listCalls';
import { checkLength, recordAction, type Account } from './operatorRow';

export type StopTarget = Pick<Stop, 'scope' | 'name'>;

const RECENT_CALLS = 1000;

function checked({ scope, name }: StopTarget): StopTarget {
	if (!STOP_SCOPES.includes(scope)) {
		throw new ConfigurationError(
			`"${scope}" cannot be stopped`,
			`Choose ${STOP_SCOPES.join(', ')}.`,
		);
	}
	if (scope === 'everything') return { scope, name: '' };
	if (name.trim()) return { scope, name: name.trim() };
	throw new ConfigurationError(
		`No ${scope} is named`,
		`Give the name of the ${scope}, as the log shows it.`,
	);
}

/** The newest calls, whose tools, users and tenants a stop is picked from. */
export async function recentCalls(store: Store): Promise<CallSummary[]> {
	return await store.list({ kind: 'call', limit: RECENT_CALLS });
}

/** Whether the stop would have covered a call that the log has. A misspelt one covers none. */
export async function coversAnyCall(store: Store, given: StopTarget): Promise<boolean> {
	const target = checked(given);
	if (target.scope === 'everything') return true;
	const covers = ({ tool, ...caller }: CallSummary): unknown => stopFor([target], { tool, caller });
	if ((await recentCalls(store)).some(covers)) return true;
	return !(await allCalls(store, { [target.scope]: target.name }).next()).done;
}

/** Turns one switch on or off, and gives all that are on. */
export async function switchStop(
	guard: GuardContext,
	action: 'stop' | 'start',
	given: StopTarget,
	account: Account,
): Promise<Stop[]> {
	const target = checked(given);
	checkLength(account.by, account.reason, target.name);
	return await inTransaction(guard, async (txn) => {
		const before = (await txn.tx.get(STOPS.kind, STOPS.id))?.stops ?? [];
		const stops = before.filter(
			({ scope, name }) => scope !== target.scope || foldedName(name) !== foldedName(target.name),
		);
		if (action === 'start' && stops.length === before.length) {
			throw new ConfigurationError(`There is no such stop`, 'Get Many lists those that are on.');
		}
		const reason = redactText(account.reason);
		if (action === 'stop') stops.push({ ...target, by: account.by, reason, at: txn.tx.now });
		txn.tx.put(STOPS.kind, STOPS.id, { stops });
		const outcome = action === 'stop' ? 'stopped' : 'started';
		recordAction(txn, { event: 'stop', outcome, details: { ...target } }, account);
		return stops;
	});
}

/** Has their inboxes fire again for the approved calls that a stop turned away, and none covers now. */
export async function releaseStopped(guard: GuardContext): Promise<WakeUp[]> {
	const { store } = guard;
	const stops = await readStops(store);
	const wakeUps: WakeUp[] = [];
	for await (const stored of listAll(store, { kind: 'approval', state: 'approved' })) {
		if (!waitsOutStop(stored) || stopFor(stops, stored.call)) continue;
		await inTransaction(guard, async (txn) => {
			const approval = await mustReadApproval(txn, stored.id);
			if (waitsOutStop(approval) && firesInbox(await mustReadReview(txn, approval.reviewId)))
				saveApproval(txn, { ...approval, unannounced: true });
		});
		wakeUps.push(...(await wakeUpsFor(store, stored.id)));
	}
	return wakeUps;
}
