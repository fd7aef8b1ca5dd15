import type { Json } from '../json';
import { cutJson } from '../result/cutJson';
import { rewriteJson } from '../result/rewriteJson';
import { textsIn } from '../session/identifiers';
import { forAudit, isDeclared, redact, REDACTED } from './redact';

/** Anything shorter turns up in ordinary text by chance. */
const MIN_LENGTH = 4;
/** Far more than an audit row keeps, so that a value split by this cut is not in the row. */
const SEARCHED_BYTES = 65_536;

function hider(args: Json, paths: string[]): (text: string) => string {
	const declared: Json[] = [];
	rewriteJson(args, {
		text: (same) => same,
		replace: (value, path) => (isDeclared(path, paths) ? declared.push(value) : undefined),
	});
	const values = textsIn(declared)
		.filter((value) => value.length >= MIN_LENGTH)
		.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
		.sort((a, b) => b.length - a.length);
	return (text) => values.reduce((hidden, value) => hidden.replaceAll(value, REDACTED), text);
}

/** A service's error may quote an argument that the tool's `redact` keeps out of the log. */
export function hideDeclared(text: string, args: Json, paths: string[]): string {
	return paths.length === 0 ? text : hider(args, paths)(text);
}

/** A result may echo such an argument under another name. */
export function resultForAudit(result: Json, args: Json, paths: string[]): Json {
	if (paths.length === 0) return forAudit(result);
	const searched = cutJson(redact(result, paths), SEARCHED_BYTES);
	return forAudit(rewriteJson(searched, { text: hider(args, paths) }));
}
