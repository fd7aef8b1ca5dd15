import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { startMailSink, type MailSink } from '../../harness/standIns/mailSink';
import { startShop, type Shop } from '../../harness/standIns/shop/startShop';
import { decide, linkIn } from '../../harness/reviewForm';
import { sharedN8n } from '../support/sharedN8n';
import {
	execute,
	gate,
	lookUp,
	mailApprover,
	pay,
	policy,
	REFUND_REGISTRY,
	refundCall,
	validate,
	verify,
} from './gates';

const n8n = sharedN8n();
let shop: Shop, sink: MailSink;
beforeAll(async () => {
	[shop, sink] = await Promise.all([startShop(), startMailSink()]);
});
afterAll(() => Promise.all([shop.stop(), sink.stop()]));

/** Both outputs of Policy Check pass through one node, so that they reach the gate as one batch. */
async function publishBatchFlow(registry = REFUND_REGISTRY) {
	const read = await n8n.createCredential('httpHeaderAuth', shop.credential('read'));
	const refund = await n8n.createCredential('httpHeaderAuth', shop.credential('refund'));
	const [check, approval, paying, verifying] = [policy(), gate(), pay(shop, refund), verify()];
	const merge = node('Merge', 'merge', 3.2);
	const trace = node('Trace', 'set', 3.4, {
		mode: 'raw',
		jsonOutput: '={{ { lookedUp: $("Order").item.json.id, paid: $json.result.orderId } }}',
	});
	const flow = workflow('Batch')
		.chain(
			webhook({ responseMode: 'onReceived' }),
			[validate({ registry }), 1],
			lookUp('Order', shop, read),
			[check, 1],
			merge,
		)
		.chain([check, 2], merge)
		.chain(
			merge,
			[approval, 1],
			lookUp('Order Again', shop, read),
			[execute(), 1],
			paying,
			[verifying, 1],
			trace,
		)
		.chain([paying, 1], verifying)
		.attach(mailApprover(await n8n.createCredential('smtp', sink.credential)), 'ai_tool', approval);
	flow.connections.Policy.main[2]![0].index = 1;
	return await n8n.publish(flow);
}

async function send(flow, amounts: number[]) {
	const orders = amounts.map(() => shop.addOrder({ total: 1000 }));
	const call = orders.map(({ id }, i) => refundCall(id, amounts[i]));
	await n8n.call(flow, { call, tenant: orders[0].tenant, request: randomUUID() });
	const [waiting] = await n8n.awaitExecutions(flow);
	expect(waiting.error).toBeUndefined();
	return { orders, id: waiting.id, paid: () => orders.map(({ refunded }) => refunded) };
}

test.concurrent(
	'one page decides a batch call by call, and every item keeps its links',
	async () => {
		const { orders, id, paid } = await send(await publishBatchFlow(), [600, 20, 700, 800]);
		expect(paid()).toEqual([0, 20, 0, 0]);

		const link = linkIn(await sink.awaitMail(({ text }) => text.includes(orders[0].id)));
		expect((await decide(link, ['approve', 'reject', 'approve'])).status).toBe(200);
		const done = await n8n.awaitExecution(id, ['success', 'error']);
		expect(done.error).toBeUndefined();
		expect(paid()).toEqual([600, 20, 0, 800]);
		expect(done.outputs('Gate')[0]).toMatchObject([{ refusal: { code: 'approval_rejected' } }]);
		expect(done.outputs('Trace')[0]).toEqual(
			[1, 0, 3].map((i) => ({ lookedUp: orders[i].id, paid: orders[i].id })),
		);
		expect(await (await fetch(link)).text()).toContain('Approved and done');
	},
);

test.concurrent('an expiry loses no call of the batch that needed no approval', async () => {
	const flow = await publishBatchFlow(REFUND_REGISTRY.replace('expires: 1h', 'expires: 8s'));
	const { orders, id, paid } = await send(flow, [600, 20]);
	const link = linkIn(await sink.awaitMail(({ text }) => text.includes(orders[0].id)));
	await sleep(8000);
	// A late answer wakes the execution, which n8n would otherwise leave for up to a minute.
	await fetch(link, { method: 'POST', body: new URLSearchParams() });
	const done = await n8n.awaitExecution(id, ['success', 'error']);
	expect(paid()).toEqual([0, 20]);
	expect(done.outputs('Gate')[0]).toMatchObject([{ refusal: { code: 'approval_expired' } }]);
});
