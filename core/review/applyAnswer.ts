import { approvedBy, type Approval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import type { Choice, ReviewAnswer } from '../approvals/view';
import { fingerprint } from '../base/json';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { applyEdits } from './applyEdits';
import { castVote, type Voter } from './castVote';
import { objectionTo, type Objection } from './vetEdit';

export interface Applied {
	/** Those that this very answer closed. */
	decided: string[];
	problems: Map<string, Objection>;
	/** Part of the answer came after its request had been closed. */
	late: boolean;
	/** Those whose approval an edit has just set aside. */
	overruled: string[];
}

/** A double tap, or a reload of the page that followed the answer. */
function isResent(approval: Approval, tool: Tool, voter: Voter, choice: Choice): boolean {
	const { votes, call } = approval;
	if (choice.verdict === 'reject')
		return votes.some(
			({ approver, verdict }) => approver === voter.approver && verdict === 'reject',
		);
	if (!approvedBy(approval).includes(voter.approver)) return false;
	const editor = votes.findLast(({ verdict }) => verdict === 'edit')?.approver;
	if (choice.revision !== approval.revision && editor !== voter.approver) return false;
	const edited = applyEdits(tool, call.arguments, choice.edits, call.defaults);
	return 'arguments' in edited && fingerprint(edited.arguments) === call.inputHash;
}

/**
 * Casts the votes of one answer. `tools` has an entry for each request that the voter may decide.
 * `canTell` says whether an approver whom an edit brings in would hear of it.
 */
export async function applyAnswer(
	txn: DecisionTransaction,
	tools: Map<string, Tool>,
	voter: Voter,
	choices: Choice[],
	canTell = false,
): Promise<Applied> {
	const applied: Applied = { decided: [], problems: new Map(), late: false, overruled: [] };
	for (const choice of choices) {
		const { id } = choice;
		const tool = tools.get(id);
		if (!tool) continue;
		const approval = await mustReadApproval(txn, id);
		if (isResent(approval, tool, voter, choice)) continue;
		if (approval.state !== 'pending') {
			applied.late = true;
			continue;
		}
		const before = approvedBy(approval);
		let objection: Objection | undefined;
		const problem = voter.approver
			? await castVote(txn, tool, approval, voter, choice, (edited, added) => {
					objection = objectionTo(approval, edited, { added, canTell, confirmed: choice.raise });
					return objection?.problem;
				})
			: 'Enter your name, so that the record shows who decided.';
		if (problem) applied.problems.set(id, objection ?? { problem });
		else if (approval.state !== 'pending') applied.decided.push(id);
		else applied.overruled.push(...before.filter((name) => !approvedBy(approval).includes(name)));
	}
	return applied;
}

/** What to tell the person about their answer as a whole. */
export function noticeFor(
	{ late, overruled }: Applied,
	answer: ReviewAnswer,
	canTell: boolean,
): string | undefined {
	if (answer.choices.length === 0) return 'Nothing was decided: choose Approve or Reject.';
	if (late) return 'An answer of yours came too late, and was not recorded. See the outcome below.';
	if (overruled.length === 0) return undefined;
	const next = canTell
		? 'They are asked again.'
		: 'Ask them to open their link again: no new message is sent.';
	return `Your change set aside the approval of ${[...new Set(overruled)].join(', ')}. ${next}`;
}
