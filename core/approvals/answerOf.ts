import type { Answer, Call, Finished } from '../model/call';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { refusalOf, summaryOf, type Approval } from './approval';

/** What a decided or still open approval means for one delivery of its call. */
export function answerOf({ tx }: DecisionTransaction, approval: Approval, call: Call): Answer {
	const summary = summaryOf(approval);
	const { held, state, decidedAt = tx.now } = approval;
	// A used one passes too: Idempotent Execute answers it as a duplicate, or refuses it.
	if (state !== 'approved' && state !== 'used') {
		const { refusal } = refusalOf(approval);
		return { status: 'refused', call, refusal, approval: summary, ran: held && true };
	}
	const { arguments: approved, inputHash } = approval.call;
	const key = call.key?.named ? call.key : approval.call.key;
	const edited = { ...call, arguments: approved, inputHash, key };
	if (held) {
		const released: Finished = { status: 'finished', call: edited, ...held, duplicate: false };
		return { ...released, approval: summary };
	}
	const waited = call.waited || call.factsSince <= decidedAt;
	return {
		status: 'passed',
		call: {
			...edited,
			stage: 'approved',
			approvalId: approval.id,
			waited,
			factsSince: waited ? tx.now : call.factsSince,
		},
		approval: summary,
	};
}
