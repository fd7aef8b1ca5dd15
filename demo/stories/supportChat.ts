import { say } from '../../harness/chatClient';
import { decide, linkIn } from '../../harness/reviewForm';
import { guardedCalls } from '../agentAnswers';
import type { Played, Story } from '../story';

export const supportChat: Story = {
	title: 'A support chat with approvals',
	async setUp(stage) {
		const { n8n, shop, model, mail } = stage;
		const flow = await stage.publish('support-chat.json');

		async function refund(amount: number, verdict?: string): Promise<Played> {
			const { id: orderId } = shop.addOrder();
			const message = `The customer sent part of order ${orderId} back. Please refund ${amount}.`;
			model.on(
				message,
				{ toolCalls: [{ name: 'issue_refund', arguments: { orderId, amount } }] },
				{ text: 'I have dealt with it.' },
			);
			const { executionId, reply } = await say(n8n, flow, message);
			const resting = await n8n.awaitExecution(executionId);
			if (verdict && resting.data.resultData.lastNodeExecuted === 'Guard Tools') {
				await decide(linkIn(await mail.awaitMail(({ text }) => text.includes(orderId))), [verdict]);
			}
			if (!resting.error) await reply();
			return guardedCalls(await n8n.execution(executionId));
		}

		return [
			{
				title: 'A small refund is paid at once',
				expected: { decision: 'confirmed', effects: ['refund 20'] },
				play: () => refund(20),
			},
			{
				title: 'The agent pauses for a large refund, which is approved',
				expected: { decision: 'confirmed', effects: ['refund 300'] },
				play: () => refund(300, 'approve'),
			},
			{
				title: 'Another is rejected, and the agent is told',
				expected: { decision: 'approval_rejected', effects: [] },
				play: () => refund(900, 'reject'),
			},
		];
	},
};
