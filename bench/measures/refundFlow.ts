import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { startN8n } from '../../harness/n8n/startN8n';
import { deliver, refundRequest } from '../../demo/refundFlow';
import { setStage, type Stage } from '../../harness/stage';
import { hasBaseline, stockRefund } from '../baseline';
import { compare, perSecond, type Measure } from '../measure';
import { showNodeTimes } from '../nodeTimes';
import { publishStockFlow } from '../stockRefundFlow';

interface Sender {
	flow: SavedWorkflow;
	send(orderId: string): Promise<unknown>;
}

/** By how many run at once. The gates must do no worse than in release 1.0.0. */
const OURS = [
	{
		name: 'Run Tool Call',
		template: 'refund-one-node.json',
		targets: new Map([
			[1, 2],
			[16, 2],
		]),
	},
	{
		name: 'five gates',
		template: 'refund.json',
		targets: new Map([
			[1, 1.43],
			[16, 1.32],
		]),
	},
];

const orderIn = (prompt: string): string => /ORD-[\w-]+/.exec(prompt)![0];

async function ourSender(stage: Stage, template: string): Promise<Sender> {
	const flow = await stage.publish(template);
	stage.model.on('Guarded:', ({ prompt }) => {
		const args = { orderId: orderIn(prompt), amount: 25, reason: 'customer_request' };
		const items = [{ sku: 'MUG-1', quantity: 2 }];
		return { output: { tool: 'issue_refund', arguments: { ...args, items } } };
	});
	return { flow, send: (orderId) => deliver(stage, flow, refundRequest(`Guarded: ${orderId}`)) };
}

async function stockSender(stage: Stage): Promise<Sender> {
	const flow = await publishStockFlow(stage);
	stage.model.on('Stock:', ({ prompt }) => ({ output: stockRefund(orderIn(prompt)) }));
	const options = { token: stage.shop.keys.read };
	const send = (orderId: string): Promise<unknown> => {
		const session = { tenant: 'acme', user: 'customer', role: 'support', requestId: orderId };
		return stage.n8n.call(flow, { message: `Stock: ${orderId}`, session }, options);
	};
	return { flow, send };
}

function paidPerSecond({ shop }: Stage, { send }: Sender, atOnce: number): () => Promise<number> {
	return () =>
		perSecond(Math.max(10, atOnce * 2), atOnce, async () => {
			const order = shop.addOrder();
			const reply = await send(order.id);
			if (order.refunded !== 25) throw new Error(`Not paid once: ${JSON.stringify(reply)}`);
		});
}

export async function* refundFlow(): AsyncIterable<Measure> {
	if (!hasBaseline('refundFlow')) return;
	const n8n = await startN8n();
	try {
		const stage = await setStage(n8n);
		const stock = await stockSender(stage);
		for (const { name, template, targets } of OURS) {
			const ours = await ourSender(stage, template);
			for (const [atOnce, atLeast] of targets) {
				yield await compare({
					name: `The refund flow on ${name} against the stock one, ${atOnce} at once`,
					target: { atLeast },
					subject: paidPerSecond(stage, ours, atOnce),
					against: paidPerSecond(stage, stock, atOnce),
					unit: 'a second',
					rounds: atOnce === 1 ? 7 : 5,
				});
				if (atOnce === 1) for (const { flow } of [ours, stock]) await showNodeTimes(n8n, flow);
			}
			// The templates share the path of their inbox.
			await n8n.rest('POST', `/workflows/${ours.flow.id}/deactivate`, {});
		}
		await stage.stop();
	} finally {
		await n8n.stop();
	}
}
