import { saveApproval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { waitsOutStop } from '../approvals/outcome';
import { mustReadReview } from '../approvals/review';
import { ConfigurationError } from '../base/errors';
import { isErasedId } from '../model/erasable';
import type { Store } from '../model/store';
import { firesInbox, wakeUpsFor, type WakeUp } from '../approvals/wake';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { foldedName, readStops, STOP_SCOPES, stopFor, STOPS, type Stop } from '../state/stops';
import { redactText } from '../text/redact';
import { calledTools } from './callCounts';
import { allCalls, pageOfCalls } from './listCalls';
import { checkLength, recordAction, type Account } from './operatorRow';

export type StopTarget = Pick<Stop, 'scope' | 'name'>;

type NamedScope = Exclude<Stop['scope'], 'everything'>;

const RECENT_CALLS = 200;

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

/** What a stop is picked from: each tool that has been called, and the users and tenants of the newest calls. */
export async function stopChoices(store: Store): Promise<Record<NamedScope, string[]>> {
	const { calls } = await pageOfCalls(store, {}, RECENT_CALLS);
	const distinct = (names: string[]): string[] => [...new Set(names)].filter(Boolean).sort();
	const valid = calls.filter(({ rows }) => rows[0].validation_decision === 'passed');
	return {
		tool: distinct([...(await calledTools(store)), ...valid.map(({ tool }) => tool)]),
		user: distinct(calls.map(({ user }) => user).filter((user) => !isErasedId(user))),
		tenant: distinct(calls.map(({ tenant }) => tenant)),
	};
}

/** Whether the stop would have covered a call that the log has. A misspelt one covers none. */
export async function coversAnyCall(store: Store, given: StopTarget): Promise<boolean> {
	const target = checked(given);
	if (target.scope === 'everything') return true;
	const { scope } = target;
	const covers = (name: string): unknown =>
		stopFor([target], { tool: name, caller: { user: name, tenant: name } });
	if ((await stopChoices(store))[scope].some(covers)) return true;
	return !(await allCalls(store, { [scope]: target.name }, 1).next()).done;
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
		// A stop on a user is a row of theirs, and is erased with them.
		const user = target.scope === 'user' ? target.name : '';
		recordAction(
			txn,
			{ event: 'stop', outcome, acting_user: user, details: { ...target } },
			account,
		);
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
