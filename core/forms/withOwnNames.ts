import type { ComparisonForm } from './comparison';
import type { LimitForm, RuleForm } from './policyForm';

/** By a name that a builder may type for an argument, the name that it has in the tool's schema. */
export type Aliases = Record<string, string>;

const IN_TEXT = /(?<=\bargs\.)\w+/g;
/** Where a field is named, each entry of the list may be a bare argument. */
const IN_FIELD = /(?<=\bargs\.|^\s*|[,;]\s*)(?!(?:args|facts|caller)\.)[\w-]+/g;

function swapped(text: string, pattern: RegExp, aliases: Aliases): string {
	return text.replace(pattern, (name) => (Object.hasOwn(aliases, name) ? aliases[name] : name));
}

export const fieldsWithOwnNames = (typed: string, aliases: Aliases): string =>
	swapped(typed, IN_FIELD, aliases);

const PATTERNS = {
	field: IN_FIELD,
	perField: IN_FIELD,
	value: IN_TEXT,
	max: IN_TEXT,
	expression: IN_TEXT,
};

/** A rule or limit as it reads for one tool. */
export function withOwnNames<Form extends RuleForm | LimitForm | ComparisonForm>(
	form: Form,
	aliases: Aliases,
): Form {
	const own: Record<string, unknown> = { ...form };
	for (const [name, pattern] of Object.entries(PATTERNS)) {
		const text = own[name];
		if (typeof text === 'string') own[name] = swapped(text, pattern, aliases);
	}
	const more = (form as RuleForm).and?.condition;
	if (more) own.and = { condition: more.map((one) => withOwnNames(one, aliases)) };
	return own as Form;
}
