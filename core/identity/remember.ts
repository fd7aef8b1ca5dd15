import type { Approval } from '../approvals/approval';
import { pointTo, requestPointer } from '../approvals/openRequests';
import type { Claim } from '../claims/claim';
import type { Call } from '../model/call';
import { withoutId } from '../model/erasable';
import { isSameRequest } from '../model/sameAsker';
import type { RecordKey } from '../model/store';
import { runsOnce, type Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { nthKey, toolIdOf } from './identityOf';
import * as names from './names';
import { approvalAt, callOf, unsettledAt } from './occupant';
import { olderNames, UPGRADE } from './olderFormats';
import { lastWriteId } from './questions';
import { addToRequest } from './requestCalls';
import { historyId, otherKeys } from './toolHistory';

// What a call leaves behind, so that `findEarlier` and `questionsFor` can find it.

async function listInRequest(txn: DecisionTransaction, call: Call, until: number): Promise<void> {
	const mayComeAgain = call.caller.request !== '' || call.origin.agent !== undefined;
	if (mayComeAgain && !call.key!.named) await addToRequest(txn.tx, call, call.key!.id, until);
}

/** Notes a call that is about to run, and gives the names by which its claim is to be found. */
export async function rememberRun(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	services: string[],
): Promise<Pick<Claim, 'aliases' | 'aliasesIfUnknown'>> {
	const { tx } = txn;
	const { named } = call.key!;
	const { request, origin, caller } = call;
	const isOnce = runsOnce(tool);
	const pruneAt = tx.now + tool.once.leaseMs + tool.once.keepMs;
	await listInRequest(txn, call, pruneAt);
	if (caller.session || origin.agent) {
		const write = {
			request: withoutId(request, caller.user),
			tool: toolIdOf(call),
			answer: origin.answer,
		};
		tx.put('lastWrite', lastWriteId(call), write, { pruneAt: tx.now + 86_400_000 });
	}
	const inConversation = isOnce && caller.session ? [names.unknownInConversation(call)] : [];
	for (const name of inConversation) {
		// Only the next call is asked about, and that is this one.
		const unknown = await unsettledAt(txn, tool, call, name);
		if (unknown && !isSameRequest(callOf(unknown), call)) tx.remove('claimAlias', name);
	}
	return {
		aliases: [
			...(isOnce ? await otherKeys(txn, tool, call) : []),
			...(named && call.inputHash !== call.proposalHash ? [names.asProposed(call)] : []),
			...(!named && (isOnce || call.approvalId) ? [names.latestEqual(call)] : []),
			...names.inCopies(tool, call, services),
			...names.keyWrittenAlike(tool, call),
		],
		aliasesIfUnknown: [
			names.unsettledInThread(call),
			...inConversation,
			...(isOnce && !named ? [names.unsettledEqual(call)] : []),
		],
	};
}

/** Notes a call that has been put to a person. */
export async function rememberRequest(
	txn: DecisionTransaction,
	tool: Tool,
	approval: Approval,
): Promise<void> {
	const { call, keepUntil } = approval;
	if (call.heldId) return pointTo(txn, approval, [call.heldId]);
	const inThread = names.unsettledInThread(call);
	pointTo(txn, approval, [
		call.key!.id,
		...(call.key!.named ? [] : [names.unsettledEqual(call)]),
		...((await approvalAt(txn, tool, call, inThread)) ? [] : [inThread]),
	]);
	if (tool.once.claims) await listInRequest(txn, call, keepUntil);
}

/** The records that deciding on a call is likely to read. */
export function likelyRecords(
	tool: Tool,
	call: Call,
	services: string[],
	isUpgraded: boolean,
): RecordKey[] {
	const records: RecordKey[] = [UPGRADE, { kind: 'toolHistory', id: historyId(call) }];
	if (!call.key) return records;
	const { id, named } = call.key;
	const keys = [
		nthKey(id, named || call.approvalId ? 0 : call.origin.nth),
		names.unsettledInThread(call),
		...(named ? [names.asProposed(call)] : [names.unsettledEqual(call), names.latestEqual(call)]),
		...(call.caller.session ? [names.unknownInConversation(call)] : []),
		...names.inCopies(tool, call, services),
		...names.keyWrittenAlike(tool, call),
		...(isUpgraded ? olderNames(tool, call) : []),
	];
	if (!named) records.push({ kind: 'requestCalls', id: names.requestCallsId(call) });
	for (const key of keys) {
		records.push({ kind: 'openApproval', id: requestPointer(key, call.testRun) });
		if (tool.once.claims) records.push({ kind: 'claim', id: key }, { kind: 'claimAlias', id: key });
	}
	return records;
}
