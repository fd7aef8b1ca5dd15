import { ConfigurationError } from '../errors';

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const ROOTED = /^(args|facts|caller|session|tool)\./;
const IDENTIFIER = /^[A-Za-z_]\w*$/;

export function isTypedNumber(text: string): boolean {
	return NUMBER.test(text);
}

export function isReference(text: string): boolean {
	return ROOTED.test(text);
}

/** "1,000" is a thousand to some and one to others, so only one way of writing a number is taken. */
export function typedNumber(text: string, what: string): number {
	if (isTypedNumber(text)) return Number(text);
	throw new ConfigurationError(
		`${what} is "${text}", which is not a plain number`,
		'Write digits with a point for decimals, and no commas or currency sign, as in 1250.50.',
	);
}

/** A dotted field as a rule reads it. A bare name, such as `amount`, is one of the arguments. */
export function fieldExpression(typed: string): string {
	const field = typed.trim();
	if (!field)
		throw new ConfigurationError('A field is left empty', 'Name an argument, such as "amount".');
	const [root, ...steps] = (isReference(field) ? field : `args.${field}`).split('.');
	const access = (step: string): string => {
		if (IDENTIFIER.test(step)) return `.${step}`;
		return `[${/^\d+$/.test(step) ? step : JSON.stringify(step)}]`;
	};
	return root + steps.map(access).join('');
}
