import type { INodeProperties } from 'n8n-workflow';
import { properties as guardToolsProperties } from '../GuardTools/properties';
import { inputFieldOption, inputFields } from '../shared/fields/input';
import { withMore } from '../shared/fields/more';
import { receiptWordingField } from '../shared/fields/wording';

const DESCRIPTIONS: Record<string, string> = {
	pause:
		'Whether the execution waits for the decision. If not, the call leaves by Not Done as pending, and an Approval Inbox that is connected to this node runs it.',
	inboxPath:
		'The Path of a published Approval Inbox node. It serves the review pages when this node does not pause.',
};

const secondTriesOption: INodeProperties = {
	displayName: 'Second Tries',
	name: 'secondTries',
	type: 'number',
	typeOptions: { minValue: 0, maxValue: 5 },
	noDataExpression: true,
	default: 1,
	description:
		'How often a call that the model can correct goes back to it. Connect Try Again to the model node, and put the field "feedback" in its prompt.',
};

const noCallOption: INodeProperties = {
	displayName: 'Output for No Call',
	name: 'noCallOutput',
	type: 'boolean',
	noDataExpression: true,
	default: true,
	description:
		'Whether an answer that proposes nothing leaves by an output of its own, with its text, and not by Not Done',
};

function withOwnOptions(field: INodeProperties): INodeProperties {
	const options = [
		...(field.options as INodeProperties[]),
		inputFieldOption,
		secondTriesOption,
		noCallOption,
	]
		.filter(({ name }) => !['confirmInChat', 'replyLine'].includes(name))
		.map((option) => (option.name === 'wording' ? receiptWordingField : option))
		.map((option) => ({ ...option, description: DESCRIPTIONS[option.name] ?? option.description }))
		.sort((a, b) => a.displayName.localeCompare(b.displayName));
	return { ...field, options };
}

/** The form of Guard Tools, and where in the item the call is. */
export const properties: INodeProperties[] = guardToolsProperties.flatMap((field) =>
	field.name === 'options'
		? [...withMore(inputFields(), ['inputHolds']), withOwnOptions(field)]
		: field,
);
