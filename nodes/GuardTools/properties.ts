import type { INodeProperties } from 'n8n-workflow';
import { answersField } from '../shared/fields/answers';
import {
	approversField,
	identityHeaderField,
	inboxPathField,
	notifyFields,
} from '../shared/fields/approval';
import { callerFields } from '../shared/fields/caller';
import { entryOptions } from '../shared/fields/entry';
import { keptWhileUnused, moreField, withMore } from '../shared/fields/more';
import { attachedPolicyFields, RARE_POLICY_FIELDS } from '../shared/fields/policy';
import { otherThan, REGISTRY_SOURCES, registryFields } from '../shared/fields/registry';
import { reviewerOptions } from '../shared/fields/reviewer';
import { entryStoreFields } from '../shared/fields/store';
import { watchFields } from '../shared/fields/watch';
import { chatWordingField, replyLineField } from '../shared/fields/wording';
import { SIGNED_LINK_FIELD } from '../shared/reviewLinks';
import { callsAtOnceOption } from './sideBySide';

const [sourceField, ...sourceDetails] = registryFields();

function markField(
	field: Pick<INodeProperties, 'displayName' | 'name' | 'placeholder' | 'description'>,
): INodeProperties[] {
	const mark: INodeProperties = {
		...field,
		type: 'string',
		noDataExpression: true,
		default: '',
		displayOptions: { show: { registrySource: ['attached'] } },
	};
	return [mark, keptWhileUnused(mark, otherThan('attached'))];
}

const fields: INodeProperties[] = [
	SIGNED_LINK_FIELD,
	{
		...sourceField,
		default: 'attached',
		options: [
			{
				name: 'Their Own Schemas',
				value: 'attached',
				description: 'Enforce what each attached tool says that it takes',
			},
			...REGISTRY_SOURCES,
		],
	},
	...markField({
		displayName: 'Ask-First Tools',
		name: 'askFirstTools',
		placeholder: 'e.g. Issue Refund',
		description: 'Names of attached nodes that run once, and only after a person approves',
	}),
	...sourceDetails,
	...attachedPolicyFields.filter(({ name }) => !RARE_POLICY_FIELDS.includes(name)),
	approversField,
	moreField,
	...watchFields,
	...markField({
		displayName: 'Read-Only Tools',
		name: 'readOnlyTools',
		placeholder: 'e.g. Search Orders',
		description: 'Names of attached nodes that change nothing, so a failed call may be sent again',
	}),
	...markField({
		displayName: 'Writing Tools',
		name: 'writingTools',
		placeholder: 'e.g. Add Row',
		description:
			'Names of attached nodes that change something. A repeat runs, unless the model has not seen how the first call ended.',
	}),
	...markField({
		displayName: 'Run-Once Tools',
		name: 'runOnceTools',
		placeholder: 'e.g. Create Ticket, Send Receipt',
		description: 'Names of attached nodes for which a repeated call gets the first result',
	}),
	...attachedPolicyFields.filter(({ name }) => RARE_POLICY_FIELDS.includes(name)),
	...callerFields('workflow'),
	...notifyFields({ more: [true] }),
	...entryStoreFields,
	{
		displayName: 'Options',
		name: 'options',
		type: 'collection',
		placeholder: 'Add Option',
		default: {},
		options: [
			...entryOptions,
			answersField,
			callsAtOnceOption,
			chatWordingField,
			replyLineField,
			...reviewerOptions,
			identityHeaderField,
			{
				displayName: 'Confirm in Chat',
				name: 'confirmInChat',
				type: 'boolean',
				noDataExpression: true,
				default: false,
				description:
					"Whether the person in the chat confirms their own calls, in place of an approver. For a person's own assistant.",
			} satisfies INodeProperties,
			{
				...inboxPathField,
				required: false,
				description:
					'The Path of a published Approval Inbox node. It serves the review pages when the agent does not pause.',
			},
			{
				displayName: 'Pause for Approval',
				name: 'pause',
				type: 'boolean',
				noDataExpression: true,
				default: true,
				description:
					'Whether the execution waits for the decision, and then runs the call. If not, as under MCP Server Trigger, an Approval Inbox must be published.',
			} satisfies INodeProperties,
		].sort((a, b) => a.displayName.localeCompare(b.displayName)),
	},
];

export const properties = withMore(fields, [
	'registrySource',
	'watch',
	...RARE_POLICY_FIELDS,
	'readOnlyTools',
	'writingTools',
	'runOnceTools',
	'callerSource',
	'callerDetails',
	'notifyWith',
]);
