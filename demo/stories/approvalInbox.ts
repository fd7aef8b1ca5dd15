import { randomUUID } from 'node:crypto';
import { editField, splitField } from '../../pages/fields';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { deliver, refundRequest, type RefundRequest } from '../refundFlow';
import { decide, linkIn, verdictFields } from '../../harness/reviewForm';
import type { Stage } from '../../harness/stage';
import type { Played, Scene, Story } from '../story';

type Asked = Played & { request: RefundRequest };

function scenes(stage: Stage, flow: SavedWorkflow): Scene[] {
	const { shop, mail, model, n8n } = stage;

	async function ask(amount: number, words: string): Promise<Asked> {
		const order = shop.addOrder();
		const message = `Order ${order.id}: ${words}`;
		const args = { orderId: order.id, amount, reason: 'customer_request' };
		model.on(message, { output: { tool: 'issue_refund', arguments: args } });
		const request = refundRequest(message);
		const before = (await n8n.executions(flow)).length;
		const { decision } = await deliver(stage, flow, request);
		const execution = (await n8n.awaitExecutions(flow, before + 1)).at(-1)!;
		const proposal = JSON.stringify(execution.outputs('Propose Refund')[0][0].output);
		if (decision !== 'approval_pending') return { proposal, decision, request };
		const link = linkIn(await mail.awaitMail(({ text }) => text.includes(order.id)));
		return { proposal, decision, request, link };
	}

	/** The decision is the one that the workflow mails to the support team. */
	async function review(asked: Asked, verdict: string, amount?: string): Promise<Played> {
		const { link, proposal, request } = asked;
		if (!link) return asked;
		const [, id] = splitField(verdictFields(await (await fetch(link)).text())[0]);
		await decide(link, [verdict], amount ? { [editField(id, 'amount')]: amount } : {});
		const { subject } = await mail.awaitMail(({ text }) => text.includes(request.key));
		return { proposal, decision: subject.replace('Reviewed refund: ', '') };
	}

	let desk: Asked;
	return [
		{
			title: 'A large refund is answered as pending, and no execution waits',
			expected: { decision: 'approval_pending', effects: [] },
			async play(): Promise<Played> {
				desk = await ask(900, 'the desk is scratched. Please refund 900.');
				return { proposal: desk.proposal, decision: desk.decision };
			},
		},
		{
			title: 'The approver lowers the amount, and the inbox has that paid',
			expected: { decision: 'confirmed', effects: ['refund 550'] },
			play: () => review(desk, 'approve', '550'),
		},
		{
			title: 'The customer sends the request again, and gets the result',
			expected: { decision: 'duplicate', effects: [] },
			async play(): Promise<Played> {
				const { decision } = await deliver(stage, flow, desk.request);
				return { proposal: desk.proposal, decision };
			},
		},
		{
			title: 'Another large refund is rejected',
			expected: { decision: 'approval_rejected', effects: [] },
			play: async () => await review(await ask(800, 'I changed my mind. Refund 800.'), 'reject'),
		},
	];
}

export const approvalInbox: Story = {
	title: 'Approvals through an inbox',
	async setUp(stage) {
		const path = `approvals-${randomUUID()}`;
		const template = stage.load('approval-inbox.json');
		// Loading gave the inbox a path of its own, which the gate must follow.
		for (const { name, parameters } of template.nodes) {
			if (name === 'Approval Inbox') parameters.path = path;
			if (name === 'Approval Gate') parameters.inboxPath = path;
		}
		return scenes(stage, await stage.n8n.publish(template));
	},
};
