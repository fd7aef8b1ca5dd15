import { ConfigurationError } from '../base/errors';
import { typedText, unquoted } from './typed';

const ROOTED = /^(args|facts|caller|session|tool)[.[]/i;
const STEP = /\[\s*("[^"]*"|'[^']*'|\d+)\s*\]|[^.[\]]+/g;
const IDENTIFIER = /^(?!(?:in|null|true|false)$)[A-Za-z_]\w*$/;

/** The steps of `items.0.sku`, `items[0].sku` or `headers["x.y"]`. */
export function pathSteps(text: string): string[] {
	return [...text.matchAll(STEP)].map(([step, bracketed]) =>
		bracketed ? (unquoted(bracketed) ?? bracketed) : step.trim(),
	);
}

export function isReference(text: string): boolean {
	return ROOTED.test(text);
}

function access(step: string): string {
	if (IDENTIFIER.test(step)) return `.${step}`;
	return `[${/^(0|[1-9]\d{0,14})$/.test(step) ? step : JSON.stringify(step)}]`;
}

/** A field as a rule reads it. A bare name, such as `amount`, is one of the arguments. */
export function fieldExpression(typed: unknown, what: string): string {
	const text = typedText(typed);
	const field = unquoted(text) ?? text;
	const [root, ...steps] = [...(isReference(field) ? [] : ['args']), ...pathSteps(field)];
	if (steps.length === 0) {
		throw new ConfigurationError(`${what} is empty`, 'Name an argument, such as amount.');
	}
	return root.toLowerCase() + steps.map(access).join('');
}
