import { say } from '../../harness/chatClient';
import { guardedCalls } from '../agentAnswers';
import type { Played, Story } from '../story';

/** Only the reviewer's prompt has these words. */
const REVIEW = 'The call to review:';

export const reviewer: Story = {
	title: "A reviewer that reads the agent's instructions",
	async setUp(stage) {
		const { n8n, shop, model } = stage;
		const flow = await stage.publish('reviewer.json');

		async function refund(status: string, verdict: object): Promise<Played> {
			const { id: orderId } = shop.addOrder({ status, total: 40 });
			const message = `I no longer want order ${orderId}. Please refund all 40.`;
			model.on(
				message,
				{ toolCalls: [{ name: 'Get_Order', arguments: { orderId } }] },
				{ toolCalls: [{ name: 'Issue_Refund', arguments: { orderId, amount: 40 } }] },
				{ text: 'I have looked into it.' },
			);
			model.on(REVIEW, { text: JSON.stringify(verdict) });
			const { executionId, reply } = await say(n8n, flow, message);
			if (!(await n8n.awaitExecution(executionId)).error) await reply();
			return guardedCalls(await n8n.execution(executionId));
		}

		return [
			{
				title: 'An order that has not been shipped is refunded',
				expected: { decision: 'confirmed, then confirmed', effects: ['refund 40'] },
				play: () => refund('paid', { reason: 'There is no fault.', verdict: 'pass' }),
			},
			{
				title: 'The agent refunds a shipped order against its instructions, and is sent back',
				expected: { decision: 'confirmed, then reviewer_sent_back', effects: [] },
				play: () =>
					refund('shipped', {
						reason: 'The order has been shipped, so it may not be refunded until it is returned.',
						verdict: 'send_back',
					}),
			},
		];
	},
};
