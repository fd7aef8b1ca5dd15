import { AsyncResource } from 'node:async_hooks';
import { channel } from 'node:diagnostics_channel';
import { createServer, get } from 'node:http';
import { text } from 'node:stream/consumers';
import { LoggerProxy } from 'n8n-workflow';
import { listen } from '../../harness/standIns/listen';
import { watchRequests, withoutRetry } from '../../nodes/internals';

// What this package hooks into for the whole process must leave other workflows alone.

const warn = jest.fn();
let server;
beforeAll(async () => {
	LoggerProxy.init({ warn } as never);
	server = await listen(createServer((request, response) => response.end(request.url)));
});
afterAll(() => server.stop());

const send = (path: string) =>
	new Promise((resolve) =>
		get({ host: '127.0.0.1', port: server.port, path }, (reply) => resolve(text(reply))),
	);
const newWatch = () => ({ exchanges: [] as Array<{ path: string }>, keepsBodies: true });
const pathsOf = ({ exchanges }) => exchanges.map(({ path }) => path);
const created = channel('http.client.request.created');

test('a request beside a call, or from a timer that the call left behind, is not recorded', async () => {
	const [first, second] = [newWatch(), newWatch()];
	const beside = AsyncResource.bind(() => send('/beside'));
	const leftBehind = await watchRequests(first, async () => {
		expect(await Promise.all([send('/own'), beside()])).toEqual(['/own', '/beside']);
		return AsyncResource.bind(() => send('/later'));
	});
	await watchRequests(second, leftBehind);
	expect([first, second].map(pathsOf)).toEqual([['/own'], []]);
	expect(created.hasSubscribers).toBe(false);
});

test('a message in another form throws nothing, counts as a request, and is logged once', async () => {
	const watch = newWatch();
	await watchRequests(watch, async () => {
		for (const one of [created, channel('http.client.response.finish')]) one.publish(null);
		await new Promise(setImmediate);
	});
	expect(watch.exchanges).toHaveLength(1);
	expect(warn.mock.calls.filter(([line]) => line.includes('sends requests'))).toHaveLength(1);
});

class Hooks {
	handlers = { nodeExecuteAfter: [], workflowExecuteAfter: [] as Array<() => unknown> };
	mode = 'integrated';
	async runHook(name: string) {
		for (const handler of this.handlers[name]) await handler();
	}
}

test("a failed call's error workflow is neither recorded nor changed", async () => {
	async function fail(then?: () => unknown) {
		const [hooks, next] = [new Hooks(), { node: {} }];
		if (then) hooks.handlers.workflowExecuteAfter.push(then);
		const run = { data: { executionData: { nodeExecutionStack: [next] } } };
		await hooks.runHook('workflowExecuteAfter', [run]);
		return 'metadata' in next ? 'no retry' : 'as it was';
	}
	const [watch, context] = [newWatch(), { additionalData: { hooks: new Hooks() } }];
	let errorWorkflow;
	const onError = async () => void ([errorWorkflow] = [await fail(), await send('/alert')]);
	const call = await watchRequests(watch, () => withoutRetry(context, () => fail(onError)));
	expect([call, errorWorkflow, await fail()]).toEqual(['no retry', 'as it was', 'as it was']);
	expect(watch.exchanges).toEqual([]);

	const inAnotherForm = () => new Hooks().runHook('workflowExecuteAfter', [{}]);
	await expect(withoutRetry(context, inAnotherForm)).resolves.toBeUndefined();
});

test('hooks that are a plain object do not get every object a new method', () => {
	const hooks = { ...new Hooks(), runHook() {} };
	expect(withoutRetry({ additionalData: { hooks } }, () => 'ran')).toBe('ran');
	expect('runHook' in {}).toBe(false);
});
