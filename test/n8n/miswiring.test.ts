import type { INode } from 'n8n-workflow';
import { calledBy, node, webhook, workflow } from '../../harness/n8n/workflow';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { startN8n } from '../../harness/n8n/startN8n';
import { waitFor } from '../../harness/waitFor';
import { sharedN8n } from '../support/sharedN8n';
import { buttonTool } from './buttonTool';
import { dropsTheLine, inTurn, json, startService, type Reply, type Service } from './anyService';
import { formValidate } from './forms';

const n8n = sharedN8n();
let service: Service;
beforeAll(async () => void (service = await startService()));
afterAll(() => service.stop());

const post = (url: string, options = {}) =>
	node('Pay', 'httpRequest', 4.3, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: '={{ $json.toolCall.args ?? {} }}',
		options,
	});
const entry = (settings = {}) => formValidate({ options: { inputField: 'body.calls' } }, settings);
const calls = (...amounts: number[]) => ({
	calls: amounts.map((amount) => ({ tool: 'pay', arguments: { amount } })),
});
const policy = (parameters = {}) => node('Policy', 'guard.policyCheck', 1, parameters);
const verify = () => node('Verify', 'guard.verifyResult', 1);
const gates = (execute: INode, ...after: INode[]) =>
	workflow('Gates').chain(webhook(), [entry(), 1], [policy(), 1], [execute, 1], ...after);
const execute = (parameters = {}) => node('Execute', 'guard.idempotentExecute', 1, parameters);
const amounts = ({ received }) => received.map(({ body }) => body.amount).sort();

async function failure(flow: SavedWorkflow, body: object) {
	await n8n.call(flow, body);
	const [execution] = await n8n.awaitExecutions(flow);
	expect(execution.status).toBe('error');
	return execution;
}

/** As the editor does, on the data of `loaded` if that is given. */
async function step(flow: SavedWorkflow, mode: string, loaded?: object) {
	const { executionId } = await n8n.rest<{ executionId: string }>(
		'POST',
		`/workflows/${flow.id}/run`,
		{
			destinationNode: { nodeName: 'Pay', mode },
			...(loaded
				? { runData: loaded, dirtyNodeNames: [] }
				: { triggerToStartFrom: { name: 'Start' } }),
		},
	);
	return await n8n.awaitExecution(executionId);
}

test.concurrent(
	'an action on Refused stops the gate, even one that is set to continue',
	async () => {
		const pay = service.endpoint();
		const gate = entry({ onError: 'continueRegularOutput' });
		const flow = await n8n.publish(workflow('On the wire').chain(webhook(), gate, post(pay.url)));
		const { error } = await failure(flow, calls(5, -5));
		expect([error, pay.received]).toEqual([
			expect.stringContaining('"Pay" is wired to Refused of "Validate"'),
			[],
		]);
	},
);

test.concurrent('a call that needs approval fails the run if nobody would be asked', async () => {
	const pay = service.endpoint();
	const asking = policy({ rules: { rule: [{ field: 'amount', value: '50', action: 'ask' }] } });
	const flow = await n8n.publish(
		workflow('Unasked').chain(
			webhook(),
			[entry(), 1],
			[asking, 1],
			[execute(), 1],
			post(pay.url),
			verify(),
		),
	);
	expect((await failure(flow, calls(60))).error).toContain(
		'nothing is connected to Needs Approval',
	);
	// The Webhook answers with the last node, whose first output is empty.
	expect(await n8n.call(flow, calls(5))).toMatchObject({
		status: 200,
		body: { result: { id: 1 } },
	});
	expect(amounts(pay)).toEqual([5]);
});

test.concurrent('Retry sends only the call that was turned down, and only once', async () => {
	let turnsDown = true;
	const reply: Reply = (response, request, count) =>
		json(turnsDown && request.body.amount === 3 ? 422 : 200)(response, request, count);
	const pay = service.endpoint(reply);
	const flow = await n8n.publish(gates(execute(), post(pay.url), verify()));
	const failed = await failure(flow, calls(1, 2, 3, 4, 5));
	expect(failed.outputs('Verify').map(({ length }) => length)).toEqual([1, 4]);

	await n8n.rest('PATCH', `/workflows/${flow.id}`, { pinData: {} });
	await step(flow, 'inclusive', failed.data.resultData.runData);
	expect(amounts(pay)).toEqual([1, 2, 3, 4, 5]);
	turnsDown = false;
	expect((await n8n.retry(failed.id)).status).toBe('success');
	expect((await n8n.retry(failed.id)).error).toContain('has been retried already');
	expect(amounts(pay)).toEqual([1, 2, 3, 3, 4, 5]);
});

test.concurrent.each([
	['with Verify Result', true, dropsTheLine],
	['without it', false, dropsTheLine],
	['when the execution times out', true, () => undefined],
])('Retry does not repeat a call whose outcome is unknown: %s', async (how, verified, reply) => {
	const pay = service.endpoint(inTurn(reply, json(200)));
	const built = gates(execute(), post(pay.url, { timeout: 6000 }), ...(verified ? [verify()] : []));
	if (how.includes('times out')) built.settings.executionTimeout = 3;
	const flow = await n8n.publish(built);
	await n8n.call(flow, calls(5));
	const [failed] = await n8n.awaitExecutions(flow, 1, ['error', 'canceled']);
	await n8n.retry(failed.id).catch(({ message }) => expect(message).toMatch(/retried|retry/));
	expect(amounts(pay)).toEqual([5]);
});

