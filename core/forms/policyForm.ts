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
}

const MAX_ID_WORDS_LENGTH = 80;

export interface RuleForm extends ComparisonForm {
	when: 'comparison' | 'expression';
	expression?: string;
	action: 'deny' | 'revise' | 'ask';
	message?: string;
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
function idOf(words: string, identity: JsonObject): string {
	const line = [...words.replace(/[\s:\p{Cc}]+/gu, ' ').slice(0, MAX_ID_WORDS_LENGTH)];
	const whole = line.filter((character) => !/\p{Surrogate}/u.test(character)).join('');
	return `${whole.trim()} #${fingerprint(identity).slice(0, 8)}`;
}

function condition(form: RuleForm, name: string): Condition {
	if (form.when !== 'expression') return comparison(form, name);
	const words = typedText(form.expression);
	if (!words) {
		throw new ConfigurationError(`The expression of ${name} is empty`, 'Write one, or remove it.');
	}
	// The line break ends a comment, which would otherwise swallow a closing bracket.
	return { expression: words.includes('//') ? `${words}\n` : words, words };
}

function rule(form: RuleForm, index: number): JsonObject {
	const { expression, words } = condition(form, `rule ${index + 1}`);
	const message = form.message?.trim();
	const entry: JsonObject =
		form.action === 'ask'
			? { askWhen: expression, message: message || words }
			: { require: `!(${expression})`, mayRevise: form.action === 'revise' };
	// A final denial keeps its threshold from the model, which would only aim just under it.
	entry.message ??=
		message ||
		(form.action === 'revise' ? `Not allowed: ${words}` : 'A rule does not allow this call.');
	return { id: idOf(words, entry), ...entry };
}

function limit(form: LimitForm, index: number, countedIn: JsonObject, timeZone = ''): JsonObject {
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
	const id = idOf(`${tally.sum ?? 'calls'} per ${per}`, { ...tally, ...countedIn });
	if (byCalendar) tally.timeZone = typedText(form.timeZone) || timeZone;
	return { id, ...tally, max: amount(typedText(form.max), `The maximum of ${name}`) };
}

/** Policy Check's form in the registry's own syntax. Undefined if it is empty. */
export function policyAdditions(form: PolicyForm): PolicyAdditions | undefined {
	const tools = toList(form.tools).sort();
	const countedIn = { workflowId: form.workflowId, tools };
	const controls = {
		scopes: toWords(typedText(form.scopes)),
		tenant: typedList(form.tenant).map((field) => fieldExpression(field, 'A tenant field')),
		rules: form.rules.map(rule),
		limits: form.limits.map((entry, index) => limit(entry, index, countedIn, form.timeZone)),
	};
	if (Object.values(controls).every((list) => list.length === 0)) return undefined;
	return { tools, ...controls };
}
