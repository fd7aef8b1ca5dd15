import { isObject, type Json } from '../../core/base/json';
import type { Offered } from './observe';

const BY_FORMAT: Record<string, string> = {
	'date-time': '2031-05-06T10:00:00Z',
	date: '2031-05-06',
	email: 'ann@example.com',
	uri: 'https://example.com/page',
};

/** Every text that a sample for this workflow may hold. The prompt names them, so that none is invented. */
export function sampleTexts(source: object): string {
	const quoted =
		JSON.stringify(source).match(/(?<=['"`{])[A-Za-z_][\w-]{0,63}(?=\\?['"`}])/g) ?? [];
	return [...Object.values(BY_FORMAT), ...new Set(quoted.map((name) => `${name}-1`))].join(' ');
}

/** A value that the schema takes, with every field given. No two fields get the same text. */
function sampleOf(schema: Json | undefined, name = 'input'): Json {
	if (!isObject(schema)) return `${name}-1`;
	const [choice] = [schema.enum ?? schema.const ?? []].flat();
	const [branch] = [schema.anyOf ?? schema.oneOf ?? schema.allOf ?? []].flat();
	if (choice !== undefined) return choice;
	if (branch !== undefined) return sampleOf(branch, name);
	switch ([schema.type].flat()[0]) {
		case 'integer':
		case 'number':
			return schema.minimum ?? schema.maximum ?? 7;
		case 'boolean':
			return true;
		case 'null':
			return null;
		case 'array':
			return [sampleOf(schema.items, name)];
		case 'object': {
			const fields = Object.entries(isObject(schema.properties) ? schema.properties : {});
			if (fields.length === 0 && name !== 'input') return { key: `${name}-1` };
			return Object.fromEntries(fields.map(([key, field]) => [key, sampleOf(field, key)]));
		}
		case 'string':
			return BY_FORMAT[String(schema.format)] ?? `${name}-1`;
		default:
			// n8n shows an argument of its type `json` with no type.
			return { key: `${name}-1` };
	}
}

/** Where a host gives a tool one text, n8n lists the real arguments in the description. */
export function argumentsInText({ description = '' }: Offered): Array<[string, string]> {
	const listed = description.matchAll(/^ ?([\w-]+): \(description: [^]*?, type: (\w+), required/gm);
	return [...listed].map(([, name, type]) => [name, type]);
}

/** No blank: the guard sends a required one back, as it should. */
const AWKWARD_TEXTS = ['0', 'Zoë said: "a<b" & left.\nهلا'];

/** Only the required arguments, with zero, false, and text that is short or full of signs. */
export function sparseArguments({ parameters }: Offered, full: Json): Json | undefined {
	const required = [parameters?.required ?? []].flat();
	if (!isObject(full) || required.length === 0) return undefined;
	const sparse = (name: string, value: Json, index: number): Json => {
		if (value === `${name}-1`) return AWKWARD_TEXTS[(index + required.length) % 2];
		return value === 7 ? 0 : value === true ? false : value;
	};
	const given = Object.entries(full).filter(([name]) => required.includes(name));
	const args = Object.fromEntries(given.map(([name, value], i) => [name, sparse(name, value, i)]));
	return JSON.stringify(args) === JSON.stringify(full) ? undefined : args;
}

export function sampleArguments(tool: Offered): Json {
	const asText = (input: string): Json => (tool.parameters ? { input } : input);
	if (/calculator/i.test(tool.name) && !tool.parameters?.required) return asText('6*7');
	if (!tool.description?.includes('Tool expects valid stringified JSON')) {
		return tool.parameters ? sampleOf(tool.parameters) : 'some text';
	}
	const fields = argumentsInText(tool).map(([name, type]) => [name, sampleOf({ type }, name)]);
	return asText(JSON.stringify(Object.fromEntries(fields)));
}
