import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { calledBy, node, webhook, workflow } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';
import { formValidate, runOn } from './forms';
import { execute, lookUp, pay, policy, refundCall, validate, verify } from './gates';
import { runPinned, setRefundStage, type RefundStage } from './refundStage';

const n8n = sharedN8n();
let stage: RefundStage;
beforeAll(async () => {
	stage = await setRefundStage();
});
afterAll(() => stage.stop());

const paying = () => pay(stage.shop, stage.credentials['Shop: refunds only']);
const codes = (items) => items.map(({ refusal }) => refusal.code);

function registry(tool = {}) {
	const refund = { input: { type: 'object' }, approval: 'never', once: { key: 'args.orderId' } };
	return JSON.stringify({ tools: { issue_refund: { ...refund, ...tool } } });
}

function refundFlow(options: { validate?: object; policy?: object; execute?: object }, tool = {}) {
	const validating = validate({
		registry: registry(tool),
		callerDetails: { scopes: 'refund' },
		options: { inputField: 'body.call', ...options.validate },
	});
	return workflow('Options').chain(
		webhook(),
		[validating, 1],
		[policy({ facts: {}, options: { ...options.policy } }), 1],
		[execute({ facts: {}, options: { ...options.execute } }), 1],
		paying(),
		verify(),
	);
}

function newRefund() {
	const order = stage.shop.addOrder();
	return { order, body: { tenant: 'acme', user: randomUUID(), call: refundCall(order.id, 5) } };
}

test.concurrent.each([
	['policy', 'Policy'],
	['execute', 'Execute'],
])('Refresh Caller on %s takes a scope away, or leaves it', async (gate, name) => {
	const { order, body } = newRefund();
	const grantedNow = (scopes) =>
		runPinned(refundFlow({ [gate]: { refreshCaller: { scopes } } }, { scopes: ['refund'] }), {
			Webhook: { body },
		});
	for (const scopes of ['read', '']) {
		expect(codes((await grantedNow(scopes)).outputs(name)[0])).toEqual(['scope_missing']);
	}
	expect(order.refunded).toBe(0);
	await grantedNow('read, refund');
	expect(order.refunded).toBe(5);
});

test.concurrent("a test run that counts as production spends production's key", async () => {
	const { order, body } = newRefund();
	const flow = refundFlow({ validate: { testRuns: 'live', policyName: order.id } });
	await runPinned(flow, { Webhook: { body } });
	const published = await n8n.publish(flow);
	await n8n.call(published, body);
	const [execution] = await n8n.awaitExecutions(published);
	expect(execution.outputs('Execute')[2]).toMatchObject([{ duplicate: true }]);
	expect(order.refunded).toBe(5);
});

test.concurrent(
	"the environment is the credential's, else the node's, else production",
	async () => {
		const text = { registrySource: 'text', registry: registry({ environments: ['staging'] }) };
		const passes = async (options, inCredential?: string) => {
			const data = { ...text, store: 'embedded', environment: inCredential };
			const credentials = inCredential ? [await n8n.createCredential('toolGuardApi', data)] : [];
			const registrySource = inCredential ? 'credential' : 'text';
			const validating = formValidate({ ...text, registrySource, options }, { credentials });
			const [refused, valid] = (await runOn([refundCall('A', 1)], validating)).outputs('Validate');
			return valid.length === 1 || codes(refused)[0];
		};
		expect([
			await passes({}),
			await passes({ environment: ' Staging ' }),
			await passes({ environment: 'staging' }, 'production'),
			await passes({}, 'staging'),
		]).toEqual(['wrong_environment', true, 'wrong_environment', true]);
	},
);

test.concurrent("an item's own `error` field does not make n8n run a gate again", async () => {
	const callerDetails = { traceId: randomUUID() };
	const validating = formValidate({ callerDetails }, { retryOnFail: true, waitBetweenTries: 0 });
	const item = { tool: 'pay', arguments: { amount: 5 }, error: 'from before', kept: true };
	const [, [valid]] = (await runOn([item], validating)).outputs('Validate');
	expect([valid.error, valid.kept]).toEqual([undefined, true]);
	expect(await stage.timeline(callerDetails.traceId)).toHaveLength(1);
});

test.concurrent("State After Workflow holds a sub-workflow to the tool's effect", async () => {
	const { shop, credentials } = stage;
	const order = () => lookUp('Order', shop, credentials['Shop: read only']);
	async function child(...steps: INode[]) {
		const start = calledBy();
		const { id } = await n8n.publish(workflow('Child').chain(start, ...steps));
		return { __rl: true, mode: 'id', value: id };
	}
	const named = node('Name', 'set', 3.4, { mode: 'raw', jsonOutput: '={{ { order: $json } }}' });
	const [effectFlow, stateWorkflow] = await Promise.all([child(paying()), child(order(), named)]);
	const effect = {
		changes: { 'order.refunded': 'before.order.refunded + args.amount' },
		ignore: 'order.updatedAt',
	};
	async function outcome(fault?, state = stateWorkflow) {
		const refund = newRefund();
		if (fault) shop.faults.next(refund.order.id, fault);
		const options = { stateWorkflow: state };
		const flow = workflow('State After').chain(
			webhook(),
			[validate({ registry: registry({ effect }) }), 1],
			order(),
			[policy(), 1],
			execute({ mode: 'subWorkflow', workflow: effectFlow, facts: {}, options }),
		);
		const run = await runPinned(flow, { Webhook: { body: refund.body } });
		const [, [failed], [confirmed]] = run.outputs('Execute') as Array<Array<{ refusal?; checks? }>>;
		return [failed?.refusal.code ?? confirmed.checks.effect, refund.order.refunded];
	}
	expect(await outcome()).toEqual(['passed', 5]);
	expect(await outcome('lie')).toEqual(['effect_mismatch', 0]);
	const missing = { ...stateWorkflow, value: 'missing' };
	expect(await outcome(undefined, missing)).toEqual(['effect_inconclusive', 5]);
});
