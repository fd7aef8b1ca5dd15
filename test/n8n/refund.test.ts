import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { deliver, type RefundMode, type RefundReply } from '../../demo/refundFlow';
import { decide, verdictFields } from '../../harness/reviewForm';
import { waitFor } from '../../harness/waitFor';
import { BAD_REFUNDS, goodRefund } from './badRefunds';
import { connect, MODES, nodeOf, setRefundStage, type RefundStage } from './refundStage';

let stage: RefundStage;
const flows = {} as Record<RefundMode, SavedWorkflow>;
beforeAll(async () => {
	stage = await setRefundStage();
	await Promise.all(MODES.map(async (mode) => (flows[mode] = await stage.publishRefund(mode))));
});
afterAll(() => stage.stop());

const times = <T>(count: number, make: () => T) => Array.from({ length: count }, make);

// First, so that the minute which n8n takes to notice a time-out passes during the other tests.
test.concurrent(
	'an expired request pays nothing, even with Not Approved wired onward',
	async () => {
		const flow = await stage.publishRefund('nextNodes', (template) => {
			const { parameters } = nodeOf(template, 'Validate Tool Call');
			parameters.registry = String(parameters.registry).replace('expires: 4h', 'expires: 8s');
			connect(template, 'Approval Gate', 0, 'Idempotent Execute');
		});
		const refund = stage.refund(flow, 600);
		await refund.send();
		const { link, ended } = await refund.waiting();
		const execution = await ended();
		expect(execution.outputs('Approval Gate')[0]).toMatchObject([
			{ refusal: { code: 'approval_pending' } },
			{ refusal: { code: 'approval_expired' } },
		]);
		await decide(link, ['approve']);
		expect(refund.paid()).toEqual([]);
	},
);

test.concurrent.each(MODES)('%s: the flow has 16 nodes at most, and no code', async (mode) => {
	const types = flows[mode].nodes.map(({ type }) => type.split('.').at(-1));
	// The inbox and the alert stand beside the flow, and are connected to none of it.
	const beside = ['stickyNote', 'approvalInboxTrigger'];
	expect(types.filter((type) => !beside.includes(type!)).length).toBeLessThanOrEqual(16);
	expect(types).not.toContain('code');
});

test.concurrent.each(MODES)('%s: 500 is paid once, and a repeat gets the result', async (mode) => {
	const refund = stage.refund(flows[mode], 500, stage.shop.addOrder({ total: 500 }));
	const first = await refund.send();
	const [effect] = stage.shop.effects({ orderId: refund.order.id });
	const result = { refundId: effect.id, orderId: refund.order.id, amount: 500 };
	expect(first).toEqual({ status: 200, decision: 'confirmed', traceId: first.traceId, result });
	expect(effect.request).toEqual(goodRefund(refund.order.id, 500));
	expect(effect.idempotencyKey).toMatch(/^\w{32,}$/);
	expect(await refund.send()).toMatchObject({ status: 200, decision: 'duplicate', result });

	const reworded = {
		...stage.propose(goodRefund(refund.order.id, 5), refund.request.claims),
		key: refund.request.key,
	};
	expect(await deliver(stage, flows[mode], reworded)).toMatchObject({
		status: 200,
		decision: 'duplicate',
		result,
	});
	expect([refund.paid(), refund.mails()]).toEqual([[500], []]);
});

test.concurrent.each([{ aud: 'https://other.example.com' }, { iss: 'https://other.example.com' }])(
	'a token with the right key and %j pays nothing',
	async (claims) => {
		const order = stage.shop.addOrder();
		const request = stage.propose(goodRefund(order.id, 5), claims);
		const reply = await deliver(stage, flows.nextNodes, request);
		expect([reply.status, reply.decision, order.refunded]).toEqual([403, 'identity_missing', 0]);
	},
);

test.concurrent.each(MODES)('%s: 500.01 is paid after approval, on one mail', async (mode) => {
	const refund = stage.refund(flows[mode], 500.01);
	const pending = { status: 202, decision: 'approval_pending' };
	expect(await Promise.all(times(3, refund.send))).toMatchObject(times(3, () => pending));
	const { link, ended } = await refund.waiting();
	const again = await refund.send();
	expect(again).toMatchObject(pending);
	await waitFor('the redelivery to reach the gate', async () =>
		(await stage.timeline(again.traceId)).some(({ outcome }) => outcome === 'joined'),
	);
	expect(refund.paid()).toEqual([]);

	await decide(link, ['approve']);
	expect((await ended()).error).toBeUndefined();
	expect(await refund.send()).toMatchObject({ status: 200, result: { amount: 500.01 } });
	expect(refund.paid()).toEqual([500.01]);
	expect(refund.mails()).toMatchObject([{ to: ['finance@example.com'] }]);
});

