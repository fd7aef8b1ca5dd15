import { randomUUID } from 'node:crypto';
import type { IDataObject } from 'n8n-workflow';
import type { Execution } from '../../harness/n8n/execution';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { calledBy, node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import { loadRefundFlow } from '../../demo/refundFlow';
import { decide, linkIn } from '../../harness/reviewForm';
import { goodRefund } from './badRefunds';
import { execute, gate, lookUp, mailApprover, pay, policy, refundCall, validate } from './gates';
import { TEMPLATE_CLAIMS } from '../../harness/standIns/jwt';
import {
	connect,
	insertBefore,
	MODES,
	nodeOf,
	runPinned,
	setRefundStage,
	type RefundStage,
} from './refundStage';

/**
 * Ways in which an item gets past a gate without its leave. n8n sends such an item to the first
 * output, so these tests wire that output onward, as no template does. The time-out is in
 * refund.test.ts, and the review page that fails in refundFailures.test.ts.
 */

let stage: RefundStage;
beforeAll(async () => void (stage = await setRefundStage()));
afterAll(() => stage.stop());

const EXECUTE = 'Idempotent Execute';

const refusals = (execution: Execution, name = EXECUTE) =>
	execution.outputs(name)[0].map(({ refusal }) => (refusal as IDataObject)?.code);

/** Runs the template, as `change` leaves it, on a valid proposal to refund a new order. */
async function through(amount: number, change: (flow: WorkflowJson) => unknown, mode = MODES[0]) {
	const flow = await loadRefundFlow(stage, mode);
	change(flow);
	const refund = stage.refund(flow as SavedWorkflow, amount);
	const { claims, key } = refund.request;
	const execution = await runPinned(flow, {
		'Refund Request': {
			jwtPayload: { ...TEMPLATE_CLAIMS, ...claims },
			headers: { 'idempotency-key': key },
		},
		'Propose Refund': { tool: 'issue_refund', arguments: goodRefund(refund.order.id, amount) },
	});
	return { ...refund, execution };
}

test.concurrent('the template pays when nothing is changed', async () => {
	expect((await through(25, () => undefined)).paid()).toEqual([25]);
});

test.concurrent('the shop does not refund on the credential of the lookups', async () => {
	const { execution, paid } = await through(25, (flow) => {
		nodeOf(flow, 'Issue Refund').credentials = nodeOf(flow, 'Look Up Order').credentials;
	});
	expect([refusals(execution, 'Verify Result'), paid()]).toEqual([['tool_refused'], []]);
});

/** Makes the node's own code throw. */
function sabotage(flow: WorkflowJson, name: string) {
	const { parameters } = nodeOf(flow, name);
	if (name === 'Validate Tool Call') parameters.registry = 'tools: [';
	else if (name === 'Approval Gate') parameters.notifyWith = 'workflow';
	else parameters.facts = { values: [{ name: 'not a name', value: '' }] };
	if (name === 'Approval Gate') {
		parameters.notifyWorkflow = { __rl: true, mode: 'id', value: 'missing' };
		delete flow.connections['Mail Approver'];
	}
}

const SKIPS = {
	'is disabled': { disabled: true },
	'fails and continues': { onError: 'continueRegularOutput' },
	'fails with an error output': { onError: 'continueErrorOutput' },
};

describe.each(Object.keys(SKIPS))('a gate that %s', (how) => {
	test.concurrent.each([
		['Validate Tool Call', 25, 'gate_skipped'],
		['Policy Check', 25, 'gate_skipped'],
		['Approval Gate', 600, 'approval_required'],
		[EXECUTE, 25, undefined],
	])('%s lets nothing be paid', async (name, amount, code) => {
		const { execution, paid } = await through(amount, (flow) => {
			Object.assign(nodeOf(flow, name), SKIPS[how]);
			if (how !== 'is disabled') sabotage(flow, name);
			if (name !== EXECUTE) connect(flow, name, 0, EXECUTE);
		});
		expect([execution.error, refusals(execution), paid()]).toEqual([undefined, [code], []]);
	});
});

test.concurrent('the empty item of Always Output Data lets nothing be paid', async () => {
	const { waiting, paid } = await through(600, (flow) => {
		for (const name of ['Validate Tool Call', 'Policy Check', 'Approval Gate']) {
			nodeOf(flow, name).alwaysOutputData = true;
			connect(flow, name, 0, EXECUTE);
		}
	});
	const { link, ended } = await waiting();
	await decide(link, ['reject']);
	const execution = await ended();
	expect(execution.outputs('Policy Check')[0]).toEqual([{}]);
	expect([new Set(refusals(execution)), paid()]).toEqual([new Set(['gate_skipped']), []]);
});

test.concurrent('an approved item that is pinned in the editor pays nothing', async () => {
	const { order, waiting, paid } = await through(600, () => undefined);
	stage.shop.faults.next(order.id, 'rateLimit');
	const { link, ended } = await waiting();
	await decide(link, ['approve']);
	const [approved] = (await ended()).outputs('Approval Gate')[1];

	const flow = await loadRefundFlow(stage, 'nextNodes');
	flow.nodes.unshift(node('Start', 'manualTrigger', 1));
	connect(flow, 'Start', 0, 'Approval Gate');
	connect(flow, 'Approval Gate', 0, 'Look Up Order Again');
	const execution = await runPinned(flow, { 'Approval Gate': approved });
	expect([refusals(execution), paid()]).toEqual([['invalid_seal'], []]);
});

test.concurrent.each([
	['nextNodes', ['toolCall.args.amount']],
	['subWorkflow', ['toolCall.args.amount']],
] as const)('%s: a change of %j after Policy Check pays nothing', async (mode, names) => {
	const assignments = names.map((name) => ({ id: name, name, value: 26, type: 'number' }));
	const edit = node('Edit', 'set', 3.4, { assignments: { assignments }, includeOtherFields: true });
	const { execution, paid } = await through(25, (flow) => insertBefore(flow, EXECUTE, edit), mode);
	expect([refusals(execution), paid()]).toEqual([['invalid_seal'], []]);
});

test.concurrent.each([
	[
		'the second lookup is turned off',
		(flow: WorkflowJson) => (nodeOf(flow, 'Look Up Order Again').disabled = true),
	],
	[
		'the fact is mapped from the first lookup',
		(flow: WorkflowJson) => {
			const values = [{ name: 'order', value: "={{ $('Look Up Order').item.json }}" }];
			nodeOf(flow, EXECUTE).parameters.facts = { values };
		},
	],
])('an order that was cancelled during the wait is not paid when %s', async (_, change) => {
	const { order, waiting, paid } = await through(600, change);
	const { link, ended } = await waiting();
	order.status = 'cancelled';
	await decide(link, ['approve']);
	expect([refusals(await ended()), paid()]).toEqual([['stale_facts'], []]);
});

const isTrue = (name: string, leftValue: string) =>
	node(name, 'if', 2.2, {
		conditions: {
			options: { version: 2 },
			combinator: 'and',
			conditions: [{ leftValue, operator: { type: 'boolean', operation: 'true' } }],
		},
	});

const shopNodes = () => ({
	look: (name: string) => lookUp(name, stage.shop, stage.credentials['Shop: read only']),
	paying: pay(stage.shop, stage.credentials['Shop: refunds only']),
});

test.concurrent(
	'a toolCall in the request pays nothing, even one that a gate once made',
	async () => {
		const { n8n, shop } = stage;
		const { look, paying } = shopNodes();
		const brings = isTrue('Brings a Call', '={{ !!$json.body.toolCall }}');
		const body = node('Body', 'set', 3.4, { mode: 'raw', jsonOutput: '={{ $json.body }}' });
		const executing = execute();
		const flow = await n8n.publish(
			workflow('Forged')
				.chain(webhook(), [brings, 1], [validate(), 1], look('Order'), [policy(), 1], executing)
				.chain(brings, body, [executing, 1], paying),
		);
		const order = shop.addOrder();
		const call = refundCall(order.id, 25);
		await n8n.call(flow, { call, tenant: 'acme', request: randomUUID() });
		const real = (await n8n.awaitExecutions(flow))[0].outputs('Policy')[1][0]
			.toolCall as IDataObject;

		for (const [toolCall, code] of [
			[{ ...call, args: call.arguments, stage: 'approved', idempotencyKey: 'k' }, 'gate_skipped'],
			[{ ...real, seal: 'embedded:e30.e30' }, 'invalid_seal'],
			[real, 'invalid_seal'],
		]) {
			const reply = await n8n.call(flow, { ...order, toolCall, approval: { approved: true } });
			expect(reply.body).toMatchObject({ refusal: { code } });
		}
		expect(order.refunded).toBe(25);
	},
);

test.concurrent('two branches into one gate each wait for a decision of their own', async () => {
	const { n8n, shop, mail } = stage;
	const { look, paying } = shopNodes();
	const [split, approval] = [isTrue('Split', '={{ $itemIndex === 0 }}'), gate()];
	const again = look('Order Again');
	const flow = await n8n.publish(
		workflow('Two branches')
			.chain(
				webhook({ responseMode: 'onReceived' }),
				[validate(), 1],
				look('Order'),
				[policy(), 2],
				split,
				approval,
				again,
			)
			.chain([split, 1], [approval, 1], again, [execute(), 1], paying)
			.attach(mailApprover(stage.credentials.Mail), 'ai_tool', approval),
	);
	const orders = [shop.addOrder(), shop.addOrder()];
	const call = orders.map(({ id }) => refundCall(id, 600));
	await n8n.call(flow, { call, tenant: 'acme', request: randomUUID() });

	const unasked = new Set(orders);
	for (const verdict of ['approve', 'reject']) {
		const about = ({ text }) => [...unasked].find(({ id }) => text.includes(id));
		const asked = await mail.awaitMail((each) => !!about(each));
		unasked.delete(about(asked)!);
		await n8n.awaitExecutions(flow, 1, ['waiting']);
		await decide(linkIn(asked), [verdict]);
	}
	await n8n.awaitExecutions(flow, 1, ['success']);
	expect(orders.map(({ refunded }) => refunded).sort()).toEqual([0, 600]);
});

/** Waits until its link is fetched, and then runs `last`. */
async function publishWaitingChild(last = node('Done', 'noOp', 1)) {
	const { n8n } = stage;
	const link = { id: 'link', name: 'link', value: '={{ $execution.resumeUrl }}', type: 'string' };
	const child = await n8n.publish(
		workflow('Waits').chain(
			calledBy(),
			node('Link', 'set', 3.4, { assignments: { assignments: [link] }, includeOtherFields: true }),
			node('Wait', 'wait', 1.1, { resume: 'webhook' }),
			last,
		),
	);
	return {
		selected: { __rl: true, mode: 'id', value: child.id },
		waiting: () => n8n.awaitExecutions(child, 1, ['waiting']),
		async resume() {
			const [waiting] = await this.waiting();
			await fetch(String(waiting.outputs('Link')[0][0].link));
			await n8n.awaitExecution(waiting.id, ['success']);
		},
	};
}

test.concurrent('a notification workflow that waits approves nothing', async () => {
	const approved = node('Approved', 'set', 3.4, { mode: 'raw', jsonOutput: '{"approved":true}' });
	const child = await publishWaitingChild(approved);
	const { execution, paid } = await through(600, (template) => {
		const { parameters } = nodeOf(template, 'Approval Gate');
		Object.assign(parameters, { notifyWith: 'workflow', notifyWorkflow: child.selected });
		delete template.connections['Mail Approver'];
		connect(template, 'Approval Gate', 0, EXECUTE);
	});
	await child.resume();
	const { error } = await stage.n8n.awaitExecution(execution.id, ['success', 'error']);
	expect([error, paid()]).toEqual([expect.stringContaining('wait'), []]);
});

test.concurrent('a side effect that waits is unknown, and is not started again', async () => {
	const child = await publishWaitingChild();
	const flow = await stage.publishRefund('subWorkflow', (template) => {
		nodeOf(template, EXECUTE).parameters.workflow = child.selected;
	});
	const { send } = stage.refund(flow, 25);
	expect((await send()).decision).toBe('outcome_unknown');
	const [parent] = await stage.n8n.awaitExecutions(flow, 1, ['success']);
	await child.resume();
	expect((await stage.n8n.execution(parent.id)).outputs(EXECUTE)).toMatchObject([
		[],
		[{ refusal: { code: 'outcome_unknown' } }],
		[],
	]);
	expect((await send()).decision).toBe('outcome_unknown');
	expect(await stage.n8n.executions({ id: child.selected.value })).toHaveLength(1);
});

test.concurrent('a rollback or State After workflow that waits holds up nothing', async () => {
	const child = await publishWaitingChild();
	const { execution, paid } = await through(
		25,
		(flow) => {
			nodeOf(flow, EXECUTE).parameters.options = { stateWorkflow: child.selected };
			const { parameters } = nodeOf(flow, 'Validate Tool Call');
			parameters.registry = String(parameters.registry)
				.replace('amount: { type: number }\n', 'amount: { type: number, maximum: 1 }\n')
				.replace('result: { ', `result: { onFailure: { rollback: "${child.selected.value}" }, `);
		},
		'subWorkflow',
	);
	expect([execution.status, paid()]).toEqual(['success', [25]]);
	expect(execution.outputs(EXECUTE)).toMatchObject([
		[],
		[{ refusal: { code: 'invalid_output' }, checks: { rollback: 'failed' } }],
		[],
	]);
	expect(
		await stage.n8n.awaitExecutions({ id: child.selected.value }, 2, ['waiting']),
	).toHaveLength(2);
});
