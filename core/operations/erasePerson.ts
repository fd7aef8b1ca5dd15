import { closeApproval, readApproval, saveApproval } from '../approvals/approval';
import { personKeyId } from '../audit/personalPart';
import { ConfigurationError } from '../base/errors';
import type { JsonObject } from '../base/json';
import { readClaim, saveClaim } from '../claims/claim';
import type { Call } from '../model/call';
import { aliasOf, erasedId } from '../model/erasable';
import type { Records } from '../model/store';
import { decideEach, DecisionTransaction, inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { indexCalls } from './indexCalls';
import { allCalls, rowsOf } from './listCalls';
import { recordAction, type Account } from './operatorRow';

const BATCH = 100;

export interface Person {
	user: string;
	/** Absent: in every tenant that the store knows them in. */
	tenant?: string;
}

async function eraseClaim(txn: DecisionTransaction, key: string): Promise<void> {
	const claim = await readClaim(txn, key);
	if (!claim) return;
	if (claim.state === 'succeeded')
		Object.assign(claim, { result: null, learned: undefined, notice: ERASED });
	if (claim.state === 'unverified') {
		claim.refusal = { ...claim.refusal, message: ERASED, issues: [] };
		claim.safeOutput = undefined;
	}
	saveClaim(txn, { ...claim, arguments: {}, facts: undefined, erased: true });
}

async function eraseApproval(txn: DecisionTransaction, id: string): Promise<void> {
	const approval = await readApproval(txn, id);
	if (!approval) return;
	if (['pending', 'approved'].includes(approval.state)) {
		await closeApproval(txn, approval, 'void', 'The data of whoever asked was erased');
	}
	const { call, held, proposedArguments, outcome } = approval;
	saveApproval(txn, {
		...approval,
		erased: true,
		call: withoutData(call),
		summary: call.tool,
		// The guard's own questions quote the call.
		asks: approval.asks.map((ask) =>
			ask.otherwise ? { rule: ask.rule, message: 'Erased.' } : ask,
		),
		background: undefined,
		outcome: outcome && {
			...outcome,
			refusal: outcome.refusal && { ...outcome.refusal, message: ERASED },
		},
		held: held && { result: null },
		proposedArguments: proposedArguments && {},
	});
}

function withoutData(call: Call): Call {
	return { ...call, arguments: {}, facts: {}, defaults: undefined, trace: undefined };
}

const ERASED = 'The first result has been erased.';

/** Removes what one user sent and got. Their keys stay, so a paid call is still a duplicate. */
export async function erasePerson(
	guard: GuardContext,
	{ user, tenant }: Person,
	account: Account,
): Promise<JsonObject> {
	const { store } = guard;
	if (!user) throw new ConfigurationError('No user is named', 'Give the user as the log shows it.');
	const tenants = new Set<string>();
	const isTheirs = (one: { user: string; tenant: string }): boolean =>
		one.user === user && one.tenant === (tenant ?? one.tenant) && Boolean(tenants.add(one.tenant));

	async function each<
		Kind extends 'claim' | 'approval' | 'case' | 'heldResult' | 'allowedAddresses',
	>(
		kind: Kind,
		ownerOf: (stored: Records[Kind]) => { user: string; tenant: string },
		erase: (txn: DecisionTransaction, id: string) => Promise<void> = async ({ tx }, id) =>
			tx.remove(kind, id),
	): Promise<number> {
		const ids: string[] = [];
		for await (const stored of listAll(store, { kind })) {
			if (isTheirs(ownerOf(stored))) ids.push('id' in stored ? stored.id : stored.key);
		}
		for (let from = 0; from < ids.length; from += BATCH)
			await decideEach(guard, ids.slice(from, from + BATCH), erase);
		return ids.length;
	}

	await indexCalls(store);
	let [calls, rowsNotErased] = [0, 0];
	for await (const call of allCalls(store, { user })) {
		if (!isTheirs(call)) continue;
		calls++;
		const rows = await rowsOf(store, call);
		rowsNotErased += rows.filter(({ details }) => !details.digest && 'proposal' in details).length;
	}
	const erased = {
		calls,
		claims: await each('claim', ({ call }) => call.caller, eraseClaim),
		approvals: await each('approval', ({ call }) => call.caller, eraseApproval),
		cases: await each('case', (recorded) => recorded),
		heldResults: await each('heldResult', ({ call }) => call.caller),
		allowedAddresses: await each('allowedAddresses', (list) => list),
	};
	if (tenants.size === 0) {
		throw new ConfigurationError(
			`The store knows no user "${user}"`,
			'Give the user exactly as the log shows it.',
		);
	}
	const erasedThrough = (await store.auditBounds()).head.seq;
	await inTransaction(guard, async (txn) => {
		for (const name of tenants) {
			txn.tx.remove('personKey', personKeyId(name, user));
			txn.tx.put('personKey', personKeyId(name, aliasOf(user)), { erasedThrough });
			const whose = { acting_user: erasedId(user), tenant_id: name };
			recordAction(
				txn,
				{ event: 'erase', outcome: 'erased', ...whose, details: { ...erased, rowsNotErased } },
				account,
			);
		}
	});
	await store.emptyJournal();
	return { user, tenants: [...tenants], ...erased, rowsNotErased };
}
