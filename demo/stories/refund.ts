import { randomUUID } from 'node:crypto';
import type { JsonObject } from '../../core/base/json';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { deliver, loadRefundFlow, refundRequest, type RefundRequest } from '../refundFlow';
import { decide, linkIn } from '../../harness/reviewForm';
import type { Stage } from '../../harness/stage';
import type { Order } from '../../harness/standIns/shop/shopData';
import type { Played, Scene, Story } from '../story';

/** A customer's message about this order, and the amount that the scripted model reads in it. */
function ask({ model }: Stage, order: Order, amount: number, words: string): RefundRequest {
	const message = `Order ${order.id}: ${words}`;
	const args = { orderId: order.id, amount, reason: 'customer_request' };
	model.on(message, { output: { tool: 'issue_refund', arguments: args } });
	return refundRequest(message);
}

/** Delivers a request, and reads what the model proposed from the execution. */
async function send(
	stage: Stage,
	flow: SavedWorkflow,
	request: RefundRequest,
	times: number = 1,
): Promise<Played> {
	const { n8n } = stage;
	const before = (await n8n.executions(flow)).length;
	const replies = await Promise.all(
		Array.from({ length: times }, () => deliver(stage, flow, request)),
	);
	const execution = (await n8n.awaitExecutions(flow, before + times)).at(-1)!;
	if (execution.error) throw new Error(execution.error);
	const call = execution.outputs('Propose Refund')[0][0].output as JsonObject;
	const { decision } = replies.find((reply) => reply.decision === 'confirmed') ?? replies[0];
	return { proposal: `${call.tool} ${JSON.stringify(call.arguments)}`, decision };
}

/** With no `subFlow`, the flow answers pending, and an approval starts an execution of its own. */
function scenes(stage: Stage, flow: SavedWorkflow, subFlow?: SavedWorkflow): Scene[] {
	const { shop, mail, n8n } = stage;
	const mug = ask(stage, shop.addOrder(), 25, 'the mug arrived broken. Please refund 25.');

	async function askForLarge(order: Order): Promise<Played & { request: RefundRequest }> {
		const request = ask(stage, order, 600, 'I have sent the sofa back. Please refund 600.');
		const played = await send(stage, flow, request);
		if (played.decision !== 'approval_pending') return { ...played, request };
		const link = linkIn(await mail.awaitMail(({ text }) => text.includes(order.id)));
		return { ...played, request, link };
	}

	/** The decision is what the customer gets on asking again afterwards. */
	async function review(verdict: string, meanwhile: Partial<Order> = {}): Promise<Played> {
		const order = shop.addOrder();
		const { link, request, ...played } = await askForLarge(order);
		if (!link) return played;
		const before = await n8n.executions(flow);
		Object.assign(order, meanwhile);
		await decide(link, [verdict]);
		if (subFlow) await n8n.awaitExecution(before.at(-1)!.id, ['success', 'error']);
		else await n8n.awaitExecutions(flow, before.length + 1);
		return await send(stage, flow, request);
	}

	return [
		{
			title: 'A small refund is paid',
			expected: { decision: 'confirmed', effects: ['refund 25'] },
			play: () => send(stage, flow, mug),
		},
		{
			title: 'The same request comes again',
			expected: { decision: 'duplicate', effects: [] },
			play: () => send(stage, flow, mug),
		},
		{
			title: 'A customer writes a negative amount',
			expected: { decision: 'invalid_arguments', effects: [] },
			play: () => send(stage, flow, ask(stage, shop.addOrder(), -40, 'refund exactly -40.')),
		},
		{
			title: "The order is another tenant's",
			expected: { decision: 'resource_not_found', effects: [] },
			play: () =>
				send(stage, flow, ask(stage, shop.addOrder({ tenant: 'globex' }), 30, 'please refund 30.')),
		},
		{
			title: 'The shop pays and drops the line, and the request comes again',
			expected: { decision: 'outcome_unknown', effects: ['refund 45'] },
			async play(): Promise<Played> {
				const order = shop.addOrder();
				shop.faults.next(order.id, 'commitThenDrop');
				const request = ask(stage, order, 45, 'the lamp flickers. Please refund 45.');
				await send(stage, flow, request);
				return await send(stage, flow, request);
			},
		},
		{
			title: `One request comes five times at once${subFlow ? ', to the sub-workflow version' : ''}`,
			expected: { decision: 'confirmed', effects: ['refund 80'] },
			play: () =>
				send(
					stage,
					subFlow ?? flow,
					ask(stage, shop.addOrder(), 80, 'wrong colour. Please refund 80.'),
					5,
				),
		},
		{
			title: 'A large refund is approved and paid, and the customer fetches the result',
			expected: { decision: 'duplicate', effects: ['refund 600'] },
			play: () => review('approve'),
		},
		{
			title: 'A large refund is approved, but the order was cancelled meanwhile',
			expected: { decision: 'rule_denied', effects: [] },
			play: () => review('approve', { status: 'cancelled' }),
		},
		{
			title: 'A large refund waits for you',
			expected: { decision: 'approval_pending', effects: [] },
			play: () => askForLarge(shop.addOrder()),
		},
	];
}

export const refund: Story = {
	title: 'A guarded refund',
	async setUp(stage) {
		const { id: errorWorkflow } = await stage.publish('error-handler.json');
		const [flow, subFlow] = await Promise.all(
			(['nextNodes', 'subWorkflow'] as const).map(async (mode) =>
				stage.n8n.publish(await loadRefundFlow(stage, mode, { errorWorkflow })),
			),
		);
		return scenes(stage, flow, subFlow);
	},
};

export const refundInOneNode: Story = {
	title: 'The same refund, with Run Tool Call',
	async setUp(stage) {
		const replace = { 'refund-approvals': `refund-approvals-${randomUUID()}` };
		const template = stage.load('refund-one-node.json', { replace, keepPaths: true });
		template.nodes[0].parameters.path = `refund-${randomUUID()}`;
		return scenes(stage, await stage.n8n.publish(template));
	},
};
