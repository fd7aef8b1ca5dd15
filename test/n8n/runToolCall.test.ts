import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { setStage, type Stage } from '../../harness/stage';
import { waitFor } from '../../harness/waitFor';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Service } from './anyService';
import { mailApprover } from './gates';

const n8n = sharedN8n();
let stage: Stage, service: Service;
beforeAll(async () => void ([stage, service] = await Promise.all([setStage(n8n), startService()])));
afterAll(() => Promise.all([stage.stop(), service.stop()]));

const post = (name: string, url: string, jsonBody: string) =>
	node(name, 'httpRequestTool', 4.3, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: `={{ ${jsonBody} }}`,
	});
const AMOUNT = "amount: $fromAI('amount', '', 'number')";

/** Each of the body's `rows` is an item. `attached` is by input: Tools, Lookups, Notify. */
function rowsThrough(parameters: object, ...attached: INode[][]) {
	const run = node('Run', 'guard.runToolCall', 1, parameters as never);
	const source = { mode: 'raw', jsonOutput: "={{ { row: $('Rows').item.json.row } }}" };
	const flow = workflow('Run Tool Call')
		.chain(
			webhook({ responseMode: 'onReceived' }),
			node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' }),
			[run, 1],
			node('Done', 'set', 3.4, source),
		)
		.chain(run, node('Not Done', 'set', 3.4, source));
	attached.forEach((nodes, input) =>
		nodes.forEach((one) => flow.attach(one, 'ai_tool', run, input)),
	);
	return flow;
}
const call = (row: string, tool: string, args: object) => ({ row, tool, arguments: args });

test('a batch goes to several tools, each call with its own item, while one waits for a person', async () => {
	const [pay, book] = [service.endpoint(), service.endpoint()];
	const vendor = service.endpoint((response, request, count) =>
		json(200, { blocked: request.path === 'f' })(response, request, count),
	);
	const manager = `${randomUUID()}@example.com`;
	const mail = mailApprover(stage.credentials.Mail);
	mail.parameters.toEmail = '={{ $json.manager }}';
	const rule = [
		{ field: 'amount', value: '500', action: 'ask' },
		{ field: 'facts.vendor.blocked', comparison: 'equals', value: 'true' },
	];
	const flow = await n8n.publish(
		rowsThrough(
			{
				forTools: 'Pay Invoice',
				rules: { rule },
				callerDetails: { request: '={{ $json.row }}' },
			},
			[
				post('Pay Invoice', pay.url, `{ ${AMOUNT}, row: $json.row }`),
				post('Book', book.url, "{ room: $fromAI('room'), row: $('Rows').item.json.row }"),
			],
			[node('Vendor', 'httpRequestTool', 4.3, { url: `=${vendor.url}/{{ $json.row }}` })],
			[mail],
		),
	);
	const rows = [
		call('a', 'Pay_Invoice', { amount: 10 }),
		{ ...call('b', 'Pay_Invoice', { amount: 600 }), manager },
		call('c', 'Book', { room: 'Hall' }),
		call('d', 'Pay_Invoice', { amount: 'all' }),
		call('e', 'Pay Invoice', { amount: 20 }),
		call('f', 'Pay_Invoice', { amount: 30 }),
	];
	await n8n.call(flow, { rows });
	const [{ id }] = await waitFor('an execution', async () => {
		const all = await n8n.executions(flow);
		return all.length > 0 && all;
	});
	const waiting = await n8n.awaitExecution(id);
	expect([waiting.status, waiting.error]).toEqual(['waiting', undefined]);
	expect(waiting.outputs('Done')[0]).toEqual([{ row: 'a' }, { row: 'c' }, { row: 'e' }]);
	expect(waiting.outputs('Not Done')[0]).toEqual([{ row: 'd' }, { row: 'f' }]);
	expect(JSON.stringify(waiting.data.resultData.runData.Run[0].hints)).toContain(
		'Pay_Invoice was refused by the rule \\"facts.vendor.blocked is true',
	);
	expect(book.received.map(({ body }) => body)).toEqual([{ room: 'Hall', row: 'c' }]);
	expect(vendor.received.map(({ path }) => path)).not.toContain('c');

	const sent = await stage.mail.awaitMail(({ to }) => to.includes(manager));
	await decide(linkIn(sent), ['approve'], { name: 'Manager' });
	const ended = await n8n.awaitExecution(id, ['success', 'error']);
	expect(ended.outputs('Done')[0].map(({ row }) => row)).toEqual(['a', 'c', 'e', 'b']);
	const traces = ended
		.outputs('Run')
		.flatMap((items) => items.map((item) => item.toolCall!['traceId']));
	expect(new Set(traces).size).toBe(6);

	await n8n.call(flow, { rows: rows.slice(0, 2) });
	const again = (await n8n.awaitExecutions(flow, 2))[1];
	expect(again.outputs('Run')[1]).toMatchObject([{ duplicate: true }, { duplicate: true }]);
	expect(pay.received.map(({ body }) => body)).toEqual([
		{ amount: 10, row: 'a' },
		{ amount: 20, row: 'e' },
		{ amount: 600, row: 'b' },
	]);
});

test('the older HTTP tool sends nothing for input that it cannot use, and the call may be corrected', async () => {
	const { url, received } = service.endpoint();
	const older = node('Note', 'ai.toolHttpRequest', 1.1, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: '{"text": "{text}"}',
	});
	const flow = await n8n.publish(rowsThrough({}, [older]));
	await n8n.call(flow, {
		rows: [call('a', 'Note', { text: 'a"} ] {"' }), call('b', 'Note', { text: 'hi' })],
	});
	const [execution] = await n8n.awaitExecutions(flow);
	expect(execution.outputs('Run')).toMatchObject([
		[{ refusal: { code: 'tool_refused', mayRevise: true } }],
		[{ row: 'b' }],
	]);
	expect(received.map(({ body }) => body)).toEqual([{ text: 'hi' }]);
});
