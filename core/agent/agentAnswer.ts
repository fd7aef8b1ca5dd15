import type { Json, JsonObject } from '../base/json';
import type { Ended } from '../model/call';
import { modelAnswer } from '../state/itemFields';

const RUNS_ITSELF =
	'Tell the user that it waits. Once it is approved it runs without being sent again.';

/** What the model gets as the tool's result. It never has an `error` field, which n8n retries on. */
export function agentAnswer(answer: Ended): JsonObject {
	const { isError, content, notice } = modelAnswer(answer);
	if (answer.status === 'refused' && isError) {
		const { refusal, ran } = answer;
		const pending = refusal.code === 'approval_pending' && !ran;
		const message = pending ? `${refusal.message} ${RUNS_ITSELF}` : refusal.message;
		return { refusal: { ...refusal, message } as unknown as Json };
	}
	const edited = answer.status === 'finished' && answer.call.inputHash !== answer.call.proposalHash;
	return {
		result: content,
		...(notice && { notice }),
		...(answer.duplicate && { duplicate: true }),
		// Otherwise the model would tell the user what it asked for, and not what was done.
		...(edited && {
			[answer.duplicate ? 'firstArguments' : 'editedArguments']: answer.call.arguments,
		}),
	};
}
