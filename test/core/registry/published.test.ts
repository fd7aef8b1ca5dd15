import Ajv from 'ajv';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CONTROLS } from '../../../core/registry/coverage';
import { KEYS } from '../../../core/registry/keys';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { FUNCTIONS } from '../../../core/expression/cel/functions';

const ROOT = join(__dirname, '../../..');
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const schema = JSON.parse(read('registry.schema.json'));
const ajv = new Ajv({ allowUnionTypes: true });
const validate = ajv.compile(schema);

const pages = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const examples = pages
	.filter((page) => page.endsWith('.md') && existsSync(join(ROOT, page)))
	.flatMap((page) =>
		[...read(page).matchAll(/^( *)```ya?ml\n([^]*?)^\1```/gm)]
			.filter(([, indent, text]) => new RegExp(`^${indent}tools:`, 'm').test(text))
			.map(([, , text], index) => [`${page}, registry ${index + 1}`, text]),
	);

test.each([...examples, ['the airline registry', read('bench/airline/registry.yaml')]])(
	'%s loads cleanly and fits registry.schema.json',
	(_, text) => {
		const { document, warnings } = loadRegistry(text);
		validate(document);
		expect([warnings, validate.errors]).toEqual([[], null]);
	},
);

test.each(Object.entries(KEYS))('the schema and the manual have every key of %s', (name, keys) => {
	const { properties, additionalProperties } =
		name === 'registry' ? schema : schema.definitions[name];
	expect([Object.keys(properties), additionalProperties]).toEqual([keys, false]);
	const manual = read('docs/registry.md');
	expect(
		keys.filter((key) => !new RegExp(`[\`.{ ]${key.replace('$', '\\$')}[\`:]`).test(manual)),
	).toEqual([]);
});

test('the schema knows every control that can be waived', () => {
	const waivable = Object.keys(schema.definitions.tool.properties.waive.properties);
	expect(['identity', ...waivable]).toEqual(CONTROLS);
});

test('the manual names every function', () => {
	const manual = read('docs/rules.md');
	expect([...FUNCTIONS.keys()].filter((name) => !manual.includes(`${name}(`))).toEqual([]);
});
