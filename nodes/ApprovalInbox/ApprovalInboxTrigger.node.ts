import {
	NodeConnectionTypes,
	type IExecuteFunctions,
	type INodeExecutionData,
	type INodeType,
	type INodeTypeDescription,
	type IWebhookFunctions,
	type IWebhookResponseData,
} from 'n8n-workflow';
import { currentAnswers, tellNewApprovers, withToken } from '../../core/review';
import { notification } from '../../pages/notification';
import { workflowGraph } from '../internals';
import { afterUnpublishing } from '../shared/afterUnpublishing';
import { DEFAULT_INBOX_PATH } from '../shared/fields/approval';
import { openChosenStore, quietField, STORE_CREDENTIAL, storeField } from '../shared/fields/store';
import { openGate } from '../shared/openGate';
import { inboxAddress, inboxPath, pageWebhooks } from '../shared/reviewLinks';
import { REFUSED_OR_NOT, routeAnswers } from '../shared/routeAnswers';
import { servePage } from '../shared/servePage';
import { testToolGuard } from '../shared/testCredential';
import { withNodeErrors } from '../shared/withNodeErrors';
import { answerSlack } from './answerSlack';
import { isStranger } from './isStranger';

const CREDENTIALS: INodeTypeDescription['credentials'] = [
	...STORE_CREDENTIAL,
	{ name: 'toolGuardSlackApi', required: true, displayOptions: { show: { slack: [true] } } },
];

const LEFT_OUT =
	'A call of another workflow was decided here, and left out. To have it run, give that workflow an Approval Inbox with a path of its own, or give both the same Policy Name.';

export class ApprovalInboxTrigger implements INodeType {
	description: INodeTypeDescription = {
		displayName: 'Approval Inbox Trigger',
		name: 'approvalInboxTrigger',
		icon: {
			light: 'file:../icons/approvalInbox.svg',
			dark: 'file:../icons/approvalInbox.dark.svg',
		},
		group: ['trigger'],
		version: 1,
		description:
			'Serve review pages for pending tool calls, and start the workflow on each decision',
		defaults: { name: 'Approval Inbox' },
		subtitle: '={{ $parameter.path }}',
		eventTriggerDescription: 'Waiting for a decision',
		activationMessage: 'Approvers can now open their links.',
		inputs: [],
		outputs: [NodeConnectionTypes.Main, NodeConnectionTypes.Main, NodeConnectionTypes.Main],
		outputNames: ['Not Approved', 'Approved', 'Notify'],
		credentials: CREDENTIALS,
		webhooks: pageWebhooks('={{ $parameter.path }}', false),
		properties: [
			{
				displayName:
					'Publish this workflow before approvers open their links. Links from test runs also go to the published workflow, so look for decisions under Executions.',
				name: 'publishNotice',
				type: 'notice',
				default: '',
			},
			{
				displayName: 'Path',
				name: 'path',
				type: 'string',
				noDataExpression: true,
				default: DEFAULT_INBOX_PATH,
				required: true,
				description: 'Give the same as Inbox Path on the nodes that ask for approval',
			},
			storeField,
			quietField,
			{
				displayName: 'Take Decisions From Slack',
				name: 'slack',
				type: 'boolean',
				noDataExpression: true,
				default: false,
				description:
					"Whether Slack's buttons decide. Give this node's production URL as the Interactivity Request URL of your Slack app.",
			},
		],
	};

	methods = { credentialTest: { testToolGuard } };

	webhookMethods = { default: afterUnpublishing(openChosenStore) };

	async webhook(this: IWebhookFunctions): Promise<IWebhookResponseData> {
		if (this.getHeaderData()['x-slack-signature'] !== undefined) return await answerSlack(this);
		const { decided, toTell } = await servePage(this, async () => ({
			guard: await openChosenStore(this),
			inbox: inboxPath(this.getNodeParameter('path')),
			notifies: Boolean(workflowGraph(this).connections[this.getNode().name]?.main?.[2]?.length),
		}));
		const items = [
			...decided.map((approvalId) => ({ json: { approvalId } })),
			...toTell.map((reviewId) => ({ json: { reviewId } })),
		];
		return { noWebhookResponse: true, workflowData: items.length > 0 ? [items] : undefined };
	}

	/** A seal names its execution, which exists only from here on. So the calls are sealed here. */
	async execute(this: IExecuteFunctions): Promise<INodeExecutionData[][]> {
		return await withNodeErrors(this, async () => {
			const guard = await openGate(this, this.getNode().parameters.store === 'credential');
			const ids = this.getInputData().flatMap(({ json }) =>
				json.approvalId ? [String(json.approvalId)] : [],
			);
			const answers = await currentAnswers(
				guard,
				ids.map((approvalId) => ({ status: 'waiting', approvalId })),
			);
			const routed = answers
				.map((answer, i) => ({ answer, item: { json: {}, pairedItem: i }, from: [i] }))
				.filter(({ answer }) => !isStranger(this, answer));
			if (routed.length < answers.length)
				this.addExecutionHints({ message: LEFT_OUT, location: 'outputPane' });
			const messages: INodeExecutionData[] = [];
			for (const [item, { json }] of this.getInputData().entries()) {
				if (!json.reviewId) continue;
				await tellNewApprovers(guard, String(json.reviewId), ({ address }) => ({
					urlFor: (token) =>
						withToken(
							address ?? inboxAddress(this, inboxPath(this.getNodeParameter('path', 0))),
							token,
						),
					send: async (about) =>
						void messages.push({
							json: { ...notification(about, guard.timeZone) },
							pairedItem: { item },
						}),
				}));
			}
			return [...(await routeAnswers(this, guard, routed, REFUSED_OR_NOT)), messages];
		});
	}
}
