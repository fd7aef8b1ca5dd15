import type { DecisionTransaction } from '../state/decisionTransaction';
import type { Tool } from '../registry/types';
import { approvedBy, type Approval } from '../approvals/approval';
import { castVote, type Voter } from './castVote';
import { mustReadApproval } from '../approvals/collectDecisions';
import type { Review } from '../approvals/review';
import type { Choice, ReviewAnswer } from '../approvals/view';

export interface Applied {
	/** Every request of the review, as it now stands. */
	approvals: Approval[];
	/** Those that this very answer closed. */
	decided: string[];
	problems: Map<string, string>;
	/** Part of the answer came after its request had been closed. */
	late: boolean;
	/** Those whose approval an edit has just set aside. */
	overruled: string[];
}

/** A double click, or a reload of the page that followed the answer. */
function isResent({ votes }: Approval, voter: Voter, choice: Choice): boolean {
	const last = votes.at(-1);
	return last?.approver === voter.approver && last.verdict === choice.verdict;
}

/** Casts the votes of one answer. `tools` has an entry for each request that its link may decide. */
export async function applyAnswer(
	txn: DecisionTransaction,
	review: Review,
	tools: Map<string, Tool>,
	voter: Voter,
	answer: ReviewAnswer | undefined,
): Promise<Applied> {
	const applied: Applied = {
		approvals: [],
		decided: [],
		problems: new Map(),
		late: false,
		overruled: [],
	};
	const choices = new Map(answer?.choices.map((choice) => [choice.id, choice]));
	for (const id of review.approvalIds) {
		const approval = await mustReadApproval(txn, id);
		applied.approvals.push(approval);
		const [choice, tool] = [choices.get(id), tools.get(id)];
		if (!choice || !tool) continue;
		if (approval.state !== 'pending') {
			applied.late ||= !isResent(approval, voter, choice);
			continue;
		}
		const before = approvedBy(approval);
		const problem = voter.approver
			? await castVote(txn, tool, approval, voter, choice)
			: 'Enter your name, so that the record shows who decided.';
		if (problem) applied.problems.set(id, problem);
		else if (approval.state !== 'pending') applied.decided.push(id);
		else applied.overruled.push(...before.filter((name) => !approvedBy(approval).includes(name)));
	}
	return applied;
}

/** What to tell the person about their answer as a whole. */
export function noticeFor({ late, overruled }: Applied, answer: ReviewAnswer): string | undefined {
	if (answer.choices.length === 0) return 'Nothing was decided: choose Approve or Reject.';
	if (late) return 'An answer of yours came too late, and was not recorded. See the outcome below.';
	if (overruled.length === 0) return undefined;
	const names = [...new Set(overruled)].join(', ');
	return `Your change set aside the approval of ${names}. Ask them to open their link again: no new message is sent.`;
}
