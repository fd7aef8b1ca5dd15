import type { Json } from '../json';
import { rewriteJson } from '../result/rewriteJson';
import { textsIn } from '../session/identifiers';
import { isDeclared, REDACTED } from './redact';

/** Anything shorter turns up in ordinary text by chance. */
const MIN_LENGTH = 4;

/** A service's error may quote an argument that the tool's `redact` keeps out of the log. */
export function hideDeclared(text: string, args: Json, paths: string[]): string {
	if (paths.length === 0) return text;
	const declared: Json[] = [];
	rewriteJson(args, {
		text: (same) => same,
		replace: (value, path) => (isDeclared(path, paths) ? declared.push(value) : undefined),
	});
	return textsIn(declared)
		.filter((value) => value.length >= MIN_LENGTH)
		.flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
		.sort((a, b) => b.length - a.length)
		.reduce((hidden, value) => hidden.replaceAll(value, REDACTED), text);
}
