import { randomUUID } from 'node:crypto';
import { calledBy, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { execute, gate, lookUp, mailApprover, pay, policy, verify } from './gates';
import { delivery, entry } from './verifyRig';

const n8n = sharedN8n();
let stage: Stage, flow;

function registry(rollback) {
	const refund = (onFailure) => ({
		input: { type: 'object' },
		approval: 'never',
		tenant: 'facts.order.tenant',
		output: { type: 'object', properties: { refundId: { type: 'string' } } },
		effect: {
			resource: 'args.orderId',
			changes: { 'order.refunded': 'before.order.refunded + args.amount' },
			ignore: 'order.updatedAt',
		},
		result: { onFailure },
	});
	return JSON.stringify({
		tools: {
			report: refund('report'),
			escalate: refund('escalate'),
			safe: refund({ safeOutput: { status: 'being checked' } }),
			rollBack: refund({ rollback }),
			rollBackBadly: refund({ rollback: 'missing' }),
		},
	});
}

beforeAll(async () => {
	stage = await setStage(n8n);
	const { shop, credentials } = stage;
	const [read, refunds] = [credentials['Shop: read only'], credentials['Shop: refunds only']];
	const undo = pay(shop, refunds, { onError: 'stopWorkflow' });
	undo.parameters.jsonBody =
		'={{ { orderId: $json.before.order.id, amount: -$json.toolCall.args.amount } }}';
	const trigger = calledBy();
	const rollback = await n8n.publish(workflow('Undo').chain(trigger, undo));

	const paying = pay(shop, refunds);
	paying.parameters.options.timeout = 60_000;
	const after = { ...lookUp('After', shop, read), onError: 'continueRegularOutput' } as const;
	after.parameters.url = `=${shop.url}/orders/{{ $('Execute').item.json.toolCall.args.orderId }}`;
	after.parameters.options = {};
	const verifying = verify({
		stateAfter: { values: [{ name: 'order', value: "={{ $('After').item.json }}" }] },
		options: { resultNode: 'Pay' },
	});
	const review = gate();
	flow = await n8n.publish(
		workflow('Verify effects')
			.chain(
				...entry(registry(rollback.id)),
				lookUp('Order', shop, read),
				[policy(), 1],
				[execute({ facts: {} }), 1],
				paying,
				after,
				verifying,
				review,
			)
			.chain([paying, 1], verifying)
			.attach(mailApprover(credentials.Mail), 'ai_tool', review),
	);
});
afterAll(() => stage.stop());

function refund(tool, fault?) {
	const { shop } = stage;
	const order = shop.addOrder();
	if (fault) shop.faults.next(order.id, fault);
	const call = { tool, arguments: { orderId: order.id, amount: 25 } };
	const requests = () =>
		shop.requests.filter(({ body }) => body.orderId === order.id).map(({ body }) => body.amount);
	return { order, requests, send: delivery(n8n, flow, { call, user: randomUUID() }) };
}

test.concurrent('an honest refund is confirmed, and a repeat gets the checked result', async () => {
	const { send, requests } = refund('rollBack');
	const { said, item } = await send();
	expect([said, item.result]).toEqual([['confirmed'], { refundId: expect.any(String) }]);
	expect(item.checks).toMatchObject({ output: 'passed', effect: 'passed', tenant: 'passed' });
	const again = await send();
	expect([again.said, again.item.result, requests()]).toEqual([['duplicate'], item.result, [25]]);
});

test.concurrent.each([
	['lie', 'effect_mismatch'],
	['wrongAmount', 'effect_mismatch'],
	['overreach', 'effect_mismatch'],
	['commitThenError', 'outcome_unknown'],
])('a shop with the fault %s gives %s, and is not asked again', async (fault, code) => {
	const { send, requests } = refund('report', fault);
	const { said, item } = await send();
	expect([said, item.result, item.toolCall.args]).toEqual([[code], undefined, undefined]);
	expect([(await send()).said, requests()]).toEqual([[code], [25]]);
});

test.concurrent("a refund that touches another tenant's order is caught", async () => {
	const { send, requests } = refund('report', 'otherTenant');
	const { said, item } = await send();
	expect([said, (await send()).said, requests()]).toEqual([
		['tenant_mismatch'],
		['tenant_mismatch'],
		[25],
	]);
	expect(JSON.stringify(item)).not.toContain('someone-else');
});

test.concurrent('a rollback runs once', async () => {
	const { send, requests, order } = refund('rollBack', 'overreach');
	const { said, item } = await send();
	expect([said, item.checks.rollback]).toEqual([['effect_mismatch'], 'succeeded']);
	expect([(await send()).said, requests(), order.refunded]).toEqual([
		['effect_mismatch'],
		[25, -25],
		0,
	]);
});

test.concurrent('a rollback that cannot run is reported', async () => {
	const { send, requests } = refund('rollBackBadly', 'overreach');
	expect([(await send()).item.checks.rollback, requests()]).toEqual(['failed', [25]]);
});

test.concurrent('a lookup that fails after the call starts no rollback', async () => {
	const { send, requests, order } = refund('rollBack');
	stage.shop.faults.next(`GET /orders/${order.id}`, undefined, 'error');
	expect([(await send()).said, requests()]).toEqual([['effect_inconclusive'], [25]]);
});

test.concurrent('a safe output stands in for the result, also on a repeat', async () => {
	const { send, requests } = refund('safe', 'lie');
	for (const { item } of [await send(), await send()]) {
		expect([item.refusal.code, item.result]).toEqual([
			'effect_mismatch',
			{ status: 'being checked' },
		]);
	}
	expect(requests()).toEqual([25]);
});

test.concurrent.each(['approve', 'reject'])(
	'an escalated result waits for a person, who may %s it',
	async (verdict) => {
		const { send, requests, order } = refund('escalate', 'wrongAmount');
		const { execution, item } = await send();
		expect([execution.status, item.result]).toEqual(['waiting', undefined]);
		await decide(
			linkIn(await stage.mail.awaitMail(({ text }) => text.includes(order.id))),
			[verdict],
			{},
		);
		const done = await n8n.awaitExecution(execution.id, ['success', 'error']);
		const results = done.outputs('Gate').map((items) => items.map(({ result }) => result));
		expect(results).toEqual(
			verdict === 'approve' ? [[], [{ refundId: expect.any(String) }]] : [[undefined], []],
		);
		expect(requests()).toEqual([25]);
	},
);
