import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError } from '../../../core';
import { say, SENTENCES, type Sentence, type Wording } from '../../../pages/sentences';
import type { NodeContext } from '../openGuard';

const RECEIPT_LABELS = {
	notDone: 'Not Done',
	partlyDone: 'Partly Done',
	notRepeated: 'Not Repeated',
	unknown: 'Not Confirmed',
	waiting: 'Waits for Approval',
};

const LABELS: Record<Sentence, string> = {
	...RECEIPT_LABELS,
	paused: 'Paused for Approval',
	writeAgain: 'Write Again for the Outcome',
	confirmIntro: 'Please Confirm',
	confirmHow: 'How to Confirm',
	planted: "Address From a Stranger's Text",
	unheardOf: 'Address From Nowhere',
	confirmAlways: 'How Not to Be Asked Again',
	approved: 'Approved',
	approvedDone: 'Approved and Done',
	result: 'Result of an Approved Call',
	approvedNotDone: 'Approved, but Not Done',
	approvedUnknown: 'Approved, Outcome Not Known',
	approvedNotRun: 'Approved, Not Run Yet',
	approvedRunning: 'Approved, Running Now',
	rejected: 'Rejected',
	rejectedBecause: 'Reason for Rejecting',
	expired: 'Expired',
	withdrawn: 'No Longer Valid',
};

function wordingField(labels: Wording): INodeProperties {
	return {
		displayName: 'Messages to Users',
		name: 'wording',
		type: 'collection',
		placeholder: 'Reword a Message',
		default: {},
		description:
			'Your own words or language for what the guard tells users. Words in braces are filled in.',
		// eslint-disable-next-line n8n-nodes-base/node-param-default-missing -- it is the stock sentence
		options: Object.entries(labels).map(([name, displayName]) => ({
			displayName,
			name,
			type: 'string',
			typeOptions: { rows: 2 },
			default: SENTENCES[name as Sentence],
		})),
	};
}

export const chatWordingField = wordingField(LABELS);
export const receiptWordingField = wordingField(RECEIPT_LABELS);

export const replyLineField: INodeProperties = {
	displayName: 'Tell Users What Was Not Done',
	name: 'replyLine',
	type: 'boolean',
	noDataExpression: true,
	default: true,
	description:
		"Whether a line goes below the agent's text reply when a change was refused, failed or still waits",
};

export function readWording(context: NodeContext, item = 0): Wording {
	const typed = context.getNodeParameter('options.wording', item, {}) as Record<string, unknown>;
	const texts = Object.entries(typed).map(([name, text]) => [name, String(text ?? '')]);
	const wording: Wording = Object.fromEntries(texts);
	if (say(wording, 'confirmHow', { confirm: '\0' }).includes('\0')) return wording;
	throw new ConfigurationError(
		'The message "How to Confirm" does not say what to type',
		'Put {confirm} in it, under Options and Messages to Users.',
	);
}
