import { ConfigurationError } from '../base/errors';
import { fingerprint, type JsonObject } from '../base/json';
import { toList, toWords } from '../base/list';
import { amount, comparison, type ComparisonForm, type Condition } from './comparison';
import { fieldExpression } from './fieldPath';
import { typedList, typedText } from './typed';

/** What Policy Check's form adds to a tool, in the registry's own syntax. It can only tighten. */
export interface PolicyAdditions {
	/** Empty: every tool. */
	tools: string[];
	scopes: string[];
	tenant: string[];
	rules: JsonObject[];
	limits: JsonObject[];
	/** What else the form knows of each rule and limit, in their order. Release 1.0.0 stored none. */
	about?: { rules: AboutEntry[]; limits: AboutEntry[] };
}

export interface AboutEntry {
	/** Empty: each tool of the form that has the arguments which it reads. */
	tools: string[];
	/** A rule's argument, its choices, and the rule for a tool that declares that argument. */
	argument?: { path: string[]; choices: string[]; entry: JsonObject };
	/** What a limit's id is made of, apart from its tools. */
	tally?: { words: string; identity: JsonObject };
}

type Compiled = [entry: JsonObject, about: Omit<AboutEntry, 'tools'>];

const MAX_ID_WORDS_LENGTH = 80;

export interface RuleForm extends ComparisonForm {
	when: 'comparison' | 'expression';
	expression?: string;
	action: 'deny' | 'revise' | 'ask';
	message?: string;
	tools?: unknown;
}

export interface LimitForm {
	measure: 'count' | 'sum';
	field?: string;
	max: string;
	per: 'user' | 'session' | 'tenant' | 'field';
	perField?: string;
	window: string;
	timeZone?: string;
	whenExceeded?: 'deny' | 'ask';
	tools?: unknown;
}

export interface PolicyForm {
	workflowId: string;
	/** The workflow's, for a limit that names none. */
	timeZone?: string;
	tools: unknown;
	scopes: unknown;
	tenant: unknown;
	rules: RuleForm[];
	limits: LimitForm[];
	/** The tools that a typed name stands for: several for a server's node, none for one that is off. */
	toolsNamed?(typed: string): string[];
}

/** The words tell a reader of the audit log which entry it was. The hash keeps entries apart. */
export function idOf(words: string, identity: JsonObject): string {
	const line = [...words.replace(/[\s:\p{Cc}]+/gu, ' ').slice(0, MAX_ID_WORDS_LENGTH)];
	const whole = line.filter((character) => !/\p{Surrogate}/u.test(character)).join('');
	return `${whole.trim()} #${fingerprint(identity).slice(0, 8)}`;
}

function condition(form: RuleForm, name: string, timeZone?: string): Condition {
	if (form.when !== 'expression') return comparison(form, name, timeZone);
	const words = typedText(form.expression);
	if (!words) {
		throw new ConfigurationError(`The expression of ${name} is empty`, 'Write one, or remove it.');
	}
	// The line break ends a comment, which would otherwise swallow a closing bracket.
	return { expression: words.includes('//') ? `${words}\n` : words, words };
}

function rule(form: RuleForm, index: number, timeZone?: string): Compiled {
	const { expression, words, argument } = condition(form, `rule ${index + 1}`, timeZone);
	const message = form.message?.trim();
	const entry: JsonObject =
		form.action === 'ask'
			? { askWhen: expression, message: message || words }
			: { require: `!(${expression})`, mayRevise: form.action === 'revise' };
	// A final denial keeps its threshold from the model, which would only aim just under it.
	entry.message ??=
		message ||
		(form.action === 'revise' ? `Not allowed: ${words}` : 'A rule does not allow this call.');
	const whole = { id: idOf(words, entry), ...entry };
	if (!argument) return [whole, {}];
	const { path, choices, ifOptional } = argument;
	const test: JsonObject =
		form.action === 'ask' ? { askWhen: ifOptional } : { require: `!${ifOptional}` };
	return [whole, { argument: { path, choices, entry: { ...whole, ...test } } }];
}

function limit(
	form: LimitForm,
	index: number,
	{ workflowId, tools, timeZone = '' }: PolicyForm,
): Compiled {
	const name = `limit ${index + 1}`;
	const per =
		form.per === 'field'
			? fieldExpression(form.perField, `The field to group by in ${name}`)
			: `caller.${form.per}`;
	const tally: JsonObject = { per: [per] };
	if (form.measure === 'sum') tally.sum = fieldExpression(form.field, `The field of ${name}`);
	const byCalendar = form.window === 'day' || form.window === 'month';
	if (form.window !== 'forever') tally[byCalendar ? 'calendar' : 'window'] = form.window;
	if (form.whenExceeded === 'ask') tally.whenExceeded = 'ask';
	// The id names the tally, so it leaves out the maximum: raising that forgets nothing.
	const [words, identity] = [`${tally.sum ?? 'calls'} per ${per}`, { ...tally, workflowId }];
	const own = toList(form.tools);
	const id = idOf(words, { ...identity, tools: (own.length > 0 ? own : toList(tools)).sort() });
	if (byCalendar) tally.timeZone = typedText(form.timeZone) || timeZone;
	const max = amount(typedText(form.max), `The maximum of ${name}`);
	return [{ id, ...tally, max }, { tally: { words, identity } }];
}

/** Policy Check's form in the registry's own syntax. Undefined if it is empty. */
export function policyAdditions(form: PolicyForm): PolicyAdditions | undefined {
	const { toolsNamed = (typed: string): string[] => [typed] } = form;
	/** Undefined if every tool that is named is turned off. */
	const picked = (typed: unknown): string[] | undefined => {
		const names = toList(typed);
		const found = names.flatMap(toolsNamed).sort();
		return names.length > 0 && found.length === 0 ? undefined : found;
	};
	const tools = picked(form.tools);
	const compile = <Form extends { tools?: unknown }>(
		forms: Form[],
		one: (form: Form, index: number) => Compiled,
	): Array<[JsonObject, AboutEntry]> =>
		forms.flatMap((entryForm, index) => {
			const [entry, about] = one(entryForm, index);
			const own = picked(entryForm.tools);
			return own && (tools || own.length > 0) ? [[entry, { ...about, tools: own }]] : [];
		});
	const rules = compile(form.rules, (one, index) => rule(one, index, form.timeZone));
	const limits = compile(form.limits, (one, index) => limit(one, index, form));
	const tenant = typedList(form.tenant).map((field) => fieldExpression(field, 'A tenant field'));
	const controls = {
		scopes: tools ? toWords(typedText(form.scopes)) : [],
		tenant: tools ? tenant : [],
		rules: rules.map(([entry]) => entry),
		limits: limits.map(([entry]) => entry),
	};
	if (Object.values(controls).every((list) => list.length === 0)) return undefined;
	const about = { rules: rules.map(([, one]) => one), limits: limits.map(([, one]) => one) };
	return { tools: tools ?? [], ...controls, about };
}
