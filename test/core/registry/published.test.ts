import Ajv from 'ajv';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FUNCTIONS } from '../../../core/expression/cel/functions';
import { REGISTRY_KEYS } from '../../../core/registry/compileRegistry';
import { loadRegistry } from '../../../core/registry/loadRegistry';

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

test('registry.schema.json is what "npm run schema" writes', () => {
	expect([schema.properties, schema.additionalProperties]).toEqual([REGISTRY_KEYS, false]);
});

test('the manual has every key', () => {
	const keysIn = (part): string[] =>
		typeof part === 'object'
			? [...Object.keys(part.properties ?? {}), ...Object.values(part).flatMap(keysIn)]
			: [];
	const manual = read('docs/registry.md');
	const isNamed = (key) => new RegExp(`[\`.{ ]${key.replace('$', '\\$')}[\`:]`).test(manual);
	expect(keysIn(schema)).toContain('noEffectStatuses');
	expect(keysIn(schema).filter((key) => !isNamed(key))).toEqual([]);
});

test('the manual names every function', () => {
	const manual = read('docs/rules.md');
	expect([...FUNCTIONS.keys()].filter((name) => !manual.includes(`${name}(`))).toEqual([]);
});
