import {
	NodeConnectionTypes,
	type INodeInputConfiguration,
	type INodeProperties,
} from 'n8n-workflow';

/** n8n numbers a node's inputs by type, so this one moves no wire of another. */
export const REVIEWER_INPUT: INodeInputConfiguration = {
	type: NodeConnectionTypes.AiLanguageModel,
	displayName: 'Reviewer',
	maxConnections: 1,
};

export const REVIEWER_SECONDS = 60;

export const reviewerOptions: INodeProperties[] = [
	{
		displayName: 'Reviewer Only Watches',
		name: 'reviewerWatches',
		type: 'boolean',
		noDataExpression: true,
		default: false,
		description:
			'Whether the model on the Reviewer input stops nothing. Guard Console shows what it would have stopped, and why.',
	},
	{
		displayName: 'Reviewer Rules',
		name: 'reviewerRules',
		type: 'string',
		typeOptions: { rows: 4 },
		noDataExpression: true,
		default: '',
		placeholder: 'e.g. Never refund a gift card.',
		description:
			"Rules in plain words for the model on the Reviewer input. It reads the agent's own instructions anyway.",
	},
	{
		displayName: 'Reviewer Time Limit (Seconds)',
		name: 'reviewerSeconds',
		type: 'number',
		typeOptions: { minValue: 1, maxValue: 3600 },
		noDataExpression: true,
		default: 60,
		description:
			'If the reviewer has not answered by then, a person is asked or the call is refused',
	},
];
