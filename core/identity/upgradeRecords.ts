import { saveApproval, type Approval } from '../approvals/approval';
import { pointTo } from '../approvals/openRequests';
import { saveReview, type Review, type Waiter, type WakePages } from '../approvals/review';
import { fingerprint } from '../base/json';
import { saveClaim, type Claim } from '../claims/claim';
import type { Call } from '../model/call';
import type { Store } from '../model/store';
import { decideEach, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { notePolicy } from './carryOver';
import { SOON_MS } from './identityOf';
import { UPGRADE } from './olderFormats';
import { addToRequest } from './requestCalls';

/** The flags by which formats 1 and 2 said how long a claim is remembered. */
type OlderClaim = Claim & { lasting?: boolean; unmarked?: boolean };

/** The flags by which they said where a request and its execution stood. */
type OlderApproval = Approval & {
	notified?: boolean;
	byUser?: boolean;
	asker?: string;
	toldIn?: string;
};
type OlderReview = Review & {
	waits?: boolean;
	later?: boolean;
	collected?: boolean;
	wokenAt?: number;
	wakeUrls?: WakePages['urls'];
	wakeSecret?: number;
};

const BATCH = 200;

/** Lists a call in its request, so that a redelivery in other words finds it. */
async function list(
	{ tx }: DecisionTransaction,
	call: Claim['call'],
	key: string,
	until: number,
): Promise<void> {
	if (!call.caller.request || call.policy === undefined) return;
	const origin = { execution: fingerprint(key) };
	await addToRequest(tx, { ...call, request: call.caller.request, origin } as Call, key, until);
}

async function upgradeClaim(txn: DecisionTransaction, key: string): Promise<void> {
	const stored: OlderClaim | undefined = await txn.tx.get('claim', key);
	if (stored?.lasting === undefined) return;
	const { lasting, unmarked, ...claim } = stored;
	const mayBeUnknown = claim.wasUnknown || !['succeeded', 'released'].includes(claim.state);
	if (unmarked || (!lasting && !mayBeUnknown)) claim.keepMs = Math.min(claim.keepMs, SOON_MS);
	saveClaim(txn, { ...claim, ...(unmarked && { lapsesIfUnknown: true }) });
	await notePolicy(txn.tx, claim.workflowId, claim.call.policy ?? '');
	await list(txn, claim.call, key, txn.tx.now + claim.keepMs);
}

async function upgradeReview(txn: DecisionTransaction, id: string): Promise<void> {
	const stored: OlderReview | undefined = await txn.tx.get('review', id);
	if (stored?.waits === undefined) return;
	const { waits, later, collected, wokenAt, wakeUrls: urls, wakeSecret, ...review } = stored;
	const answeredFirst = later === true;
	const pages = urls && { urls, secret: wakeSecret ?? review.secretsRetired ?? 0 };
	const waiter: Waiter = collected
		? { state: 'resumed', answeredFirst }
		: { state: 'waiting', answeredFirst, pages, wokenAt };
	saveReview(txn, { ...review, waiter: waits ? waiter : { state: 'none' } });
}

/** Saving it also lists it, as format 1 did not. */
async function upgradeApproval(txn: DecisionTransaction, id: string): Promise<void> {
	const stored: OlderApproval | undefined = await txn.tx.get('approval', id);
	if (stored?.notified === undefined) return;
	const { notified, byUser, asker, toldIn, ...approval } = stored;
	saveApproval(txn, {
		...approval,
		delivery: byUser ? 'inChat' : notified ? 'sent' : 'sending',
		news: asker ? { state: toldIn === undefined ? 'due' : 'told', list: asker } : undefined,
	});
}

async function upgradeRequest(txn: DecisionTransaction, id: string): Promise<void> {
	const approval = await txn.tx.get('approval', id);
	const { key, heldId } = approval?.call ?? {};
	if (!approval || !key) return;
	pointTo(txn, approval, [heldId ?? key.id]);
	if (!heldId && !key.named) await list(txn, approval.call, key.id, approval.keepUntil);
}

/**
 * The part of a migration that SQL cannot do. It runs as the store opens, and may be cut short or
 * run by several processes at once.
 */
export async function upgradeRecords(store: Store): Promise<void> {
	const upgrade = await store.read(UPGRADE.kind, UPGRADE.id);
	if (!upgrade || upgrade.done || (await store.doubt())) return;
	const guard = { store, workflowId: '', executionId: '' } as GuardContext;
	async function each(
		ids: string[],
		change: (txn: DecisionTransaction, id: string) => Promise<void>,
	): Promise<void> {
		for (let from = 0; from < ids.length; from += BATCH)
			await decideEach(guard, ids.slice(from, from + BATCH), change);
	}

	async function idsOf(kind: 'review' | 'approval'): Promise<string[]> {
		const ids: string[] = [];
		for await (const { id } of listAll(store, { kind })) ids.push(id);
		return ids;
	}

	await each(await idsOf('review'), upgradeReview);
	await each(await idsOf('approval'), upgradeApproval);

	const claims: Array<Pick<Claim, 'key' | 'startedAt'>> = [];
	for await (const { key, startedAt } of listAll(store, { kind: 'claim' }))
		claims.push({ key, startedAt });
	const inOrder = claims.sort((a, b) => a.startedAt - b.startedAt).map(({ key }) => key);
	await each(inOrder, upgradeClaim);

	// Of several requests for one key, an open one comes last and stays.
	const requests: string[] = [];
	for (const state of ['revoked', 'rejected', 'used', 'approved', 'pending']) {
		for await (const { id, call, reopened } of listAll(store, { kind: 'approval', state }))
			if (!call.origin && !reopened && (state !== 'used' || !call.key?.named)) requests.push(id);
	}
	await each(requests, upgradeRequest);
	await store.transact((tx) => tx.put(UPGRADE.kind, UPGRADE.id, { done: true }));
}
