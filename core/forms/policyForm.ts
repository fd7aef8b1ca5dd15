import { ConfigurationError } from '../errors';
import type { JsonObject } from '../json';
import { toList, toWords } from '../list';
import type { PolicyAdditions } from '../registry/types';
import { fieldExpression, isReference, isTypedNumber, typedNumber } from './typed';

const ORDERINGS = { greater: '>', atLeast: '>=', less: '<', atMost: '<=' };

export interface RuleForm {
	when: 'comparison' | 'expression';
	field?: string;
	comparison?: keyof typeof ORDERINGS | 'equals' | 'notEquals' | 'oneOf' | 'notOneOf' | 'contains';
	value?: string;
	expression?: string;
	action: 'deny' | 'ask';
	message?: string;
}

export interface LimitForm {
	measure: 'count' | 'sum';
	field?: string;
	max: string;
	per: 'user' | 'session' | 'tenant' | 'field';
	perField?: string;
	window: string;
}

export interface PolicyForm {
	tools: unknown;
	scopes: unknown;
	tenant: unknown;
	rules: RuleForm[];
	limits: LimitForm[];
}

function amount(text: string, what: string): string {
	return isReference(text) ? fieldExpression(text) : String(typedNumber(text, what));
}

/** Digits are a number and a field is a field. Quotes make either of them text. */
function literal(text: string): string {
	if (isReference(text)) return fieldExpression(text);
	if (isTypedNumber(text)) return text;
	if (/^(true|false)$/i.test(text)) return text.toLowerCase();
	return JSON.stringify(/^(["']).*\1$/s.test(text) ? text.slice(1, -1) : text);
}

function condition(form: RuleForm): string {
	if (form.when === 'expression') return form.expression?.trim() ?? '';
	const field = fieldExpression(form.field ?? '');
	const value = String(form.value ?? '').trim();
	if (!value) {
		throw new ConfigurationError(
			`The rule on "${form.field}" has no value`,
			'For empty text, write "".',
		);
	}
	const list = (): string => `${field} in [${toList(value).map(literal).join(', ')}]`;
	switch (form.comparison) {
		case 'equals':
			return `${field} == ${literal(value)}`;
		case 'notEquals':
			return `${field} != ${literal(value)}`;
		case 'oneOf':
			return list();
		case 'notOneOf':
			return `!(${list()})`;
		case 'contains':
			return `${field}.lowerAscii().contains(string(${literal(value)}).lowerAscii())`;
		default: {
			const operator = ORDERINGS[form.comparison ?? 'greater'];
			return `${field} ${operator} ${amount(value, `The value in the rule on "${form.field}"`)}`;
		}
	}
}

function rule(form: RuleForm): JsonObject {
	const when = condition(form);
	const entry: JsonObject = form.action === 'ask' ? { askWhen: when } : { require: `!(${when})` };
	if (form.message?.trim()) entry.message = form.message.trim();
	return entry;
}

function limit(form: LimitForm): JsonObject {
	const per = form.per === 'field' ? fieldExpression(form.perField ?? '') : `caller.${form.per}`;
	const entry: JsonObject = {
		per: [per],
		max: amount(String(form.max).trim(), 'The maximum of a limit'),
	};
	if (form.measure === 'sum') entry.sum = fieldExpression(form.field ?? '');
	if (form.window !== 'forever') entry.window = form.window;
	return entry;
}

/** Policy Check's form in the registry's own syntax. Undefined if it is empty. */
export function policyAdditions(form: PolicyForm): PolicyAdditions | undefined {
	const controls = {
		scopes: toWords(form.scopes),
		tenant: toList(form.tenant).map(fieldExpression),
		rules: form.rules.map(rule),
		limits: form.limits.map(limit),
	};
	if (Object.values(controls).every((list) => list.length === 0)) return undefined;
	return { tools: toList(form.tools), ...controls };
}
