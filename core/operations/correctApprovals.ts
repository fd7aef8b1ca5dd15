import { readApproval, saveApproval, type Approval } from '../approvals/approval';
import { canTell } from '../approvals/mendRequests';
import { speaksFor } from '../approvals/needs';
import { oweMessages } from '../approvals/notifyApprovers';
import { isRequester, personOf } from '../approvals/person';
import { wakeFor } from '../approvals/wake';
import { ConfigurationError } from '../base/errors';
import type { JsonObject } from '../base/json';
import { moveClaim, standingAt } from '../claims/claim';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { redactText } from '../text/redact';
import type { Account } from './operatorRow';
import { stateInWords } from './stateInWords';

function accounted({ by, reason }: Account): Account {
	if (by && reason) return { by, reason: redactText(reason) };
	throw new ConfigurationError(
		'This change needs a person and a reason',
		'Fill in By and Reason, for the audit log.',
	);
}

export interface Reassignment extends Account {
	id: string;
	to: string;
	/** Empty: all its approvers. */
	from: string;
	/** Those that it is taken from may still decide it. */
	keep: boolean;
}

function obstacle(
	approval: Approval,
	to: string,
	from: string[],
	keep: boolean,
): string | undefined {
	const { state, approvers, call, delivery } = approval;
	if (state !== 'pending') return `It is already ${stateInWords(state)}.`;
	if (delivery === 'inChat') return 'Its own user confirms it, in the chat.';
	if (keep && approvers.length === 0)
		return 'It has a shared link, which a named approver would replace.';
	if (!to) return 'Name the person who is to decide it.';
	if (isRequester(call.caller, to)) return 'Nobody may decide on their own request.';
	const stranger = from.find((person) => !approvers.includes(person));
	if (stranger) return `${stranger} is not one of its approvers.`;
	const left = new Set([...approvers.filter((person) => keep || !from.includes(person)), to]);
	return left.size < approval.quorum
		? `It needs ${approval.quorum} approvers. Say under From whom to replace.`
		: undefined;
}

const NOBODY_TELLS =
	'Nothing could send them the request. If it goes through an Approval Inbox, publish that with a mail node on its Notify output. If the run that waited for it has ended, revoke it and have it asked again.';

/**
 * Lets another person decide an open request, in the place of one or all of its approvers, and has it
 * sent to them. Where that is not `asked` at once, nobody is replaced, and it goes with the reminders.
 */
export async function reassignApproval(
	guard: GuardContext,
	given: Reassignment,
): Promise<JsonObject> {
	const { id, keep } = given;
	const account = accounted(given);
	const to = personOf(given.to);
	const { reviewId } = (await guard.store.read('approval', id)) ?? {};
	const review = reviewId && (await guard.store.read('review', reviewId));
	const isTellable = Boolean(review && (await canTell(guard, review)));
	const answer = await inTransaction(guard, async (txn): Promise<JsonObject> => {
		const approval = await readApproval(txn, id);
		if (!approval) return { id, reassigned: false, problem: 'There is no approval with this ID.' };
		const from = given.from ? [personOf(given.from)] : approval.approvers;
		const isNew = !approval.approvers.includes(to);
		const asked = isTellable || !(isNew || approval.untold?.includes(to));
		const problem = obstacle(approval, to, from, keep) ?? (asked || keep ? '' : NOBODY_TELLS);
		if (problem) return { id, state: approval.state, reassigned: false, problem };

		const leaving = keep ? [] : from.filter((person) => person !== to);
		const spokenFor = [to, ...from].flatMap((person) => speaksFor(approval, person));
		approval.general ??= approval.approvers;
		approval.standIns = { ...approval.standIns, [to]: [...new Set(spokenFor)] };
		approval.approvers = [...new Set([...approval.approvers, to])].filter(
			(person) => !leaving.includes(person),
		);
		approval.successors = approval.successors?.filter((person) => person !== to);
		// Someone who comes back decides anew.
		if (isNew)
			approval.votes = approval.votes.map((vote) =>
				vote.approver === to ? { ...vote, lapsed: true } : vote,
			);
		approval.removed = [...(approval.removed ?? []), ...leaving].filter((person) => person !== to);
		if (isNew) await oweMessages(txn, approval, [given.to]);
		saveApproval(txn, approval);
		const details = { approvalId: id, from, to, keep, ...account };
		if (isNew || leaving.length > 0)
			txn.record(approval.call, approval.tool, {
				event: 'approval',
				outcome: 'reassigned',
				details,
			});
		return { id, state: approval.state, reassigned: true, asked, approvers: approval.approvers };
	});
	await wakeFor(guard, id);
	return answer;
}

/** Frees a key that a rejection, a revocation or a finished call holds. `id` is an approval's, or a key. */
export async function reopenKey(
	guard: GuardContext,
	given: Account & { id: string },
): Promise<JsonObject> {
	const { id } = given;
	const account = accounted(given);
	const no = (problem: string): JsonObject => ({ id, reopened: false, problem });
	return await inTransaction(guard, async (txn): Promise<JsonObject> => {
		const approval = await readApproval(txn, id);
		const note = { ...account, at: txn.tx.now };
		if (approval?.state === 'rejected' || approval?.state === 'revoked') {
			if (approval.reopened) return no('It is already reopened.');
			saveApproval(txn, { ...approval, reopened: note });
			const details = { approvalId: id, ...account };
			txn.record(approval.call, approval.tool, { event: 'approval', outcome: 'reopened', details });
			return { id, reopened: true };
		}
		if (approval && approval.state !== 'used')
			return no(`It is ${stateInWords(approval.state)}, so there is nothing to reopen.`);
		const claim = await standingAt(txn, approval?.call.key?.id ?? id);
		if (!claim || (approval && claim.approvalId !== id))
			return no('No finished call or rejection has this ID.');
		if (claim.state === 'running' || claim.state === 'unknown')
			return no('It is not known whether this call took effect. Resolve it instead.');

		const used = claim.approvalId && (await readApproval(txn, claim.approvalId));
		if (used)
			saveApproval(txn, {
				...used,
				reopened: note,
				outcome: used.outcome ?? { refusal: null, at: note.at },
			});
		// The approval stays used and the limits spent. The service is sent a new key: it may remember this one.
		await moveClaim(
			txn,
			{ ...claim, approvalId: undefined, spends: [], owners: [] },
			{ state: 'released', turnedDown: true },
		);
		const details = { key: claim.key, ...account };
		txn.record(claim.call, claim.tool, { event: 'settle', outcome: 'reopened', details });
		return { id, reopened: true };
	});
}
