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

export interface ComparedArgument {
	path: string[];
	choices: string[];
}

export interface AboutEntry {
	/** Empty: each tool of the form that has the arguments which it reads. */
	tools: string[];
	/** A rule's argument, its choices, and the rule for a tool that declares that argument. */
	argument?: ComparedArgument & { entry: JsonObject; others?: ComparedArgument[] };
	/** What a limit's id is made of, apart from its tools. */
	tally?: { words: string; identity: JsonObject };
}

export type Compiled = [entry: JsonObject, about: Omit<AboutEntry, 'tools'>];

const MAX_ID_WORDS_LENGTH = 80;

export interface RuleForm extends ComparisonForm {
	when: 'comparison' | 'expression';
	expression?: string;
	/** Further comparisons, all of which must hold too. */
	and?: { condition?: ComparisonForm[] };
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

export function compileRule(form: RuleForm, index: number, timeZone?: string): Compiled {
	const name = `rule ${index + 1}`;
	const more = (form.and?.condition ?? []).map((one) => comparison(one, name, timeZone));
	const all = [condition(form, name, timeZone), ...more];
	const words = all.map((one) => one.words).join(' and ');
	const testOf = (parts: string[]): JsonObject => ({
		[form.action === 'ask' ? 'askWhen' : 'denyWhen']:
			parts.length > 1 ? parts.map((part) => `(${part})`).join(' && ') : parts[0],
	});
	// A final denial keeps its threshold from the model, which would only aim just under it.
	const stock = {
		ask: words,
		revise: `Not allowed: ${words}`,
		deny: 'A rule does not allow this call.',
	};
	const entry: JsonObject = {
		...testOf(all.map(({ expression }) => expression)),
		...(form.action === 'revise' && { mayRevise: true }),
		message: form.message?.trim() || stock[form.action ?? 'deny'],
	};
	const whole = { id: idOf(words, entry), ...entry };
	const [first, ...others] = all.flatMap(({ argument }) =>
		argument ? { path: argument.path, choices: argument.choices } : [],
	);
	if (!first) return [whole, {}];
	const ifOptional = testOf(all.map((one) => one.argument?.ifOptional ?? one.expression));
	const argument = {
		...first,
		entry: { ...whole, ...ifOptional },
		...(others.length > 0 && { others }),
	};
	return [whole, { argument }];
}

export function compileLimit(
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
	// A field that a model fills in is often text.
	if (tally.sum) tally.sum = `double(${tally.sum})`;
	const max = amount(typedText(form.max), `The maximum of ${name}`);
	return [{ id, ...tally, max }, { tally: { words, identity } }];
}

export type FormEntry = [entry: JsonObject, about: AboutEntry];

/** Undefined if there is nothing to add. */
export function additionsOf(
	form: Pick<PolicyForm, 'tools' | 'scopes' | 'tenant'>,
	rules: FormEntry[],
	limits: FormEntry[],
): PolicyAdditions | undefined {
	const controls = {
		scopes: toWords(typedText(form.scopes)),
		tenant: typedList(form.tenant).map((field) => fieldExpression(field, 'A tenant field')),
		rules: rules.map(([entry]) => entry),
		limits: limits.map(([entry]) => entry),
	};
	if (Object.values(controls).every((list) => list.length === 0)) return undefined;
	const about = { rules: rules.map(([, one]) => one), limits: limits.map(([, one]) => one) };
	return { tools: toList(form.tools).sort(), ...controls, about };
}

/** Policy Check's form in the registry's own syntax. Undefined if it is empty. */
export function policyAdditions(form: PolicyForm): PolicyAdditions | undefined {
	const forTools = ([entry, about]: Compiled, tools: unknown): FormEntry => [
		entry,
		{ ...about, tools: toList(tools).sort() },
	];
	return additionsOf(
		form,
		form.rules.map((one, i) => forTools(compileRule(one, i, form.timeZone), one.tools)),
		form.limits.map((one, i) => forTools(compileLimit(one, i, form), one.tools)),
	);
}
