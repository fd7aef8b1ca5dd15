import { ConfigurationError } from '../errors';
import { fieldExpression, isReference } from './fieldPath';
import { isTypedNumber, typedList, typedNumber, typedText, unquoted } from './typed';

const DATE = /^\d{4}-\d\d-\d\d([T ]\d.*)?$/;
const COMMA_IN_NUMBER = /^-?\d+(,\d+)+(\.\d+)?$/;
const DECIMALS = JSON.stringify('^-?[0-9]{1,15}[.][0-9]{1,30}$');
const THOUSANDS_IN_LIST = /\d,0\d\d(?!\d)/;

/** Takes a field's expression, the typed value and the value's name in an error. Gives CEL. */
type Compare = (field: string, value: string, what: string) => string;

/** A typed number, or a field that holds one. Databases often give their decimals as text. */
export function amount(value: string, what: string): string {
	return isReference(value)
		? `double(${fieldExpression(value, what)})`
		: String(typedNumber(value, what));
}

function ordering(operator: string): Compare {
	return (field, value, what) =>
		DATE.test(value)
			? `timestamp(${field}) ${operator} timestamp(${JSON.stringify(value)})`
			: `double(${field}) ${operator} ${amount(value, what)}`;
}

/** Both sides of a test on text. Letter case counts only in quotes, and between two fields. */
function asTexts(field: string, value: string, what: string): [string, string] {
	if (isReference(value)) return [field, fieldExpression(value, what)];
	const exact = unquoted(value);
	return exact === undefined
		? [`${field}.lower()`, JSON.stringify(value.toLowerCase())]
		: [field, JSON.stringify(exact)];
}

/** The user cannot tell whether 1042 is held as a number or as text, so the field decides. */
const equals: Compare = (field, value, what) => {
	if (COMMA_IN_NUMBER.test(value)) typedNumber(value, what);
	const [text, wanted] = asTexts(field, value, what);
	if (text === field) return `${field} == ${wanted}`;
	let other = wanted;
	if (isTypedNumber(value)) other = String(Number(value));
	if (/^(true|false|null)$/i.test(value)) other = value.toLowerCase();
	// A database gives the amount 250 as "250.00".
	const asText = isTypedNumber(value)
		? `(${field}.matches(${DECIMALS}) ? double(${field}) == ${other} : ${field} == ${wanted})`
		: `${text} == ${wanted}`;
	return `(kind(${field}) == "text" ? ${asText} : ${field} == ${other})`;
};

const oneOf: Compare = (field, value, what) => {
	const entries = typedList(value);
	if (entries.length === 0 || THOUSANDS_IN_LIST.test(value)) {
		throw new ConfigurationError(
			`${what} is "${value}", which is not a clear list`,
			'Put a comma and a space between entries, and no comma in a number.',
		);
	}
	const tests = entries.map((entry) => {
		if (!isReference(entry)) return equals(field, entry, what);
		const other = fieldExpression(entry, what);
		return `(kind(${other}) == "list" ? ${field} in ${other} : ${field} == ${other})`;
	});
	return `(${tests.join(' || ')})`;
};

const contains: Compare = (field, value, what) => {
	const [text, part] = asTexts(field, value, what);
	const inList = `${field}.exists(entry, ${equals('entry', value, what)})`;
	return `(kind(${field}) == "list" ? ${inList} : ${text}.contains(${part}))`;
};

const not =
	(compare: Compare): Compare =>
	(...given) =>
		`!(${compare(...given)})`;

export const COMPARISONS = {
	contains: { name: 'Contains', compare: contains },
	notContains: { name: 'Does Not Contain', compare: not(contains) },
	equals: { name: 'Is', compare: equals },
	atLeast: { name: 'Is at Least', compare: ordering('>=') },
	atMost: { name: 'Is at Most', compare: ordering('<=') },
	greater: { name: 'Is Greater Than', compare: ordering('>') },
	less: { name: 'Is Less Than', compare: ordering('<') },
	notEquals: { name: 'Is Not', compare: not(equals) },
	notOneOf: { name: 'Is Not One Of', compare: not(oneOf) },
	oneOf: { name: 'Is One Of', compare: oneOf },
};

export interface ComparisonForm {
	field?: string;
	comparison?: keyof typeof COMPARISONS;
	value?: string;
}

export interface Condition {
	expression: string;
	/** As a person reads it: "amount is greater than 500". */
	words: string;
}

export function comparison(form: ComparisonForm, rule: string): Condition {
	const field = fieldExpression(form.field, `The field of ${rule}`);
	const value = typedText(form.value);
	if (!value) {
		throw new ConfigurationError(`The value of ${rule} is empty`, 'For empty text, write "".');
	}
	const { name, compare } = COMPARISONS[form.comparison ?? 'greater'];
	return {
		expression: compare(field, value, `The value of ${rule}`),
		words: `${field.replace(/^args\./, '')} ${name.toLowerCase()} ${value}`,
	};
}
