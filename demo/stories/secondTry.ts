import { deliver, refundRequest } from '../refundFlow';
import type { Played, Story } from '../story';

export const secondTry: Story = {
	title: 'A second try, with no agent',
	async setUp(stage) {
		const { shop, model, n8n } = stage;
		const flow = await stage.publish('second-try.json');

		/** The scripted model sends `first`, and `mended` only once it has been told what is wrong. */
		async function ask(words: string, first?: number, mended = first): Promise<Played> {
			const { id: orderId } = shop.addOrder();
			const request = refundRequest(`Order ${orderId}: ${words}`);
			model.on(request.message, ({ prompt }) => {
				const amount = /amount.*greater than 0/.test(prompt) ? mended : first;
				const call = { tool: 'issue_refund', arguments: { orderId, amount } };
				return { output: { calls: first === undefined ? [] : [call] } };
			});
			const before = (await n8n.executions(flow)).length;
			const { decision } = await deliver(stage, flow, request);
			const execution = (await n8n.awaitExecutions(flow, before + 1)).at(-1)!;
			if (execution.error) throw new Error(execution.error);
			const [answers] = execution.outputs('Propose Call');
			return {
				proposal: answers.map(({ output }) => JSON.stringify(output)).join(', then '),
				decision: `${decision} on try ${answers.length}`,
			};
		}

		return [
			{
				title: 'The model gets the sign wrong, is told so, and corrects it',
				expected: { decision: 'confirmed on try 2', effects: ['refund 5'] },
				play: () => ask('take 5 off, please.', -5, 5),
			},
			{
				title: 'The model keeps getting it wrong',
				expected: { decision: 'invalid_arguments on try 3', effects: [] },
				play: () => ask('refund exactly -40.', -40),
			},
			{
				title: 'The message asks for nothing',
				expected: { decision: 'no_tool_call on try 1', effects: [] },
				play: () => ask('thank you!'),
			},
		];
	},
};