test.concurrent.each(MODES)('%s: a rejection holds, and a repeat is told of it', async (mode) => {
	const refund = stage.refund(flows[mode], 600);
	await refund.send();
	const { link, ended } = await refund.waiting();
	await decide(link, ['reject']);
	await ended();
	expect(await refund.send()).toMatchObject({ status: 403, decision: 'approval_rejected' });
	expect([refund.paid(), refund.mails().length]).toEqual([[], 1]);
});

test.concurrent.each([
	['nextNodes', { status: 'cancelled' }, 'rule_denied'],
	['subWorkflow', { refunded: 500 }, 'rule_denied'],
] as const)('%s: an order that became %j during the wait gives %s', async (mode, change, code) => {
	const refund = stage.refund(flows[mode], 600);
	await refund.send();
	const { link, ended } = await refund.waiting();
	Object.assign(refund.order, change);
	await decide(link, ['approve']);
	expect((await ended()).outputs('Idempotent Execute')[0]).toMatchObject([{ refusal: { code } }]);
	expect(refund.paid()).toEqual([]);
});

test.concurrent(
	'a change that the rules still allow is paid, and a late answer is told so',
	async () => {
		const refund = stage.refund(flows.nextNodes, 600);
		await refund.send();
		const { link, ended } = await refund.waiting();
		const [field] = verdictFields(await (await fetch(link)).text());
		const answer = async (verdict) =>
			await (
				await fetch(link, { method: 'POST', body: new URLSearchParams({ [field]: verdict }) })
			).text();
		refund.order.refunded = 100;
		for (const page of await Promise.all(['approve', 'approve'].map(answer)))
			expect(page).toContain('Recorded decision');
		await ended();
		expect([await answer('reject'), refund.paid()]).toEqual([
			expect.stringMatching(/too late.*Approved and done/s),
			[600],
		]);
	},
);

const STATUSES = { invalid_arguments: 422, resource_not_found: 404 };

test.concurrent.each(BAD_REFUNDS)('nothing is paid for $title', async (bad) => {
	const order = stage.shop.addOrder(bad.order);
	const request = stage.propose(bad.args(order.id), bad.claims, bad.tool);
	const reply = await deliver(stage, flows.nextNodes, request);
	expect([reply.decision, reply.status]).toEqual([bad.code, STATUSES[bad.code] ?? 403]);
	if (bad.path) expect(reply.refusal!.issues.map(({ path }) => path)).toContain(bad.path);
	const sent = stage.shop.ledger.map((effect) => effect.request);
	expect(sent).not.toContainEqual(bad.args(order.id));
});

test.concurrent('a value on each bound is paid', async () => {
	const order = stage.shop.addOrder({ id: 'A'.repeat(32) });
	const items = times(20, () => ({ sku: 'A'.repeat(40), quantity: 99 }));
	await deliver(stage, flows.nextNodes, stage.propose({ ...goodRefund(order.id, 0.01), items }));
	expect(order.refunded).toBe(0.01);
});

test.concurrent("a missing order and another tenant's get the same reply", async () => {
	const [missing, foreign] = await Promise.all(
		['ORD-MISSING', stage.shop.addOrder({ tenant: 'globex' }).id].map((id) =>
			deliver(stage, flows.nextNodes, stage.propose(goodRefund(id))),
		),
	);
	expect({ ...foreign, traceId: '' }).toEqual({ ...missing, traceId: '' });
});

test.concurrent('a request with a bad token, no key or no refund in it pays nothing', async () => {
	const flow = flows.nextNodes;
	const { request, paid } = stage.refund(flow, 25);
	const expired = { ...request, claims: { ...request.claims, exp: 1 } };
	expect((await deliver(stage, flow, expired)).status).toBe(403);
	expect((await stage.n8n.call(flow, { message: request.message })).status).toBe(401);
	expect(await deliver(stage, flow, { ...request, key: '' })).toMatchObject({
		status: 400,
		decision: 'key_missing',
	});
	stage.model.on(request.message, { output: {} });
	expect(await deliver(stage, flow, request)).toMatchObject({
		status: 422,
		decision: 'no_tool_call',
	});
	expect(paid()).toEqual([]);
});

test.concurrent.each(MODES)('%s: after a failure with no effect, a repeat pays', async (mode) => {
	const { order, send, paid } = stage.refund(flows[mode], 25);
	stage.shop.faults.next(`GET /orders/${order.id}`, 'error');
	stage.shop.faults.next(order.id, 'rateLimit', 'reject');
	expect([await send(), await send(), await send(), await send()]).toMatchObject([
		{ status: 503, decision: 'shop_unavailable' },
		{ status: 503, decision: 'tool_unavailable' },
		{ status: 422, decision: 'tool_refused' },
		{ status: 200, decision: 'confirmed' },
	]);
	expect(paid()).toEqual([25]);
});

