import { fingerprint } from '../base/json';
import { mayAsk } from '../checks/approval';
import type { Call } from '../model/call';
import { NO_OTHER_WAY, refuse, type RefusalWithReasons } from '../model/refusal';
import type { Store } from '../model/store';
import { areSameInOtherWords, subjectOf } from '../model/subject';
import type { Tool } from '../registry/types';
import { formOf } from '../state/callKey';
import { decideEach, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { isSamePerson, unscopedKeys, unscopedRequest } from '../state/unscoped';
import { closeApproval, readApproval, refusalOf, type Approval } from './approval';
import type { Review } from './review';

/** A request whose notification has not gone out by then belongs to a run that died. */
const NOTIFY_WITHIN_MS = 300_000;

function openKeyOf({ key, proposalHash, heldId, caller, testRun }: Call): string {
	return heldId ?? fingerprint([key?.id ?? '', testRun, proposalHash, caller.user, caller.agent]);
}

async function requestAt(txn: DecisionTransaction, name: string): Promise<Approval | undefined> {
	const pointer = await txn.tx.get<{ approvalId: string }>('openApproval', name);
	return pointer && (await readApproval(txn, pointer.approvalId));
}

/** A request that names no policy. Its "no" holds for any, and its "yes" for its own registry only. */
async function unscopedAt(
	txn: DecisionTransaction,
	name: string,
	call: Call,
): Promise<Approval | undefined> {
	const approval = await requestAt(txn, name);
	if (approval?.call.environment !== call.environment) return undefined;
	const { hash, credentialId } = approval.call.registry;
	const isOwn = hash === call.registry.hash || (credentialId ?? 0) === call.registry.credentialId;
	return isOwn || ['rejected', 'revoked'].includes(approval.state) ? approval : undefined;
}

async function unscopedRequestOf(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Approval | undefined> {
	const approval = await unscopedAt(txn, unscopedRequest(formOf(tool), call), call);
	return approval && isSamePerson(approval.call, call) ? approval : undefined;
}

/** The request that a repeat of this call joins, or whose rejection it gets. */
export async function earlierRequest(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Approval | undefined> {
	const approval =
		(await requestAt(txn, openKeyOf(call))) ??
		(call.heldId ? undefined : await unscopedRequestOf(txn, tool, call));
	// Users may change their own minds.
	if (approval?.byUser && approval.state === 'rejected') return undefined;
	return approval && (await stands(txn, approval)) ? approval : undefined;
}

async function stands(txn: DecisionTransaction, approval: Approval): Promise<boolean> {
	const { state, notified, requestedAt, expiresAt, keepUntil, call, reopened } = approval;
	const { now } = txn.tx;
	if (state === 'pending' && !notified && now - requestedAt > NOTIFY_WITHIN_MS) {
		await closeApproval(txn, approval, 'void', 'Nobody was notified');
		return false;
	}
	if (state === 'pending' || state === 'approved') return true;
	const refused = state === 'rejected' || state === 'revoked';
	return refused && !reopened && now < (call.key?.lasting ? keepUntil : expiresAt);
}

const keyHold = (key: string, { testRun }: Call): string => fingerprint(['key', key, testRun]);

/** The stores whose older requests hold their keys, and whether they have any. */
const olderHolds = new WeakMap<Store, boolean>();

/** Requests from before there were holds are given theirs, once. */
export async function holdOlderKeys(guard: GuardContext): Promise<void> {
	const { store } = guard;
	if (olderHolds.has(store)) return;
	let done = await store.read<{ found: boolean }>('openApproval', 'older');
	if (!done) {
		let found = false;
		// Of several for one key, a "no" comes last and stays.
		for (const state of ['approved', 'pending', 'revoked', 'rejected']) {
			const query = { kind: 'approval', state } as const;
			for await (const { id, call, keepUntil } of listAll<Approval>(store, query)) {
				if (call.policy !== undefined || call.heldId || !call.key) continue;
				const name = keyHold(call.key.id, call);
				await store.transact((tx) =>
					tx.put('openApproval', name, { approvalId: id }, { pruneAt: keepUntil }),
				);
				found = true;
			}
		}
		done = { found };
		await store.transact((tx) => tx.put('openApproval', 'older', { found }));
	}
	olderHolds.set(store, done.found);
}

async function olderHolder(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Approval | undefined> {
	if (!call.key?.named || !olderHolds.get(txn.guard.store)) return undefined;
	const key = unscopedKeys(formOf(tool), call)[call.testRun ? 1 : 0];
	return key ? await unscopedAt(txn, keyHold(key, call), call) : undefined;
}

/** What a request holds against other calls: its named key, or else its record for this user. */
export function holdName(tool: Tool, call: Call): string | undefined {
	if (call.heldId || !call.key) return undefined;
	if (call.key.named) return keyHold(call.key.id, call);
	if (!mayAsk(tool)) return undefined;
	const { policy, environment, testRun, caller } = call;
	const subject = subjectOf(call.arguments, tool.subjectHints);
	if (Object.keys(subject).length === 0 && !caller.request) return undefined;
	const whose = [policy, environment, testRun, caller.tenant, caller.user, caller.request];
	return fingerprint(['record', ...whose, tool.name, subject]);
}

export function pointTo({ tx }: DecisionTransaction, tool: Tool, approval: Approval): void {
	const { id: approvalId, call, keepUntil } = approval;
	for (const name of [openKeyOf(call), holdName(tool, call)]) {
		if (name) tx.put('openApproval', name, { approvalId }, { pruneAt: keepUntil });
	}
}

/** Another amount, or the same in other words. Anything else may be an honest second call. */
function isVariant({ proposedArguments, call }: Approval, { arguments: args }: Call): boolean {
	const asked = proposedArguments ?? call.arguments;
	const resized = Object.keys(args).some(
		(name) => typeof args[name] === 'number' && args[name] !== asked[name],
	);
	return resized || areSameInOtherWords(asked, args);
}

/** Why a request that is open, or was turned down, keeps this call from going its own way. */
export async function heldByRequest(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	asks: boolean,
): Promise<RefusalWithReasons | undefined> {
	const name = holdName(tool, call);
	const named = call.key?.named === true;
	if (!name || call.approvalId || (asks && !named)) return undefined;
	const approval = (await requestAt(txn, name)) ?? (await olderHolder(txn, tool, call));
	if (!approval || !(await stands(txn, approval))) return undefined;
	if (!named && !isVariant(approval, call)) return undefined;

	const { id, state } = approval;
	const isSame =
		openKeyOf(approval.call) === openKeyOf(call) ||
		(await unscopedRequestOf(txn, tool, call))?.id === id;
	if (isSame) return asks || state === 'approved' ? undefined : refusalOf(approval);
	const open = state === 'pending' || state === 'approved';
	if (!open && asks && approval.byUser) return undefined;
	// The service has turned the approved values down, so others are what is wanted.
	if (state === 'approved' && approval.outcome?.refusal?.code === 'tool_refused') return undefined;
	const isOwn = isSamePerson(approval.call, call);
	if (!open && isOwn) return refusalOf(approval);
	const what = open ? 'is with a person for approval' : 'was turned down by a person';
	const message = `An earlier call for the same thing ${what}, so this one was not run. ${NO_OTHER_WAY}`;
	return {
		refusal: refuse(
			open ? 'approval_pending' : 'approval_rejected',
			message,
			isOwn ? { approvalId: id } : {},
		),
		reasons: [`approval.${state}: ${id} holds the key`],
	};
}

/** Voids this call's open requests if the execution that waited for them is gone. */
export async function voidStranded(
	guard: GuardContext,
	calls: Array<{ tool: Tool; call: Call }>,
): Promise<boolean> {
	const { store } = guard;
	const ended = new Map<string, boolean>();
	const stranded = new Set<string>();
	for (const { tool, call } of guard.hasEnded ? calls : []) {
		for (const name of [openKeyOf(call), holdName(tool, call)]) {
			const pointer = name && (await store.read<{ approvalId: string }>('openApproval', name));
			const approval = pointer && (await store.read<Approval>('approval', pointer.approvalId));
			if (!approval || approval.state !== 'pending') continue;
			const review = await store.read<Review>('review', approval.reviewId);
			if (!review?.waits) continue;
			const { executionId } = review;
			if (!ended.has(executionId)) ended.set(executionId, await guard.hasEnded!(executionId));
			if (ended.get(executionId)) stranded.add(approval.id);
		}
	}
	await decideEach(guard, [...stranded], async (txn, id) => {
		const approval = await readApproval(txn, id);
		if (approval?.state !== 'pending') return;
		await closeApproval(txn, approval, 'void', 'The run that waited for it was stopped');
	});
	return stranded.size > 0;
}