test.concurrent("Retry of the action's sub-workflow does not repeat it", async () => {
	const pay = service.endpoint(inTurn(dropsTheLine, json(200)));
	const child = await n8n.publish(workflow('Child').chain(calledBy(), post(pay.url)));
	const picked = { __rl: true, mode: 'id', value: child.id };
	await n8n.call(
		await n8n.publish(gates(execute({ mode: 'subWorkflow', workflow: picked }))),
		calls(5),
	);
	const [failed] = await n8n.awaitExecutions(child);
	expect((await n8n.retry(failed.id)).error).toContain('was a guarded call');
	expect(amounts(pay)).toEqual([5]);
});

test.concurrent('Execute Previous Nodes on the action does not use the call up', async () => {
	const pay = service.endpoint();
	const body = node('Body', 'set', 3.4, {
		mode: 'raw',
		jsonOutput: JSON.stringify({ body: calls(5) }),
	});
	const flow = await n8n.publish(
		workflow('Steps')
			.chain(
				node('Start', 'manualTrigger', 1),
				body,
				[entry(), 1],
				[policy(), 1],
				[execute(), 1],
				post(pay.url),
				verify(),
			)
			.chain(webhook(), body),
	);
	expect((await step(flow, 'exclusive')).outputs('Execute')[1]).toHaveLength(1);
	expect((await n8n.run(flow, 'Start')).outputs('Verify')[1]).toHaveLength(1);
	expect(amounts(pay)).toEqual([5]);
});

test.concurrent('a second Execute Step on the action does not send it again', async () => {
	const pay = service.endpoint();
	const body = node('Body', 'set', 3.4, {
		mode: 'raw',
		jsonOutput: JSON.stringify({ body: calls(5) }),
	});
	const gate = execute({ options: { waitSeconds: 0 } });
	const flow = await n8n.createWorkflow(
		workflow('Twice').chain(
			node('Start', 'manualTrigger', 1),
			body,
			[entry(), 1],
			[policy(), 1],
			[gate, 1],
			post(pay.url),
		),
	);
	await n8n.rest('PATCH', `/workflows/${flow.id}`, { pinData: {} });
	let run = await step(flow, 'exclusive');
	expect(pay.received).toEqual([]);
	for (let i = 0; i < 2; i++) {
		run = await step(flow, 'inclusive', run.data.resultData.runData);
		expect(amounts(pay)).toEqual([5]);
	}
	expect(run.error).toContain('is not sent twice');
});

test.concurrent(
	'an action that reads what the gate has removed fails before it is sent',
	async () => {
		const pay = service.endpoint();
		const action = post(pay.url);
		action.parameters.jsonBody = '={{ { amount: $json.output.arguments.amount } }}';
		const answer = node('Model', 'set', 3.4, {
			mode: 'raw',
			jsonOutput: JSON.stringify({ output: calls(5).calls[0] }),
		});
		const flow = await n8n.publish(
			workflow('Gone').chain(
				webhook(),
				answer,
				[formValidate(), 1],
				[policy(), 1],
				[execute(), 1],
				action,
				verify(),
			),
		);
		const { message, description } = (await failure(flow, {})).data.resultData.error!;
		expect([message, description, pay.received]).toEqual([
			expect.stringContaining('reads $json.output'),
			expect.stringContaining('$json.toolCall.args.amount'),
			[],
		]);
	},
);

describe('an action that is wired past the gates sends nothing', () => {
	const raw = (url: string) => ({ ...post(url), name: 'Pay copy' });
	const WIRINGS = {
		'the old wire, which n8n takes first': (url: string) => {
			const [start, action] = [webhook(), post(url)];
			const flow = workflow('Around')
				.chain(start, [entry(), 1], [policy(), 1], [execute(), 1], action, verify())
				.chain(start, action);
			action.position = [900, -900];
			action.onError = 'continueRegularOutput';
			return [flow, '"Pay" also gets items from "Webhook", around the gates'];
		},
		'after Verify Result': (url: string) => [
			gates(execute(), [verify(), 1] as never, post(url)),
			'"Pay" comes after Verify Result',
		],
		'a copy on Confirmed': (url: string) => [
			gates(execute(), post(url), [verify(), 1] as never, raw(url)),
			'"Pay copy" sends to the same place as "Pay"',
		],
		'a copy on Done': (url: string) => {
			const run = node('Run', 'guard.runToolCall', 1);
			const flow = workflow('Copy')
				.chain(webhook(), [run, 1], raw(url))
				.attach(buttonTool('pay', url, 'amount'), 'ai_tool', run);
			return [flow, '"Pay copy" sends to the same place as "pay"'];
		},
	};
	test.concurrent.each(Object.keys(WIRINGS))('%s', async (name) => {
		const pay = service.endpoint();
		const [flow, message] = WIRINGS[name](pay.url);
		const { error } = await failure(await n8n.publish(flow), calls(5));
		expect([error, pay.received]).toEqual([expect.stringContaining(message), []]);
	});
});

test('Retry after a crash in the action does not repeat it, though progress was saved', async () => {
	const pay = service.endpoint(inTurn(() => undefined, json(200)));
	const own = await startN8n();
	try {
		const gate = execute({ options: { waitSeconds: 0 } });
		const built = gates(gate, post(pay.url), verify());
		built.settings.saveExecutionProgress = true;
		const flow = await own.publish(built);
		void own.call(flow, calls(5)).catch(() => undefined);
		await waitFor('the action to be saved as next', async () => {
			const [running] = pay.received.length > 0 ? await own.executions(flow) : [];
			return running && (await own.execution(running.id)).data.resultData.runData.Execute;
		});
		await own.kill();
		await own.restart();
		const [crashed] = await own.awaitExecutions(flow, 1, ['crashed', 'error']);
		const retried = await own.retry(crashed.id);
		expect(retried.data.resultData.runData.Execute).toHaveLength(2);
		expect(amounts(pay)).toEqual([5]);
	} finally {
		await own.stop();
	}
});
