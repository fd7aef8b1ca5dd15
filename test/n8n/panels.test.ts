import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
	NodeHelpers,
	type INodeParameters,
	type INodeProperties,
	type INodeTypeDescription,
} from 'n8n-workflow';
import { node, workflow } from '../../harness/n8n/workflow';
import { launchBrowser } from '../support/browser';
import { Editor } from '../support/editor';
import { isOurs, nodeTypes } from '../support/nodeTypes';
import { sharedN8n } from '../support/sharedN8n';

jest.setTimeout(600_000);

const n8n = sharedN8n();
let ours: INodeTypeDescription[];
beforeAll(async () => void (ours = (await nodeTypes(n8n)).filter(isOurs)));
const typeOf = (name: string) => ours.find((type) => type.name.endsWith(`.${name}`))!;

function shownFields(type: INodeTypeDescription, saved: INodeParameters = {}) {
	const values = NodeHelpers.getNodeParameters(type.properties, saved, true, false, null, type)!;
	const fields = type.properties.filter(
		(field) => field.type !== 'hidden' && NodeHelpers.displayParameter(values, field, null, type),
	);
	return { values, fields };
}

test('a new node shows few fields, and a saved one those that it uses', () => {
	function shown(type: INodeTypeDescription, saved = {}) {
		const { values, fields } = shownFields(type, saved);
		return fields
			.filter(({ type }) => !/notice|ollection/.test(type))
			.map(({ name }) => `${name}=${values[name]}`);
	}
	expect(ours.filter((type) => shown(type).length > 6).map(({ name }) => name)).toEqual([]);
	for (const name of ['guardTools', 'runToolCall']) {
		expect(shownFields(typeOf(name)).fields.map(({ displayName }) => displayName)).toEqual([
			'Ask-First Tools',
			'Rules',
			'Limits',
			'Approvers',
			'More Settings',
			'Store',
			'Options',
		]);
	}
	const validate = typeOf('validateToolCall');
	expect(shown(validate)).toEqual(['operation=validate', 'more=false', 'store=embedded']);
	expect(shown(validate, { tenant: 'acme' })).toContain('tenant=acme');
	const policyCheck = typeOf('policyCheck');
	expect(shown(policyCheck)).toEqual(['addReviewer=false', 'more=false', 'store=embedded']);
	expect(
		shown(policyCheck, { forTools: ['pay'], requiredScopes: 'a', tenantMatches: 'facts.b' }),
	).toEqual([
		'addReviewer=false',
		'more=false',
		'forTools=pay',
		'requiredScopes=a',
		'tenantMatches=facts.b',
		'store=embedded',
	]);
	const guardTools = typeOf('guardTools');
	expect(shown(guardTools, { runOnceTools: 'Pay', store: 'credential' })).toEqual(
		expect.arrayContaining(['runOnceTools=Pay', 'store=credential']),
	);
	expect(shownFields(guardTools, { registrySource: 'credential' }).values.store).toBe('credential');
});

test.each(['fields', 'text', 'credential', 'attached'])(
	'with tools from %s, all that was typed is kept',
	(registrySource) => {
		const typed = {
			registry: 'tools: {}',
			askFirstTools: 'Pay',
			readOnlyTools: 'Find',
			tools: { tool: [{ name: 'pay' }] },
			callerDetails: { request: '={{ $json.id }}' },
		};
		expect(shownFields(typeOf('guardTools'), { registrySource, ...typed }).values).toMatchObject(
			typed,
		);
	},
);

test('no node shows a slot for the credential until Store asks for one', () => {
	expect(ours).toHaveLength(11);
	for (const { name, credentials, properties } of ours) {
		const store = properties.find((property) => property.name === 'store')?.default;
		const slots = credentials!.filter((slot) => slot.name === 'toolGuardApi');
		expect({ name, store, credentials: slots }).toMatchObject({
			name,
			store: 'embedded',
			credentials: [{ displayOptions: { show: { store: ['credential'] } } }],
		});
	}
});

/** What the manual sets in bold, with `Options > Field` taken apart. */
function namedInDocs(): Set<string> {
	const docs = join(__dirname, '..', '..', 'docs');
	const pages = readdirSync(docs, { recursive: true, encoding: 'utf8' }).filter((file) =>
		file.endsWith('.md'),
	);
	const bold = pages.flatMap((page) => [
		...readFileSync(join(docs, page), 'utf8').matchAll(/\*\*(.+?)\*\*/g),
	]);
	return new Set(bold.flatMap(([, words]) => words.split(' > ')));
}

/** The choices that bring a field up. */
function choicesFor({ displayOptions }: INodeProperties): INodeParameters {
	const needed = Object.entries(displayOptions?.show ?? {}).filter(([name]) => !/^[/@]/.test(name));
	return Object.fromEntries(needed.map(([name, values]) => [name, values![0] as string]));
}

/** A few settings of one node that together show each of its fields which the manual names. */
function panelsOf(type: INodeTypeDescription, named: Set<string>) {
	const open = new Set(
		type.properties
			.filter((field) => field.type !== 'hidden')
			.map(({ displayName }) => displayName)
			.filter((label) => named.has(label) || label === 'Store'),
	);
	const panels: Array<{ type: string; parameters: INodeParameters; labels: string[] }> = [];
	for (const field of type.properties) {
		if (!open.has(field.displayName)) continue;
		const parameters: INodeParameters = { more: true, ...choicesFor(field) };
		const options =
			shownFields(type, parameters).fields.find(({ name }) => name === 'options')?.options ?? [];
		const picked = (options as INodeProperties[]).filter(
			(one) => named.has(one.displayName) && !one.displayOptions,
		);
		parameters.options = Object.fromEntries(picked.map((one) => [one.name, one.default]));
		const labels = shownFields(type, parameters)
			.fields.map(({ displayName }) => displayName)
			.filter((label) => open.delete(label));
		if (labels.length > 0)
			panels.push({
				type: type.name,
				parameters,
				labels: [...labels, ...picked.map((one) => one.displayName)],
			});
	}
	expect([...open]).toEqual([]);
	return panels;
}

test('every node opens in the editor, and draws each of its fields that the manual names', async () => {
	const named = namedInDocs();
	const panels = ours.flatMap((type) => panelsOf(type, named));
	const nodes = panels.map(({ type, parameters }, i) => ({
		...node(`Node ${i}`, type, 1, parameters),
		position: [(i % 6) * 400, Math.floor(i / 6) * 300] as [number, number],
	}));
	const { id } = await n8n.createWorkflow({ ...workflow('Every node'), nodes });
	const browser = await launchBrowser();
	try {
		const editor = await Editor.open(browser, n8n, id);
		await editor.fit();
		for (const [i, { labels }] of panels.entries()) {
			await editor.openPanel(`Node ${i}`);
			for (const label of labels)
				await editor
					.part('node-parameters')
					.getByText(label, { exact: true })
					.first()
					.waitFor({ state: 'attached' });
			await editor.closePanel();
		}
	} finally {
		await browser.close();
	}
	expect(new Set(panels.map(({ type }) => type)).size).toBe(11);
});
