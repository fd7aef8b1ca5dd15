import { ConfigurationError, messageOf } from '../base/errors';
import { pattern } from '../expression/cel/text';
import { fieldExpression, isReference, pathSteps } from './fieldPath';
import { withinHours } from './openingHours';
import { outsideDomains, recipients, unwrittenAddress } from './recipients';
import { isTypedNumber, typedList, typedNumber, typedText, unquoted } from './typed';

const DATE = /^\d{4}-\d\d-\d\d([T ]\d.*)?$/;
const COMMA_IN_NUMBER = /^-?\d+(,\d+)+(\.\d+)?$/;
const DECIMALS = JSON.stringify('^-?[0-9]{1,15}[.][0-9]{1,30}$');
const THOUSANDS_IN_LIST = /\d,0\d\d(?!\d)/;

/** Takes a field's expression, the typed value and the value's name in an error. Gives CEL. */
type Compare = (field: string, value: string, what: string, timeZone?: string) => string;

const DAYS_FROM_NOW: Record<string, number> = { yesterday: -1, today: 0, tomorrow: 1 };

/** A typed number, or a field that holds one. Databases often give their decimals as text. */
export function amount(value: string, what: string): string {
	return isReference(value)
		? `double(${fieldExpression(value, what)})`
		: String(typedNumber(value, what));
}

/** Compares calendar days. They are counted in UTC, where each has 24 hours. */
function byDay(field: string, operator: string, days: number, timeZone: string): string {
	const zone = JSON.stringify(timeZone);
	const isBare = `kind(${field}) == "text" && ${field}.matches("^[0-9]{4}-[0-9]{2}-[0-9]{2}$")`;
	const day = `timestamp(${isBare} ? ${field} : timestamp(${field}, ${zone}).date(${zone}), "UTC")`;
	return `${day} ${operator} timestamp(now.date(${zone}), "UTC") + duration("${days * 24}h")`;
}

