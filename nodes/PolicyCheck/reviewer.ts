import type { IExecuteFunctions, INodeProperties } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import type { Reviewer } from '../../core/reviewer';
import { attachedReviewer } from '../shared/attachedReviewer';
import { ConversationReader } from '../shared/conversation/readConversation';
import { REVIEWER_INPUT } from '../shared/fields/reviewer';

export const addReviewerField: INodeProperties = {
	displayName: 'Add a Reviewer',
	name: 'addReviewer',
	type: 'boolean',
	noDataExpression: true,
	default: false,
	description:
		"Whether to show an input for a chat model, which checks each write against the agent's instructions",
};

/** The input makes the node more than twice as wide, which would cover its neighbours in saved workflows. */
export const INPUTS =
	`={{ $parameter.addReviewer ? ['main', ${JSON.stringify(REVIEWER_INPUT)}] : ['main'] }}` as const;

/** `itemOf` gives a call's input item. */
export function reviewerOf(
	context: IExecuteFunctions,
	itemOf: (index: number) => number,
	canBeOverruled: boolean,
): Reviewer | undefined {
	let reader: ConversationReader | undefined;
	const reviewer = attachedReviewer(context, {
		canBeOverruled,
		conversation: (index) => (reader ??= new ConversationReader(context)).toReview(itemOf(index)),
	});
	if (!reviewer || context.getNodeParameter('addReviewer', 0, false)) return reviewer;
	throw new ConfigurationError(
		'A model is attached, and Add a Reviewer is off',
		'Turn it on, or remove the model.',
	);
}
