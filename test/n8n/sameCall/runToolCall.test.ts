import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { node, webhook, workflow } from '../../../harness/n8n/workflow';
import { sharedN8n } from '../../support/sharedN8n';
import { json, startService, type Service } from '../anyService';
import { codes } from '../guardedAgent';
import { postTool, whats } from './tools';

const n8n = sharedN8n();
let service: Service;
beforeAll(async () => void (service = await startService()));
afterAll(() => service.stop());

/** Each of the body's `rows` is an item for Run Tool Call. */
async function publish(tool: INode, parameters = {}, before: INode[] = []) {
	const run = node('Run', 'guard.runToolCall', 1, parameters);
	const rows = node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
	const flow = workflow('The same call')
		.chain(webhook({ responseMode: 'onReceived' }), rows, ...before, run)
		.attach(tool, 'ai_tool', run);
	const saved = await n8n.publish(flow);
	let count = 0;
	async function send(items: object[], headers = {}) {
		await n8n.call(saved, { rows: items }, { headers });
		const execution = (await n8n.awaitExecutions(saved, ++count)).at(-1)!;
		const [notDone, done] = execution.outputs('Run');
		return { notDone, done, words: codes([...done, ...notDone]) };
	}
	return { saved, send };
}
const row = (what: unknown, more = {}, tool = 'act') => ({ tool, arguments: { what }, ...more });

test.concurrent('equal lines all run, and their redelivery repeats none', async () => {
	const stock = service.endpoint();
	const { send } = await publish(postTool('act', stock.url));
	const line = { name: 'act', arguments: { what: '10' } };
	const mails = [row('10'), row('10'), { tool_calls: [line, line] }];
	expect((await send(mails)).words).toEqual(Array(4).fill('ran'));
	expect((await send(mails)).words).toEqual(Array(4).fill('duplicate'));
	expect(stock.received).toHaveLength(4);
});

test.concurrent('what a tool reads of its item and its file tells calls apart', async () => {
	const close = service.endpoint();
	const file = node('File', 'code', 2, {
		jsCode: `return $input.all().map(({ json }, item) => ({ json, pairedItem: { item },
			binary: { data: { data: Buffer.from(json.text).toString('base64'), mimeType: 'text/plain' } } }));`,
	});
	const { send } = await publish(
		postTool('act', close.url, 'ticket: $json.ticket, type: $binary.data.mimeType'),
		{ callerDetails: { user: 'ann' } },
		[file],
	);
	const closing = (ticket: string, text = 'a') => row('close', { ticket, text });
	await send(['1', '2', '3'].map((ticket) => closing(ticket)));
	const { words } = await send([closing('4'), closing('1', 'b'), closing('1')]);
	expect(words).toEqual(['ran', 'ran', 'repeated_call']);
	expect(close.received.map(({ body }) => body.ticket)).toEqual(['1', '2', '3', '4', '1']);
});

test.concurrent(
	'a second person who asks for the same room is told that it was not done',
	async () => {
		const book = service.endpoint(json(200, { booking: 'for Ann' }));
		const { send } = await publish(postTool('act', book.url));
		await send([row('room', { guest: 'Ann' })]);
		const { done, notDone } = await send([row('room', { guest: 'Bob' })]);
		expect([done, codes(notDone), book.received.length]).toEqual([[], ['repeated_call'], 1]);
		expect(JSON.stringify(notDone)).not.toContain('Ann');
	},
);

test.concurrent('one 502 among 20 calls holds up no other, nor the next execution', async () => {
	const tasks = service.endpoint((response, request, count) =>
		json(request.body.what === 'note c' ? 502 : 200)(response, request, count),
	);
	const { send } = await publish(postTool('act', tasks.url));
	const { done, notDone } = await send([...'abcdefghijklmnopqrst'].map((n) => row(`note ${n}`)));
	expect([done.length, codes(notDone)]).toEqual([19, ['outcome_unknown']]);
	expect([(await send([row('next')])).words, tasks.received.length]).toEqual([['ran'], 21]);
});

test.concurrent(
	'a key with other arguments is a conflict, and a redelivery gets the first',
	async () => {
		const set = service.endpoint();
		const input = { type: 'object', properties: { what: { type: 'string' } } };
		const registry = JSON.stringify({
			tools: { act: { class: 4, input, once: { key: '"one"' } } },
		});
		const { send } = await publish(postTool('act', set.url), { registrySource: 'text', registry });
		const as = (id: string) => ({ 'idempotency-key': id });
		await send([row('approved')], as('1'));
		expect((await send([row('not approved')], as('2'))).words).toEqual(['key_conflict']);
		expect((await send([row('Approved.')], as('1'))).done).toMatchObject([
			{ duplicate: true, toolCall: { args: { what: 'approved' } } },
		]);
		expect(whats(set)).toEqual(['approved']);
	},
);

test.concurrent(
	'production does not repeat what a test in the editor did for a request',
	async () => {
		const book = service.endpoint();
		const request = randomUUID();
		const { saved } = await publish(postTool('act', book.url), { callerDetails: { request } });
		const inEditor = structuredClone(saved);
		const item = { mode: 'raw', jsonOutput: JSON.stringify({ body: { rows: [row('invoice')] } }) };
		inEditor.nodes.push(node('Test', 'manualTrigger', 1), node('Mail', 'set', 3.4, item));
		for (const [from, to] of [
			['Test', 'Mail'],
			['Mail', 'Rows'],
		])
			inEditor.connections[from] = { main: [[{ node: to, type: 'main', index: 0 }]] };
		await n8n.run(await n8n.republish(inEditor), 'Test');
		await n8n.call(saved, { rows: [row('the invoice')] });
		const [, production] = await n8n.awaitExecutions(saved, 2);
		expect([codes(production.outputs('Run')[1]), whats(book)]).toEqual([
			['duplicate'],
			['invoice'],
		]);
	},
);

test.concurrent(
	'a renamed node keeps its calls, and a new node in its place has none',
	async () => {
		const shop = service.endpoint();
		const { saved, send } = await publish(postTool('charge', shop.url));
		const as = { 'idempotency-key': randomUUID() };
		const replace = (name: string, changes = {}) => {
			const tool = saved.nodes.at(-1)!;
			saved.connections[name] = saved.connections[tool.name];
			delete saved.connections[tool.name];
			Object.assign(tool, { name, ...changes });
			return n8n.republish(saved);
		};
		await send([row('order', {}, 'charge')], as);
		await replace('bill');
		expect((await send([row('order', {}, 'bill')], as)).words).toEqual(['duplicate']);
		await replace('refund', { id: randomUUID() });
		expect((await send([row('order', {}, 'refund')], as)).words).toEqual(['ran']);
		expect(shop.received).toHaveLength(2);
	},
);
