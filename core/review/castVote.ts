import { approvedBy, closeApproval, saveApproval, type Approval } from '../approvals/approval';
import { areEnough, askedFor, unmetLists } from '../approvals/needs';
import { oweMessages } from '../approvals/notifyApprovers';
import { isRequester, personOf } from '../approvals/person';
import { cannotDecide } from '../approvals/requestView';
import { summaryLine } from '../approvals/summary';
import type { Choice } from '../approvals/view';
import { fingerprint, type Json, type JsonObject } from '../base/json';
import { judge } from '../steps/authorize';
import { moveClaim, readClaim } from '../claims/claim';
import { suspectDestinations, MAX_NAMED } from '../checks/planted';
import type { Call, Vote } from '../model/call';
import { NO_OTHER_WAY } from '../model/refusal';
import type { Tool } from '../registry/types';
import { learnedFrom, rememberResult } from '../session/memory';
import { allowAddresses } from '../state/allowedAddresses';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { forAudit, redactText } from '../text/redact';
import { applyEdits } from './applyEdits';

export type Voter = Pick<Vote, 'approver' | 'identifiedBy'>;

/** Has the last word on an edit that the policy allows. `added` are the approvers that it brings in. */
export type VetEdit = (edited: Call, added: string[]) => string | undefined;

function addVote(
	txn: DecisionTransaction,
	approval: Approval,
	voter: Voter,
	verdict: Vote['verdict'],
	reason: string,
): JsonObject {
	approval.votes.push({ ...voter, verdict, reason, at: txn.tx.now });
	return { approvalId: approval.id, ...voter, reason: redactText(reason) };
}

/** Gives what is wrong with the edit, if anything. */
async function edit(
	txn: DecisionTransaction,
	tool: Tool,
	approval: Approval,
	voter: Voter,
	choice: Choice,
	vet?: VetEdit,
): Promise<string | undefined> {
	const edited = applyEdits(tool, approval.call.arguments, choice.edits, approval.call.defaults);
	if ('problem' in edited) return edited.problem;
	const inputHash = fingerprint(edited.arguments);
	if (inputHash === approval.call.inputHash) return undefined;

	const call = { ...approval.call, arguments: edited.arguments, inputHash };
	const verdict = await judge(txn, tool, call);
	if (verdict.decision === 'deny') {
		// The approver's slip is not the session's, so it does not bind the tool's group.
		await txn.deny('approval', call, { ...tool, group: undefined }, verdict.denial, {
			outcome: 'edit_refused',
			details: { approvalId: approval.id, ...voter },
		});
		const message = verdict.denial.refusal.message.replace(NO_OTHER_WAY, '').trim();
		return `The policy refuses these values. ${message}`;
	}
	const added = verdict.asks.filter(({ rule }) => !approval.asks.some((ask) => ask.rule === rule));
	const joining = askedFor(added, approval.general ?? approval.approvers)
		.filter((name) => !isRequester(call.caller, name))
		.filter(
			(name) => ![...approval.approvers, ...(approval.removed ?? [])].includes(personOf(name)),
		);
	const approvers = [...approval.approvers, ...joining.map(personOf)];
	if (unmetLists({ ...approval, asks: added }, approvers).length > 0)
		return 'These values need an approver who cannot be asked, so they cannot be approved.';
	const objection = vet?.(call, joining);
	if (objection) return objection;

	approval.general ??= approval.approvers;
	approval.approvers = approvers;
	const setAside = approvedBy(approval).filter((person) => approvers.includes(person));
	await oweMessages(txn, approval, [...joining, ...setAside]);
	approval.summary = summaryLine(tool, call.arguments);
	approval.asks.push(...added);
	approval.proposedArguments ??= approval.call.arguments;
	approval.editedPaths = [...new Set([...(approval.editedPaths ?? []), ...edited.paths])];
	approval.call = call;
	approval.revision++;
	const details = addVote(txn, approval, voter, 'edit', '');
	txn.record(call, tool, {
		event: 'approval',
		outcome: 'edited',
		authz_decision: 'ask',
		validation_decision: 'passed',
		details: { ...details, paths: edited.paths, proposal: forAudit(call.arguments, tool.redact) },
	});
	return undefined;
}

/** An accepted result becomes the one that repeats are given, and the session has now read it. */
async function releaseResult(
	txn: DecisionTransaction,
	tool: Tool,
	{ call }: Approval,
	result: Json,
): Promise<void> {
	const claim = tool.once.claims ? await readClaim(txn, call.key!.id) : undefined;
	if (claim?.state === 'unverified' && claim.owners.includes(call.run!.owner)) {
		await moveClaim(txn, claim, { state: 'succeeded', result });
	}
	const memory = await txn.session(call.sessionKey);
	rememberResult(memory, tool, learnedFrom(tool, result, txn.provenanceHash, call.arguments));
}

async function allowIfAllSaySo(
	txn: DecisionTransaction,
	tool: Tool,
	approval: Approval,
): Promise<void> {
	const { call, votes, asks } = approval;
	const people = approvedBy(approval);
	const saysAlways = (person: string): boolean =>
		votes.findLast(({ approver }) => approver === person)?.always === true;
	if (!people.every(saysAlways) || !asks.some(({ rule }) => rule === 'planted')) return;
	// Only those that the question named.
	const places = suspectDestinations(call.trace, call.arguments).slice(0, MAX_NAMED);
	if (places.length === 0) return;
	await allowAddresses(txn, call, places, people.join(', '));
	const details = {
		by: people.join(', '),
		message: redactText(places.map(({ text }) => text).join(', ')),
	};
	txn.record({ ...call, id: '', ref: undefined }, tool, {
		event: 'address',
		outcome: 'allowed',
		details,
	});
}

/** Records one person's choice on a pending request. Gives what is wrong with it, if anything. */
export async function castVote(
	txn: DecisionTransaction,
	tool: Tool,
	approval: Approval,
	voter: Voter,
	choice: Choice,
	vet?: VetEdit,
): Promise<string | undefined> {
	const barred = cannotDecide(approval, voter.approver);
	if (barred) return barred;
	if (choice.verdict === 'reject') {
		const details = addVote(txn, approval, voter, 'reject', choice.reason);
		approval.decidedAt = txn.tx.now;
		await closeApproval(txn, approval, 'rejected', undefined, details);
		return undefined;
	}
	if (choice.revision !== approval.revision) {
		return 'Someone changed this call after you opened the page. Check the new values.';
	}
	const problem = approval.held ? undefined : await edit(txn, tool, approval, voter, choice, vet);
	if (problem) return problem;

	const details = addVote(txn, approval, voter, 'approve', choice.reason);
	if (choice.always) approval.votes.at(-1)!.always = true;
	const complete = areEnough(approval, approvedBy(approval));
	if (complete) {
		await allowIfAllSaySo(txn, tool, approval);
		approval.state = approval.held ? 'used' : 'approved';
		approval.decidedAt = txn.tx.now;
		if (approval.held) await releaseResult(txn, tool, approval, approval.held.result);
	}
	saveApproval(txn, approval);
	txn.record(approval.call, tool, {
		event: 'approval',
		outcome: complete ? 'approved' : 'voted',
		authz_decision: complete ? 'allow' : 'ask',
		details,
	});
	return undefined;
}
