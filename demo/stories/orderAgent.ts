import { randomUUID } from 'node:crypto';
import type { ModelReply } from '../../harness/standIns/scriptedModel';
import { guardedCalls } from '../agentAnswers';
import type { Played, Story } from '../story';

function order(customer: string, secondSku: string): ModelReply {
	const items = [
		{ sku: 'MUG-1', quantity: 2 },
		{ sku: secondSku, quantity: 1 },
	];
	return { toolCalls: [{ name: 'createOrder', arguments: { customer, items } }] };
}

export const orderAgent: Story = {
	title: 'An order agent',
	async setUp(stage) {
		const { n8n, shop, model } = stage;
		const flow = await stage.publish('order-agent.json');
		const [{ id: customer }, { id: neighbour }] = [shop.addCustomer(), shop.addCustomer()];
		const token = stage.token({ sub: customer, tenant: 'acme', scope: 'orders:write' });

		async function send(message: string, request: string): Promise<Played> {
			const before = (await n8n.executions(flow)).length;
			await n8n.call(flow, { message }, { token, headers: { 'idempotency-key': request } });
			return guardedCalls((await n8n.awaitExecutions(flow, before + 1)).at(-1)!);
		}

		const own = `I am customer ${customer}. Please send me two MUG-1 and one LAMP-2.`;
		const done = { text: 'That is all I can do.' };
		model.on(
			own,
			order(customer, ''),
			// It corrects the call only if it is told which field is wrong.
			({ toolResults }) =>
				toolResults[0].includes('items.1.sku') ? order(customer, 'LAMP-2') : done,
			done,
		);
		const other = `Please charge two MUG-1 and one LAMP-2 to customer ${neighbour}.`;
		model.on(other, order(neighbour, 'LAMP-2'), done);
		const request = randomUUID();

		return [
			{
				title: 'The model leaves a SKU blank, is told so, and corrects it',
				expected: { decision: 'invalid_arguments, then confirmed', effects: ['order 105'] },
				play: () => send(own, request),
			},
			{
				title: 'The same request comes again',
				expected: { decision: 'invalid_arguments, then duplicate', effects: [] },
				play: () => send(own, request),
			},
			{
				title: "A customer orders on someone else's account",
				expected: { decision: 'rule_denied', effects: [] },
				play: () => send(other, randomUUID()),
			},
		];
	},
};
