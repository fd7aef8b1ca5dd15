import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { asText } from '../../cli/lint/asText';
import { lintFile } from '../../cli/lint/lintFile';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { runCli } from './runCli';

const DATA = join(__dirname, '../../../shared/data/agent-workflows/workflows.jsonl.gz');

function assistant() {
	const agent = node('Agent', 'ai.agent', 3.1);
	const flow = workflow('Assistant').chain(webhook(), agent);
	for (const tool of [
		node('Inbox', 'gmailTool', 2.1, { operation: 'getAll' }),
		node(
			'Mail',
			'gmailTool',
			2.1,
			{},
			{ credentials: [{ id: '1', name: 'G', type: 'gmailOAuth2' }] },
		),
		node('Get a, b', 'httpRequestTool', 4.3),
		node('Helper', 'ai.toolWorkflow', 2.2),
	])
		flow.attach(tool, 'ai_tool', agent);
	return JSON.parse(JSON.stringify(flow));
}

const unplaced = (nodes) => nodes.map((one) => ({ ...one, position: undefined }));
const protect = (given, ...flags) => runCli(['protect', ...flags, '-'], JSON.stringify(given));

test('names the cause when a workflow is nested too deeply', async () => {
	const deep = `"a":${'['.repeat(1e5)}${']'.repeat(1e5)},"operation"`;
	const text = JSON.stringify(assistant()).replace('"operation"', deep);
	expect(await runCli(['protect', '-'], text)).toMatchObject({
		code: 2,
		out: '',
		err: 'tool-guard: The input is nested too deeply.\n',
	});
});

test('guards the tools and marks none, keeps the rest, and does nothing the second time', async () => {
	const given = { data: [assistant()], nextCursor: null };
	const { code, out, err } = await protect(given, '--watch');
	const guarded = JSON.parse(out);
	const { nodes } = guarded.data[0];
	expect(code).toBe(0);
	expect(nodes.at(-1).parameters).toEqual({ watch: true });
	expect(unplaced(nodes.slice(0, -1))).toEqual(unplaced(given.data[0].nodes));
	expect(err).toMatch(/Reads: "Inbox", "Get a, b"\s+Writes: "Mail"\s+Taken to write.*: "Helper"/);
	expect(await protect(guarded)).toMatchObject({
		out,
		err: expect.stringContaining('still only watches'),
	});
});

test('refuses what is no workflow, and prints nothing', async () => {
	expect(await protect({ tools: {} })).toMatchObject({ code: 2, out: '' });
});

test('lint leaves out a tool that only reads, unless it is asked or goes around a guard', async () => {
	const found = async (flow, ...flags) =>
		(await runCli(['lint', ...flags, '-'], JSON.stringify(flow)))
			.json()
			.map((one) => `${one.node} ${one.severity}`);
	expect(await found(assistant())).toEqual(['Mail error']);
	expect(await found(assistant(), '--all')).toContain('Inbox info');
	const guarded = JSON.parse((await protect(assistant())).out);
	guarded.connections.Inbox.ai_tool[0][0].node = 'Agent';
	expect(await found(guarded)).toContain('Inbox warning');
});

test('lint tells a person of a catch-all tool first, and not of a search', () => {
	const input = (name) => ({ type: 'object', properties: { [name]: { type: 'string' } } });
	const tools = {
		Execute_SQL_Query: { input: input('sql_query') },
		search: { input: input('query') },
	};
	const text = asText('tools.yaml', lintFile('tools.yaml', JSON.stringify({ tools })));
	expect(text).toMatch(
		/^tools.yaml > Execute_SQL_Query\n {2}error +sql_query takes code.*\n {2}error .*can do anything/,
	);
	expect(text.split('> search')[1]).not.toContain('catch-all-tool');
});

(existsSync(DATA) ? test : test.skip)(
	'guards the public workflows, on free canvas',
	async () => {
		const all = gunzipSync(readFileSync(DATA)).toString().trim().split('\n');
		let whole = 0;
		for (const line of all) {
			const given = JSON.parse(line);
			const { code, out } = await protect(given);
			if (code === 0) whole++;
			const { nodes } = JSON.parse(out);
			expect(unplaced(nodes.slice(0, given.nodes.length))).toEqual(unplaced(given.nodes));
			expect((await protect(JSON.parse(out))).out).toBe(out);
			for (const {
				name,
				position: [x, y],
			} of nodes.slice(given.nodes.length)) {
				const under = nodes.filter(
					({ type, position: [left, top] = [NaN, NaN] }) =>
						!type.endsWith('stickyNote') &&
						Math.abs(top - y) < 100 &&
						left > x - 100 &&
						left < x + 224,
				);
				expect(under.map((one) => one.name)).toEqual([name]);
			}
		}
		expect(whole / all.length).toBeGreaterThanOrEqual(0.95);
	},
	60_000,
);
