import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { NodeHelpers, type INode, type INodeTypeDescription } from 'n8n-workflow';
import type { Browser } from 'playwright-core';
import { node, type WorkflowJson } from '../../harness/n8n/workflow';
import { TEMPLATE_FOLDER } from '../../harness/stage';
import { launchBrowser } from '../support/browser';
import { Editor } from '../support/editor';
import { nodeTypes } from '../support/nodeTypes';
import { sharedN8n } from '../support/sharedN8n';
import { TEMPLATE_FILES } from '../support/templates';

const n8n = sharedN8n();
let browser: Browser, editor: Editor, types: INodeTypeDescription[];
beforeAll(async () => {
	[browser, types] = await Promise.all([launchBrowser(), nodeTypes(n8n)]);
	editor = await Editor.open(browser, n8n);
});
afterAll(() => browser.close());

const read = (file: string) => readFileSync(join(TEMPLATE_FOLDER, file), 'utf8');

/** Paths that n8n drops as unknown or hidden, and choices that no list offers. */
function strays(given, kept, fields, path: string): string[] {
	if (kept === undefined) return [path];
	if (Array.isArray(given)) return given.flatMap((row, i) => strays(row, kept[i], fields, path));
	if (typeof given !== 'object' || given === null) return [];
	return Object.entries(given).flatMap(([key, value]) => {
		const named = fields.filter(({ name }) => name === key);
		const inner = named.flatMap(({ options, values }) => options ?? values ?? []);
		const isChoice =
			named.length > 0 &&
			named.every(({ type, typeOptions }) => type === 'options' && !typeOptions) &&
			!String(value).startsWith('=');
		if (isChoice && !inner.some((option) => option.value === value)) return [`${path}.${key}`];
		return strays(value, kept[key], inner, `${path}.${key}`);
	});
}

function unknownIn(given: INode): string[] {
	const type = types.find(
		({ name, version }) => name === given.type && [version].flat().includes(given.typeVersion),
	);
	if (!type) return [`${given.name}: ${given.type} ${given.typeVersion}`];
	const { properties } = type;
	const parameters = structuredClone(given.parameters);
	const kept = NodeHelpers.getNodeParameters(properties, parameters, true, false, given, type);
	return strays(given.parameters, kept, properties, given.name);
}

test('the check names an unknown node, version, parameter or choice', () => {
	const rules = { rule: [{ feild: 'amount', action: 'block' }] };
	const nodes = [
		node('A', 'guard.policy', 1),
		node('B', 'guard.policyCheck', 2),
		node('C', 'guard.policyCheck', 1, { scopes: 'a', rules }),
	];
	expect(nodes.flatMap(unknownIn)).toEqual([
		'A: n8n-nodes-tool-guard.policy 1',
		'B: n8n-nodes-tool-guard.policyCheck 2',
		...['C.scopes', 'C.rules.rule.feild', 'C.rules.rule.action'],
	]);
});

test.each(TEMPLATE_FILES)('%s imports whole, with no unknown node or parameter', async (file) => {
	const { nodes, connections }: WorkflowJson = JSON.parse(read(file));
	expect(nodes.flatMap(unknownIn)).toEqual([]);
	const links = Object.values(connections).flatMap(Object.values).flat(2).filter(Boolean);
	await editor.import(read(file));
	try {
		for (const { name } of nodes.filter(({ type }) => !type.endsWith('.stickyNote'))) {
			await editor.node(name).waitFor({ state: 'attached' });
		}
		if (links.length > 0)
			await editor
				.part('edge')
				.nth(links.length - 1)
				.waitFor({ state: 'attached' });
		expect(await editor.part('edge').count()).toBe(links.length);
	} finally {
		await editor.clear();
	}
});

test('the first template works on the first click, and repeats nothing on the second', async () => {
	await editor.import(read('first-guarded-tool.json').replace('A-1001', `A-${Date.now()}`));
	const first = await n8n.awaitExecution(await editor.execute());
	const refusals = ['Validate Tool Call', 'Policy Check'].flatMap((name) => first.outputs(name)[0]);
	expect(refusals).toMatchObject(
		['invalid_arguments', 'unknown_tool', 'rule_denied'].map((code) => ({ refusal: { code } })),
	);
	expect(first.outputs('Verify Result')).toMatchObject([[], [{ result: { refunded: 25 } }]]);
	await editor.part('canvas-node-status-success', editor.node('Verify Result')).waitFor();

	const second = await n8n.awaitExecution(await editor.execute());
	expect(second.outputs('Idempotent Execute')).toMatchObject([[], [], [{ duplicate: true }]]);
	expect(second.ran('Pretend Refund')).toBe(false);
});
