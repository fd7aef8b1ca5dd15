import { ConfigurationError } from '../base/errors';
import { isObject, type Json, type JsonObject } from '../base/json';
import { parseStrictJson } from '../proposal/strictJson';
import { DEFAULT_SIZE_LIMITS } from '../proposal/types';
import { resultSettings, type AnswersForm } from './answersForm';
import { fieldExpression } from './fieldPath';
import { typedList, typedNumber, typedText, unquoted } from './typed';

export interface ArgumentForm {
	name: string;
	type:
		| 'text'
		| 'number'
		| 'integer'
		| 'money'
		| 'boolean'
		| 'choice'
		| 'email'
		| 'url'
		| 'date'
		| 'textList';
	required: boolean;
	description?: string;
	choices?: string;
	minimum?: string;
	maximum?: string;
}

export interface ToolForm extends AnswersForm {
	name: string;
	formerName?: string;
	description?: string;
	class: number;
	ask?: 'always' | 'rules';
	argumentsSource: 'fields' | 'schema';
	arguments?: { argument?: ArgumentForm[] };
	schema?: Json;
	onceKey?: string;
	keep?: string;
	keyFor?: 'anyone' | 'user';
	emptyIsAbsent?: boolean;
}

const TEXT = { type: 'string', minLength: 1, maxLength: 10_000 };

const SCHEMAS: Record<ArgumentForm['type'], JsonObject> = {
	text: TEXT,
	number: { type: 'number' },
	integer: { type: 'integer' },
	money: { type: 'number', exclusiveMinimum: 0, multipleOf: 0.01 },
	boolean: { type: 'boolean' },
	choice: { type: 'string' },
	email: { type: 'string', format: 'email' },
	url: { type: 'string', format: 'uri', pattern: '^[Hh][Tt][Tt][Pp][Ss]?://' },
	date: { type: 'string', format: 'date' },
	textList: { type: 'array', items: TEXT, maxItems: 100 },
};

function choices({ name, choices: typed }: ArgumentForm): string[] {
	const listed = new Set(typedList(typed).map((choice) => unquoted(choice) ?? choice));
	if (listed.size > 0) return [...listed];
	throw new ConfigurationError(
		`The argument "${name}" has no choices`,
		'List them under Choices, with commas between them.',
	);
}

function bounds(form: ArgumentForm): Record<string, number> {
	const given: Record<string, number> = {};
	for (const bound of ['minimum', 'maximum'] as const) {
		const text = typedText(form[bound]);
		if (text) given[bound] = typedNumber(text, `The ${bound} of "${form.name}"`);
	}
	if (given.minimum > given.maximum) {
		throw new ConfigurationError(
			`The minimum of "${form.name}" is above its maximum`,
			'No value could fit. Swap them, or clear one.',
		);
	}
	return given;
}

function argumentSchema(form: ArgumentForm): JsonObject {
	const schema = { ...SCHEMAS[form.type] };
	if (form.description?.trim()) schema.description = form.description.trim();
	if (form.type === 'choice') schema.enum = choices(form);
	return schema.type === 'number' || schema.type === 'integer'
		? { ...schema, ...bounds(form) }
		: schema;
}

function byName<Form extends { name: string }>(
	forms: Form[],
	what: string,
	compile: (form: Form) => Json,
): JsonObject {
	const compiled = new Map<string, Json>();
	for (const form of forms) {
		const name = typedText(form.name);
		if (!name)
			throw new ConfigurationError(`One ${what} has no name`, `Name the ${what}, or remove it.`);
		if (compiled.has(name))
			throw new ConfigurationError(
				`The ${what} "${name}" is listed twice`,
				'Rename or remove one.',
			);
		compiled.set(name, compile(form));
	}
	return Object.fromEntries(compiled);
}

function inputSchema(form: ToolForm): Json {
	if (form.argumentsSource === 'schema') {
		if (isObject(form.schema)) return form.schema;
		const parsed = parseStrictJson(String(form.schema ?? '').trim(), DEFAULT_SIZE_LIMITS);
		if (parsed.ok) return parsed.value;
		throw new ConfigurationError(
			`The schema of "${form.name}" is not JSON`,
			parsed.refusal.message,
		);
	}
	const fields = form.arguments?.argument ?? [];
	const properties = byName(fields, 'argument', argumentSchema);
	const required = fields.filter((field) => field.required).map(({ name }) => name.trim());
	return { type: 'object', properties, required };
}

/** What was typed under Same Call If These Match, as the parts of a key. */
export function keyParts(typed: unknown): string[] {
	return typedList(typed).map((field) => fieldExpression(field, 'A field that must match'));
}

/** A tool's `once`, if its form names a key. */
export function keyedOnce(key: string[], keep = '30d'): JsonObject | undefined {
	return key.length > 0 ? { key, ...(keep !== '30d' && { keep }) } : undefined;
}

function toolEntry(form: ToolForm): JsonObject {
	const entry: JsonObject = { class: form.class, input: inputSchema(form) };
	if (form.description?.trim()) entry.description = form.description.trim();
	if (form.formerName?.trim()) entry.id = form.formerName.trim();
	const hasOptional =
		form.argumentsSource === 'schema' ||
		form.arguments?.argument?.some(({ required }) => !required);
	if (hasOptional && form.emptyIsAbsent !== false) entry.dropEmpty = true;
	if (form.ask) entry.approval = { when: form.ask };
	const key = keyParts(form.onceKey);
	if (key.length > 0 && form.keyFor === 'user' && !key.includes('caller.user'))
		key.push('caller.user');
	const once = keyedOnce(key, form.keep);
	if (once) entry.once = once;
	const result = resultSettings(form);
	if (Object.keys(result).length > 0) entry.result = result;
	return entry;
}

/** The Fields source, as the same document that YAML would give. */
export function toolsDocument(forms: ToolForm[]): JsonObject {
	if (forms.length === 0) {
		throw new ConfigurationError(
			'No tool is listed',
			'Add each tool that the model may call under Tools.',
		);
	}
	return { version: 1, tools: byName(forms, 'tool', toolEntry) };
}

const LABELS: Record<string, string> = {
	once: 'Same Call If These Match',
	input: 'Arguments',
	'result.success': 'Worked If',
	'result.noEffect': 'Nothing Happened If',
};

/** An error of the registry, for someone who has seen only the form. */
export function inFormWords(message: string): string {
	const place = /^tools\.(.+?)\.(once|input|result\.(?:success|noEffect))[^:]*: /;
	return message
		.replace(place, (_, tool: string, key: string) => `Tool "${tool}", ${LABELS[key]}: `)
		.replace(/\bargs\.(\S+) is not in the input of [^.]+/, '"$1" is not one of its arguments');
}