function ordering(operator: string): Compare {
	return (field, value, what, timeZone = 'UTC') => {
		const word = value.toLowerCase();
		if (word === 'now') return `timestamp(${field}) ${operator} now`;
		if (Object.hasOwn(DAYS_FROM_NOW, word))
			return byDay(field, operator, DAYS_FROM_NOW[word], timeZone);
		return DATE.test(value)
			? `timestamp(${field}) ${operator} timestamp(${JSON.stringify(value)})`
			: `double(${field}) ${operator} ${amount(value, what)}`;
	};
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

/** A record that is not there is empty too. */
const isEmpty: Compare = (field) => {
	const [root, ...steps] = pathSteps(field);
	const optional = steps.map((step) => `[?${/^\d+$/.test(step) ? step : JSON.stringify(step)}]`);
	const read = root === 'args' ? field : `${root}${optional.join('')}.orValue("")`;
	return `(kind(${read}) == "text" ? ${read}.trim() == "" : kind(${read}) in ["list", "map"] && size(${read}) == 0)`;
};

/** As on a paper form: `#` is a digit, `?` any one character, and `*` any text. Between slashes, RE2. */
const fitsPattern: Compare = (field, value, what) => {
	const marks: Record<string, string> = { '#': '[0-9]', '?': '.', '*': '.*' };
	const [, written, flag] = /^\/(.+)\/(i?)$/s.exec(value) ?? [];
	if (!written && /^\^|\\[dws]|\]\{|\][+*]/.test(value)) {
		throw new ConfigurationError(
			`${what} looks like a regular expression`,
			'Put it between slashes. Or write # for a digit, ? for any character and * for any text.',
		);
	}
	const plain = value.replace(/[#?*\\^$.|+()[\]{}]/g, (mark) => marks[mark] ?? `\\${mark}`);
	const source = written ? `${flag && '(?i)'}${written}` : `(?is)^${plain}$`;
	try {
		pattern(source);
	} catch (error) {
		throw new ConfigurationError(`${what} is not a pattern`, `It ${messageOf(error)}.`);
	}
	return `string(${field}).matches(${JSON.stringify(source)})`;
};

const PHONE = JSON.stringify('^[+]?[0-9][0-9 ().-]{6,}$');

/** A record may hold the ID as a number, an address in capitals, or a phone number with spaces. */
const isSender: Compare = (field) => {
	const text = `string(${field}).trim()`;
	const asPhone = `${text}.matches(${PHONE}) && caller.sender.matches(${PHONE}) && lettersAndDigits(${text}) == lettersAndDigits(caller.sender)`;
	const asAddress = `caller.sender.contains("@") && ${text}.lowerAscii() == caller.sender.lowerAscii()`;
	return `(${field} != null && caller.sender != "" && (${text} == caller.sender || ${asAddress} || ${asPhone}))`;
};

const not =
	(compare: Compare): Compare =>
	(...given) =>
		`!(${compare(...given)})`;

const mayWrite =
	(dialect: string): Compare =>
	(field) =>
		`!onlyReads(${field}, "${dialect}")`;

interface Comparison {
	name: string;
	description?: string;
	compare: Compare;
	/** What the form asks for beside the field. A value, unless this says otherwise. */
	takes?: 'domains' | 'hours' | 'pattern' | 'nothing';
	/** What it gives for an optional argument that is left out. By default false, if it takes a value. */
	ifNotGiven?: boolean;
	/** It takes several fields, which `compare` gets as one list of the addresses in them. */
	isOnRecipients?: boolean;
}

const SQL_HELP = 'The SQL changes something, or it is not certain that it only reads';

const BY_KEY = {
	contains: { name: 'Contains', compare: contains },
	notContains: { name: 'Does Not Contain', compare: not(contains), ifNotGiven: true },
	notPattern: { name: 'Does Not Fit the Pattern', compare: not(fitsPattern), takes: 'pattern' },
	pattern: { name: 'Fits the Pattern', compare: fitsPattern, takes: 'pattern' },
	outsideDomains: {
		name: 'Has an Address Outside',
		description: 'A mail would go to another domain than yours. Cc and Bcc count too.',
		compare: outsideDomains,
		takes: 'domains',
		isOnRecipients: true,
	},
	unwrittenAddress: {
		name: 'Has an Address the User Did Not Write',
		description: 'Neither the user, the instructions nor a record gave it. Cc and Bcc count too.',
		compare: unwrittenAddress,
		takes: 'nothing',
		isOnRecipients: true,
	},
	equals: { name: 'Is', compare: equals },
	atLeast: { name: 'Is at Least', compare: ordering('>=') },
	atMost: { name: 'Is at Most', compare: ordering('<=') },
	empty: { name: 'Is Empty', compare: isEmpty, takes: 'nothing', ifNotGiven: true },
	greater: { name: 'Is Greater Than', compare: ordering('>') },
	less: { name: 'Is Less Than', compare: ordering('<') },
	notEquals: { name: 'Is Not', compare: not(equals), ifNotGiven: true },
	notEmpty: { name: 'Is Not Empty', compare: not(isEmpty), takes: 'nothing', ifNotGiven: false },
	notOneOf: { name: 'Is Not One Of', compare: not(oneOf), ifNotGiven: true },
	notSender: {
		name: 'Is Not the Sender',
		description:
			"It is not the ID, address or phone number of whoever wrote, so the record is someone else's",
		compare: not(isSender),
		takes: 'nothing',
	},
	oneOf: { name: 'Is One Of', compare: oneOf },
	outsideHours: { name: 'Is Outside the Hours', compare: not(withinHours), takes: 'hours' },
	withinHours: { name: 'Is Within the Hours', compare: withinHours, takes: 'hours' },
	writesMysql: {
		name: 'May Change Data in MySQL',
		description: SQL_HELP,
		compare: mayWrite('mysql'),
		takes: 'nothing',
	},
	writesPostgres: {
		name: 'May Change Data in Postgres',
		description: SQL_HELP,
		compare: mayWrite('postgres'),
		takes: 'nothing',
	},
} satisfies Record<string, Comparison>;

export const COMPARISONS: Record<keyof typeof BY_KEY, Comparison> = BY_KEY;

export interface ComparisonForm {
	field?: string;
	comparison?: keyof typeof COMPARISONS;
	value?: string;
	domains?: string;
	hours?: string;
	pattern?: string;
}

export interface Condition {
	expression: string;
	/** As a person reads it: "amount is greater than 500". */
	words: string;
	/** For a comparison of one argument. */
	argument?: {
		path: string[];
		/** The expression for a call that may leave it out. */
		ifOptional: string;
		/** The texts that it is tested to be, or not to be. */
		choices: string[];
	};
}

const ON_CHOICES = ['equals', 'notEquals', 'oneOf', 'notOneOf'];

/** What is not given contains nothing, and is neither equal to nor above anything. */
function onArgument(
	form: ComparisonForm,
	field: string,
	expression: string,
): Condition['argument'] {
	const { comparison: key = 'greater' } = form;
	const [root, ...path] = pathSteps(field);
	const { takes, ifNotGiven = takes === 'nothing' || takes === 'domains' ? undefined : false } =
		COMPARISONS[key];
	if (root !== 'args' || ifNotGiven === undefined || path.some((step) => /^\d+$/.test(step)))
		return undefined;
	const given = path
		.map((step, i) => {
			const parent = `args${path
				.slice(0, i)
				.map((name) => `[${JSON.stringify(name)}]`)
				.join('')}`;
			return `${JSON.stringify(step)} in ${parent} && ${parent}[${JSON.stringify(step)}] != null`;
		})
		.join(' && ');
	const value = typedText(form.value);
	const values = /oneOf/i.test(key) ? typedList(value) : [value];
	const takesNull = values.some((one) => /^null$/i.test(one));
	return {
		path,
		ifOptional: `(${given} ? ${expression} : ${ifNotGiven !== takesNull})`,
		choices:
			ON_CHOICES.includes(key) && !takesNull ? values.filter((one) => !isReference(one)) : [],
	};
}

export function comparison(form: ComparisonForm, rule: string, timeZone?: string): Condition {
	const { name, compare, takes, isOnRecipients } = COMPARISONS[form.comparison ?? 'greater'];
	const typed = isOnRecipients ? typedList(form.field) : [];
	const fields = (typed.length > 0 ? typed : [form.field]).map((field) =>
		takes === 'hours' && /^now$/i.test(typedText(field))
			? 'now'
			: fieldExpression(field, `The field of ${rule}`),
	);
	const value = takes === 'nothing' ? '' : typedText(form[takes ?? 'value']);
	if (!value && (!takes || takes === 'pattern')) {
		throw new ConfigurationError(
			`The value of ${rule} is empty`,
			'Fill it in, or compare with Is Empty.',
		);
	}
	const named = fields.map((field) => field.replace(/^args\./, '')).join(', ');
	// Only the first letter of a word, so that "MySQL" stays as it is.
	const verb = name.replace(/\b(?!Postgres)[A-Z](?=[a-z]+\b)/g, (first) => first.toLowerCase());
	const field = isOnRecipients ? recipients(fields) : fields[0];
	const expression = compare(field, value, `The value of ${rule}`, timeZone);
	return {
		expression,
		argument: onArgument(form, fields[0], expression),
		words: `${named} ${verb} ${value}`.trim(),
	};
}
