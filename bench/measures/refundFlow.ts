import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, workflow } from '../../harness/n8n/workflow';
import { deliver, refundRequest } from '../../demo/refundFlow';
import { setStage, type Stage } from '../../harness/stage';
import { hasBaseline, stockRefund } from '../baseline';
import { compare, median, perSecond, type Measure } from '../measure';
import { showNodeTimes } from '../nodeTimes';
import { publishStockFlow } from '../stockRefundFlow';

interface Sender {
	flow: SavedWorkflow;
	send(orderId: string): Promise<unknown>;
}

const OURS = { 'Run Tool Call': 'refund-one-node.json', 'five gates': 'refund.json' };
const ROUNDS = 9;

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

/** The same trigger, model and reply, with a bare HTTP Request in place of the guard. */
async function unguardedSender(stage: Stage): Promise<Sender> {
	const template = stage.load(OURS['Run Tool Call']);
	const [trigger, propose, model, parser, reply] = [
		'Refund Request',
		'Propose Refund',
		'Model',
		'Call Format',
		'Reply',
	].map((name) => template.nodes.find((one) => one.name === name)!);
	trigger.parameters.path = 'refund-unguarded';
	reply.parameters.options = {};
	const request = {
		method: 'POST',
		url: `${stage.shop.url}/refunds`,
		authentication: 'genericCredentialType',
		genericAuthType: 'httpHeaderAuth',
		sendBody: true,
		specifyBody: 'json',
		// An expression may not name a field `arguments`.
		jsonBody: '={{ Object.values($json.output).find((part) => part.orderId) }}',
	};
	const credentials = [stage.credentials['Shop: refunds only']];
	const flow = await stage.n8n.publish(
		workflow('Unguarded')
			.chain(trigger, propose, node('Pay', 'httpRequest', 4.3, request, { credentials }), reply)
			.attach(model, 'ai_languageModel', propose)
			.attach(parser, 'ai_outputParser', propose),
	);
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

/** Each round times the three flows in another order. */
async function addedTime(stage: Stage, senders: [Sender, Sender, Sender]): Promise<Measure> {
	const times: number[][] = [[], [], []];
	for (let round = 0; round <= ROUNDS; round++) {
		for (const turn of senders.keys()) {
			const side = (round + turn) % senders.length;
			times[side].push(1000 / (await paidPerSecond(stage, senders[side], 1)()));
		}
	}
	const [bare, ...guarded] = times.map((readings) => readings.slice(1));
	const [ours, stock] = guarded.map((readings) => median(readings.map((ms, i) => ms - bare[i])));
	return {
		name: 'Time that stock nodes add to a refund, against what Run Tool Call adds',
		value: stock / Math.max(ours, 1),
		unit: '×',
		target: { atLeast: 5 },
		detail: `${stock.toFixed(0)} against ${ours.toFixed(0)} ms, added to ${median(bare).toFixed(0)} ms`,
	};
}

export async function* refundFlow(): AsyncIterable<Measure> {
	if (!hasBaseline('refundFlow')) return;
	const n8n = await startN8n();
	try {
		const stage = await setStage(n8n);
		const stock = await stockSender(stage);
		for (const [name, template] of Object.entries(OURS)) {
			const ours = await ourSender(stage, template);
			if (name === 'Run Tool Call')
				yield await addedTime(stage, [await unguardedSender(stage), ours, stock]);
			for (const atOnce of [1, 16]) {
				yield await compare({
					name: `The refund flow on ${name} against the stock one, ${atOnce} at once`,
					subject: paidPerSecond(stage, ours, atOnce),
					against: paidPerSecond(stage, stock, atOnce),
					unit: 'a second',
					rounds: 3,
				});
				if (atOnce === 1) for (const { flow } of [ours, stock]) await showNodeTimes(n8n, flow);
			}
		}
		await stage.stop();
	} finally {
		await n8n.stop();
	}
}
