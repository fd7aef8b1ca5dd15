import { setTimeout as sleep } from 'node:timers/promises';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Reply, type Service } from './anyService';
import { call, codes, guardedFlow, publishGuarded, script } from './guardedAgent';
import { postTool, whats } from './sameCall/tools';

const n8n = sharedN8n();
let stage: Stage, service: Service;
beforeAll(async () => void ([stage, service] = await Promise.all([setStage(n8n), startService()])));
afterAll(() => Promise.all([stage.stop(), service.stop()]));

/** Answers only once `size` requests are open together, last first. With fewer, the test never ends. */
function together(size: number, reply: Reply = echo) {
	const open: Array<() => void> = [];
	const endpoint = service.endpoint(async (...request) => {
		const count = open.push(() => reply(...request));
		endpoint.most = Math.max(endpoint.most, count);
		if (count !== size) return;
		await sleep(50);
		for (const answer of open.splice(0).reverse()) answer();
	}) as ReturnType<Service['endpoint']> & { most: number };
	return Object.assign(endpoint, { most: 0 });
}
const echo: Reply = (response, request, count) =>
	json(request.body.what === 'c' ? 422 : 200, request.body)(response, request, count);

async function batch(tool, parameters: object, rows: object[]) {
	const run = node('Run', 'guard.runToolCall', 1, parameters as never);
	const split = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
	const flow = workflow('Side by side').chain(webhook({ responseMode: 'onReceived' }), split, run);
	const saved = await n8n.publish(flow.attach(tool, 'ai_tool', run));
	await n8n.call(saved, { rows });
	return (await n8n.awaitExecutions(saved))[0].items('Run');
}
const row = (what: string) => ({ tool: 'act', arguments: { what }, row: what.toUpperCase() });

test.concurrent.each([
	['its own arguments', ''],
	['its own call', 'own: $json.toolCall.args.what'],
])("Agent 2's parallel calls are under way together, each with %s", async (_, more) => {
	const act = together(8);
	const { send } = await publishGuarded(stage, 'Agent 2', {
		tools: [postTool('act', act.url, more)],
	});
	const answers = await send([[...'abcdefgh'].map((what) => call('act', { what }))]);
	expect(codes(answers)).toEqual(['ran', 'ran', 'tool_refused', ...Array(5).fill('ran')]);
	expect(answers.flatMap(({ result }) => result ?? [])).toEqual(
		[...'abdefgh'].map((what) => (more ? { what, own: what } : { what })),
	);
});

test.concurrent('items run up to the bound, and leave paired and in order', async () => {
	const act = together(4);
	const tool = postTool('act', act.url, 'row: $json.row');
	const letters = [...'abcdefghijkl'];
	const [notDone, done] = await batch(tool, { options: { callsAtOnce: 4 } }, letters.map(row));
	expect([act.most, notDone.map(({ pairedItem }) => pairedItem)]).toEqual([4, [{ item: 2 }]]);
	expect(done.map(({ json, pairedItem }) => [pairedItem, json.result])).toEqual(
		letters.flatMap((what, item) =>
			what === 'c' ? [] : [[{ item }, { what, row: row(what).row }]],
		),
	);
});

test.concurrent('a limit is never overspent by calls that run side by side', async () => {
	const act = together(5, json(200));
	const limits = { limit: [{ measure: 'count', max: '5', per: 'user', window: '1d' }] };
	const rows = [...'abcdefghijkl'].map(row);
	const [notDone] = await batch(postTool('act', act.url), { limits }, rows);
	expect([act.received.length, codes(notDone.map(({ json }) => json))]).toEqual([
		5,
		Array(7).fill('limit_exceeded'),
	]);
});

test.concurrent.each([
	[
		'of one item',
		{},
		[{ tool_calls: [...'abd'].map((what) => ({ name: 'act', arguments: { what } })) }],
	],
	[
		'of a node that batches',
		{ batching: { batch: { batchSize: 1, batchInterval: 0 } } },
		[...'abd'].map(row),
	],
])('the calls %s keep their order', async (_, options, rows) => {
	const act = together(1);
	const tool = postTool('act', act.url);
	tool.parameters.options = options;
	await batch(tool, {}, rows);
	expect([act.most, whats(act)]).toEqual([1, [...'abd']]);
});

test.concurrent(
	'of several chats that book one slot, one gets it, and other slots do not wait',
	async () => {
		const booked: string[] = [];
		// The second slot's booking is answered only while the first is under way, and the other way round.
		const book = together(2, (response, request, count) => {
			booked.push(request.body.what);
			json(200)(response, request, count);
		});
		const slots = service.endpoint((response, request, count) =>
			json(200, { free: !booked.includes(request.path) })(response, request, count),
		);
		const rule = [{ field: 'facts.slot.free', comparison: 'equals', value: 'false' }];
		const flow = await n8n.publish(
			guardedFlow(stage, 'Agent 3', {
				guard: { rules: { rule } },
				tools: [postTool('book', book.url)],
				lookups: [
					node('slot', 'httpRequestTool', 4.3, { url: `=${slots.url}/{{ $fromAI('what') }}` }),
				],
			}),
		);
		const chats = ['ten', 'ten', 'ten', 'noon'].map((what) =>
			script(stage, 'Agent 3', [[call('book', { what })]]),
		);
		for (const { prompt } of chats) await n8n.call(flow, { prompt });
		await n8n.awaitExecutions(flow, chats.length);
		expect([booked.sort(), codes(chats.flatMap(({ answers }) => answers)).sort()]).toEqual([
			['noon', 'ten'],
			['ran', 'ran', 'rule_denied', 'rule_denied'],
		]);
	},
);
