import type { Json } from '../base/json';
import { cutJson } from '../base/cutJson';
import { rewriteJson } from '../base/rewriteJson';
import { textsIn } from './textsIn';
import { hideDeclaredFields, isDeclared } from './declaredPaths';
import { forAudit, redact, REDACTED, SEARCHED_BYTES } from './redact';
import { cutQueries } from './secrets/links';

/** Anything shorter turns up in ordinary text by chance. */
const MIN_LENGTH = 4;

export function declaredValues(args: Json, paths: string[]): Json[] {
	const declared: Json[] = [];
	if (paths.length === 0) return declared;
	rewriteJson(args, {
		text: (same) => same,
		replace: (value, path) => (isDeclared(path, paths) ? declared.push(value) : undefined),
	});
	return declared;
}

function hider(declared: Json[]): (text: string) => string {
	const values = textsIn(declared)
		.filter((value) => value.length >= MIN_LENGTH)
		.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
		.sort((a, b) => b.length - a.length);
	return (text) => values.reduce((hidden, value) => hidden.replaceAll(value, REDACTED), text);
}

/** A service's error may quote an argument that the tool's `redact` keeps out of the log. */
export function hideDeclared(text: string, args: Json, paths: string[]): string {
	return paths.length === 0
		? text
		: hider(declaredValues(args, paths))(hideDeclaredFields(text, paths));
}

/** Without the declared paths, and without the arguments' values for them under any other name. */
export function withoutDeclared(value: Json, args: Json, paths: string[]): Json {
	return withoutValues(value, declaredValues(args, paths), paths);
}

export function withoutValues(value: Json, declared: Json[], paths: string[]): Json {
	const hide = hider(declared);
	return rewriteJson(cutJson(redact(value, paths), SEARCHED_BYTES), {
		text: hide,
		replace: (part) =>
			typeof part === 'number' && hide(String(part)) === REDACTED ? REDACTED : undefined,
	});
}

/** Any part of a link's query may be what opens it. */
export function resultForAudit(result: Json, args: Json, paths: string[]): Json {
	return forAudit(rewriteJson(withoutDeclared(result, args, paths), { text: cutQueries }));
}
