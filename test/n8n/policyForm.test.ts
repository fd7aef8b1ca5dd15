import { randomUUID } from 'node:crypto';
import { calledBy, node, webhook, workflow } from '../../harness/n8n/workflow';
import { sharedN8n } from '../support/sharedN8n';
import { formValidate, runOn, toolNames } from './forms';

const n8n = sharedN8n();

const pay = (amount, more = {}) => ({ tool: 'pay', arguments: { amount }, ...more });
const ping = { tool: 'ping', arguments: {} };
const policy = (parameters, name = 'Policy') => node(name, 'guard.policyCheck', 1, parameters);
const execute = () => node('Execute', 'guard.idempotentExecute', 1);
const rules = (...rule) => ({ rules: { rule } });

/** For each output: a refusal's code, or else the amount or the tool. */
const summary = (outputs) =>
	outputs.map((items) =>
		items.map(({ refusal, toolCall }) => refusal?.code ?? toolCall.args.amount ?? toolCall.tool),
	);

test.concurrent('the form denies, asks and allows, for the tools that it names', async () => {
	const form = policy({
		forTools: ['pay'],
		facts: { values: [{ name: 'order', value: '={{ $json.order }}' }] },
		...rules(
			{ field: 'amount', value: 'facts.order.total' },
			{ field: 'amount', value: '100', action: 'ask' },
		),
		requiredScopes: 'pay:write',
		tenantMatches: 'facts.order.tenant',
	});
	const tenant = randomUUID();
	const paying = (amount, more = {}) =>
		pay(amount, { order: { total: 500, tenant }, scopes: 'pay:*', ...more });
	const run = await runOn(
		[
			...[5, 200, 600].map((amount) => paying(amount)),
			paying(6, { scopes: 'other' }),
			paying(7, { order: { total: 500, tenant: 'other' } }),
			ping,
		],
		[formValidate({ tenant, callerDetails: { scopes: '={{ $json.scopes }}' } }), 1],
		[form, 2],
		node('Asked', 'noOp', 1),
	);
	expect(summary(run.outputs('Policy'))).toEqual([
		['rule_denied', 'scope_missing', 'resource_not_found'],
		[5, 'ping'],
		[200],
	]);
});

test.concurrent("a later Policy Check cannot undo an earlier one's rule", async () => {
	const asking = { field: 'amount', value: '100', action: 'ask' };
	const run = await runOn(
		[pay(200)],
		[formValidate(), 1],
		[policy(rules(asking), 'First'), 2],
		[policy({}, 'Empty'), 2],
		[policy(rules(asking, { field: 'amount', value: '900' })), 2],
		execute(),
	);
	expect(summary(run.outputs('Execute'))).toEqual([['approval_required'], [], []]);
});

test.concurrent(
	"a form's limit is spent on execution, and a test run spends none of production's",
	async () => {
		const limit = { measure: 'sum', field: 'amount', max: '10' };
		const child = await n8n.publish(
			workflow('Limited').chain(
				calledBy('Called'),
				[formValidate({ options: { inputField: 'body' } }), 1],
				[policy({ limits: { limit: [limit] } }), 1],
				execute(),
			),
		);
		const callChild = () =>
			node('Call', 'executeWorkflow', 1.3, {
				workflowId: { __rl: true, mode: 'id', value: child.id },
			});
		const parent = await n8n.publish(workflow('Parent').chain(webhook(), callChild()));

		await runOn([{ body: [pay(6), pay(5)] }], callChild());
		await n8n.call(parent, [pay(7), pay(4), pay(3)]);
		const runs = await n8n.awaitExecutions(child, 2);
		expect(runs.map((run) => summary(run.outputs('Execute')))).toEqual([
			[['limit_exceeded'], [6], []],
			[['limit_exceeded'], [7, 3], []],
		]);
	},
);

test.concurrent.each([
	[rules({ field: 'ammount', value: '5' }), /ammount.*"amount"/],
	[{ forTools: ['pya'], requiredScopes: 'a' }, /no tool "pya"/],
	[{ forTools: '={{ $json.tools }}', requiredScopes: 'a' }, /depend on data/],
	[rules({ field: 'amount', value: '={{ $json.limit }}' }), /n8n expression/],
])('%j stops the node, and says why', async (form, message) => {
	expect((await runOn([pay(5)], [formValidate(), 1], policy(form))).error).toMatch(message);
});

test.concurrent('tools may be typed where the drop-down cannot find them', async () => {
	const form = policy({ forTools: '=ping, ', requiredScopes: 'a' });
	expect(await toolNames(form)).toEqual(['']);
	const run = await runOn([pay(5), ping], [formValidate(), 1], form);
	expect(summary(run.outputs('Policy'))).toEqual([['scope_missing'], [5], []]);
});