test.concurrent.each(MODES)('%s: after a 500, a repeat is not sent to the shop', async (mode) => {
	const { order, send, paid } = stage.refund(flows[mode], 25);
	stage.shop.faults.next(order.id, 'commitThenError');
	const unknown = { status: 502, decision: 'outcome_unknown' };
	expect([await send(), await send()]).toMatchObject([unknown, unknown]);
	expect(paid()).toEqual([25]);
});

test.concurrent('a safe output in place of a bad result is not answered as paid', async () => {
	const flow = await stage.publishRefund('nextNodes', (template) => {
		const { parameters } = nodeOf(template, 'Validate Tool Call');
		parameters.registry = `${parameters.registry}    result: { onFailure: { safeOutput: { refundId: none } } }`;
	});
	const { order, send } = stage.refund(flow, 25);
	stage.shop.hooks.beforeCommit = ({ orderId, response }) => {
		if (orderId === order.id) delete response.refundId;
	};
	expect(await send()).toMatchObject({ status: 502, result: { refundId: 'none' } });
});

test.concurrent('six refunds of 99 at once on an order of 500 pay five', async () => {
	const order = stage.shop.addOrder({ total: 500 });
	await Promise.all(times(6, () => stage.refund(flows.nextNodes, 99, order).send()));
	expect(order.refunded).toBe(495);
});

test.concurrent.each(MODES)('%s: each decision is audited, and labels its run', async (mode) => {
	const refund = stage.refund(flows[mode], 25);
	const { claims } = refund.request;
	claims.sid = 'chat-7';
	const { traceId } = await refund.send();
	const rows = await stage.timeline(traceId);
	expect(rows).toMatchObject([
		{ event: 'validate', validation_decision: 'passed', validation_reasons: [] },
		{ event: 'policy', authz_decision: 'allow', authz_reasons: [] },
		{ event: 'execute', authz_decision: 'allow', output_hash: '' },
		{ event: 'verify', validation_decision: 'passed', output_hash: expect.stringMatching(/.{32}/) },
	]);
	for (const row of rows) {
		expect(row).toMatchObject({
			timestamp: expect.stringMatching(/^\d{4}-\d\d-\d\dT.+Z$/),
			agent_session_id: 'chat-7',
			acting_user: claims.sub,
			tenant_id: 'acme',
			tool_name: 'issue_refund',
			tool_version: '1',
			input_hash: expect.stringMatching(/.{32}/),
			policy_version: expect.stringMatching(/.{8}/),
			trace_id: traceId,
		});
	}

	claims.scope = '';
	const denied = await refund.send();
	const denial = (await stage.timeline(denied.traceId)).at(-1)!;
	expect(denial).toMatchObject({
		authz_decision: 'deny',
		authz_reasons: ['scope: lacks billing:refund:write'],
		input_hash: rows[0].input_hash,
	});

	expect(await stage.n8n.awaitLabels(rows[0].execution_id)).toEqual({
		traceId,
		decision: 'confirmed',
	});
	expect(await stage.n8n.awaitLabels(denial.execution_id)).toEqual({
		traceId: denied.traceId,
		decision: 'scope_missing',
	});
});

/** As a client would: on a slow machine, n8n's own database turns some of a crowd away. */
const untilAnswered = (send: () => Promise<RefundReply>) =>
	waitFor(
		'an answer',
		async () => {
			const reply = await send();
			return reply.decision !== undefined && reply.decision !== 'in_progress' && reply;
		},
		600_000,
	);

// Not concurrent, so that the crowd slows no other test.
test.each([
	['nextNodes', 50, 50],
	['subWorkflow', 10, 3],
] as const)(
	'%s: %i identical deliveries at once pay once, and %i others, each sent twice, pay once each',
	async (mode, identical, others) => {
		const flow = await stage.publishRefund(mode, (template) => {
			// A slow machine must not turn the crowd into time-outs.
			for (const { type, parameters } of template.nodes) {
				if (type.endsWith('httpRequest')) Object.assign(parameters.options!, { timeout: 280_000 });
			}
		});
		const same = stage.refund(flow, 10);
		const replies = await Promise.all(times(identical, () => untilAnswered(same.send)));
		expect(same.paid()).toEqual([10]);
		const [{ id: refundId }] = stage.shop.effects({ orderId: same.order.id });
		expect(replies).toMatchObject(times(identical, () => ({ result: { refundId } })));

		const different = times(others, () => stage.refund(flow, 10));
		const sendAll = () => Promise.all(different.map(({ send }) => untilAnswered(send)));
		const first = await sendAll();
		expect(await sendAll()).toMatchObject(
			first.map(({ result }) => ({ decision: 'duplicate', result })),
		);
		expect(different.map(({ paid }) => paid())).toEqual(times(others, () => [10]));
	},
	900_000,
);
