import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { node, workflow } from '../../harness/n8n/workflow';
import { REGISTRY, runCli, useFolder } from './runCli';

const { save } = useFolder();
const lint = (...args) => runCli(['lint', ...args]);
const LOOSE = REGISTRY.replace(', maximum: 10000', '');
const gate = (parameters, settings?) =>
	workflow('Flow').chain(node('Validate', 'guard.validateToolCall', 1, parameters, settings));

const templates = join(__dirname, '..', '..', 'workflows');
test.each(
	readdirSync(templates, { recursive: true }).filter((name) => /\.(json|yaml)$/.test(name)),
)('the template %s passes', async (name) =>
	expect(await lint(join(templates, name))).toMatchObject({ out: '', code: 0 }),
);

test('names a loose schema, unless its rule is ignored', async () => {
	expect(await lint(save(REGISTRY))).toMatchObject({ code: 0, out: '' });
	const file = save(LOOSE);
	const { code, json } = await lint(file);
	const found = {
		rule: 'unbounded-number',
		severity: 'warning',
		path: 'amount',
		message: 'amount has no maximum.',
	};
	expect([code, json()]).toEqual([1, [{ file, tool: 'issue_refund', ...found }]]);
	expect(await lint(file, '--ignore', 'open-object, Unbounded-Number')).toMatchObject({
		code: 0,
		out: '',
	});
	expect((await lint(file, '--ignore', 'unbounded-numbers')).err).toContain('Did you mean');
});

test('reads the registry in a node, in every form of export', async () => {
	const flow = gate({ registrySource: 'text', registry: LOOSE });
	for (const exported of [flow, [flow], { data: [flow] }, `\uFEFF${JSON.stringify(flow)}\r\n`]) {
		expect((await lint(save(exported))).json()).toMatchObject([
			{ workflow: 'Flow', node: 'Validate', tool: 'issue_refund', rule: 'unbounded-number' },
		]);
	}
	for (const elsewhere of [{ registrySource: 'credential' }, { operation: 'describeTools' }]) {
		expect((await lint(save(gate(elsewhere)))).code).toBe(0);
	}
});

test('fills in the defaults that an export leaves out of a form', async () => {
	const argument = [{ name: 'title' }, { name: 'count', type: 'integer', minimum: '1' }];
	const { json } = await lint(
		save(gate({ tools: { tool: [{ name: 'order', arguments: { argument } }] } })),
	);
	expect(json()).toMatchObject([{ tool: 'order', message: 'count has no maximum.' }]);
});

test('a waiver needs its reason, and is reported', async () => {
	const noted = (notes) => lint(save(gate({ registrySource: 'text', registry: LOOSE }, { notes })));
	expect(
		await noted('Hello\r\nTool-Guard: allow unbounded-number: a rule caps it\r\n'),
	).toMatchObject({
		code: 0,
		out: '',
		err: expect.stringContaining('unbounded-number is waived: a rule caps it\n'),
	});
	expect((await noted('tool-guard: allow unbounded-number:\nlater')).code).toBe(1);
	expect((await noted('tool-guard: allow open-object: another rule')).code).toBe(1);
});

test.each([
	[gate({ registrySource: 'text', registry: 'tools: [' }), 'Registry line 1'],
	[gate({}), 'No tool is listed'],
	['{"nodes": [], "connections": {', 'not valid JSON'],
	[{ nodes: [null], connections: {} }, '"nodes" is not'],
	[{ nodes: [], connections: { A: { main: [{ node: 'B' }] } } }, '"connections" is not'],
	[{ data: [], nextCursor: null }, 'an empty list'],
	[{ name: 'package' }, 'Registry line 1'],
])(
	'a file that cannot be read gives 2, and the next is still linted, case %#',
	async (bad, words) => {
		const { code, out, err } = await lint(save(bad), save(LOOSE));
		expect([code, out + err]).toEqual([2, expect.stringContaining(words)]);
		expect(out).toContain('amount has no maximum');
	},
);

test('coverage prints the table, and fails on a gap', async () => {
	const coverage = (more, ...args) =>
		runCli(
			['coverage', '--registry', '-', ...args],
			`tools: { add: { class: 2, input: { type: object }${more} } }`,
		);
	expect(await coverage('')).toMatchObject({
		code: 1,
		out: expect.stringMatching(/^\| add .*\*\*gap/m),
	});
	const { code, json } = await coverage(', output: { type: number }', '--json');
	expect([code, json()]).toMatchObject([
		0,
		[[{ tool: 'add', controls: { output: { status: 'enforced' } } }]],
	]);
});
