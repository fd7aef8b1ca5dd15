import type { IExecuteFunctions } from 'n8n-workflow';
import type { Reviewer } from '../../core/reviewer';
import { attachedReviewer } from '../shared/attachedReviewer';
import { ConversationReader } from '../shared/conversation/readConversation';
import { callerReader } from '../shared/fields/caller';
import { callerOfRun } from './deliveryOf';
import type { SetUp } from './setUp';
import { agentSurroundings } from './surroundings';

/** The reviewer of Guard Tools or Run Tool Call. `itemOf` gives a call's input item. */
export function reviewerFor(
	ready: SetUp,
	itemOf: (index: number) => number,
	canBeOverruled: boolean,
): Reviewer | undefined {
	const { context, onMainPath } = ready;
	return attachedReviewer(context, {
		canBeOverruled,
		conversation(index) {
			if (!onMainPath)
				return agentSurroundings(ready, callerOfRun(ready)).conversation?.() ?? { messages: [] };
			const at = itemOf(index);
			const item = (context as IExecuteFunctions).getInputData()[at];
			const { userMessage } = callerReader(context)(at, [item]);
			return new ConversationReader(context).toReview(at, userMessage);
		},
	});
}
