/** What each provider refuses in a tool's definition, by its API reference and its error messages. */

export const PROVIDERS = ['openai', 'anthropic', 'gemini', 'bedrock', 'mistral', 'ollama'] as const;
export type Provider = (typeof PROVIDERS)[number];

export interface Definition {
	name: string;
	description?: string;
	parameters?: object;
	strict?: boolean;
}

type Part = Record<string, unknown>;
/** Each entry is a reason to refuse, or false. */
type Faults = Array<string | false>;

const GEMINI_KEYWORDS = new Set(
	`anyOf default description enum example format items maxItems maxLength maxProperties maximum
	minItems minLength minProperties minimum nullable pattern properties propertyOrdering required
	title type`.split(/\s+/),
);

const fieldsOf = (part: Part): Part => (part.properties ?? {}) as Part;

function partsOf(schema: unknown): unknown[] {
	if (typeof schema !== 'object' || schema === null) return schema === undefined ? [] : [schema];
	const part = schema as Part;
	const inner = [Object.values(fieldsOf(part)), part.items, part.anyOf, part.oneOf, part.allOf];
	return [part, ...inner.flat().flatMap(partsOf)];
}

const named = (name: string, pattern: RegExp): string | false =>
	!pattern.test(name) && `the name does not match ${pattern}`;

const topLevel = (root: Part, banned: string[]): Faults => [
	root.type !== 'object' && 'the schema must have the type "object"',
	...banned.map((keyword) => keyword in root && `"${keyword}" is not allowed at the top level`),
];

const lacksItems = (part: Part): string | false =>
	part.type === 'array' && !part.items && 'an array schema has no "items"';

function geminiPart(part: Part): Faults {
	if (typeof part !== 'object') return ['a schema must be an object'];
	const values = (part.enum ?? []) as unknown[];
	const required = (part.required ?? []) as string[];
	return [
		...Object.keys(part).map((key) => !GEMINI_KEYWORDS.has(key) && `unknown name "${key}"`),
		(Array.isArray(part.type) || Array.isArray(part.items)) && 'a list where one value belongs',
		values.some((value) => typeof value !== 'string' || !value) && 'an enum holds only text',
		part.type === 'string' &&
			!['enum', 'date-time', undefined].includes(part.format as string) &&
			'a string\'s format is "enum" or "date-time"',
		required.some((name) => !(name in fieldsOf(part))) && 'a required property is not defined',
		'anyOf' in part && Object.keys(part).length > 1 && '"anyOf" must be the only field',
		lacksItems(part),
	];
}

function strictPart(part: Part): Faults {
	if (part.type !== 'object') return [!part.type && !part.anyOf && 'strict mode needs a "type"'];
	const required = (part.required ?? []) as string[];
	return [
		part.additionalProperties !== false && 'strict mode needs "additionalProperties": false',
		Object.keys(fieldsOf(part)).some((name) => !required.includes(name)) &&
			'strict mode needs every property in "required"',
	];
}

const RULES: Record<Provider, (tool: Definition, root: Part, parts: Part[]) => Faults> = {
	openai: ({ name, strict }, root, parts) => [
		...(strict ? parts.flatMap(strictPart) : []),
		named(name, /^[\w-]{1,64}$/),
		...topLevel(root, ['oneOf', 'anyOf', 'allOf', 'enum', 'not']),
		!root.properties && 'the object schema has no "properties"',
		...parts.map(lacksItems),
	],
	anthropic: ({ name }, root) => [
		named(name, /^[\w-]{1,128}$/),
		...topLevel(root, ['oneOf', 'anyOf', 'allOf']),
		...Object.keys(fieldsOf(root)).map((key) => named(key, /^[\w.-]{1,64}$/)),
	],
	gemini: ({ name }, root, parts) => [
		named(name, /^[a-zA-Z_][\w.-]{0,63}$/),
		...topLevel(root, []),
		...parts.flatMap(geminiPart),
	],
	bedrock: ({ name, description }, root) => [
		named(name, /^[\w-]{1,64}$/),
		description === '' && 'the description is empty',
		...topLevel(root, ['oneOf', 'anyOf', 'allOf']),
	],
	mistral: ({ name }) => [named(name, /^[\w-]{1,64}$/)],
	ollama: (_tool, root) => [
		Array.isArray(root.type) && 'the type at the top level must be one word',
		Object.values(fieldsOf(root)).some((field) => typeof field !== 'object') &&
			'a property must be an object',
	],
};

/** Why these providers would answer 400 to a request with this tool. */
export function providerFaults(
	tool: Definition,
	providers: readonly Provider[] = PROVIDERS,
): string[] {
	const root = (tool.parameters ?? { type: 'object', properties: {} }) as Part;
	const parts = partsOf(root) as Part[];
	return providers.flatMap((provider) =>
		RULES[provider](tool, root, parts)
			.filter(Boolean)
			.map((fault) => `${provider} refuses the tool "${tool.name}": ${fault}`),
	);
}
