import { isWithin } from '../base/path';
import type { Path } from '../base/rewriteJson';
import { REDACTED } from './secrets/marker';

const JSON_FIELD =
	/(\\?")([^"\\]{1,80})\1\s{0,8}:\s{0,8}(\\"(?:[^"\\]|\\[^"])*(?:\\")?|"(?:[^"\\]|\\.)*"?|[\w.+-]+)/g;

/** n8n gives a list of one row as that row, which `*.name` must cover as it would two. */
function asRow(steps: Array<string | number>): Array<string | number> {
	return typeof steps[0] === 'string' ? [0, ...steps] : steps;
}

/**
 * A pattern may leave out list positions, so `note` covers the note of each record in a list. It also
 * starts afresh in a text that holds JSON, such as an MCP text block. Letter case does not count.
 */
export function isDeclared(path: Path, patterns: string[]): boolean {
	if (patterns.length === 0) return false;
	const starts = [0, ...path.flatMap((step, i) => (step === null ? [i] : []))];
	const forms = starts
		.map((start) => path.slice(start).filter((step) => step !== null))
		.flatMap((steps) => [steps, steps.filter((step) => typeof step === 'string'), asRow(steps)])
		.map((steps) => steps.map((step) => String(step).toLowerCase()));
	return patterns.some((pattern) => forms.some((form) => isWithin(form, pattern.toLowerCase())));
}

/** In JSON that is cut short, or stands among other text, only a field's own name can be told. */
export function hideDeclaredFields(text: string, patterns: string[]): string {
	if (patterns.length === 0 || !text.includes('"')) return text;
	const names = patterns.flatMap((pattern) =>
		[pattern, pattern.split('.').at(-1)].map((name) => name?.toLowerCase()),
	);
	return text.replace(JSON_FIELD, (all, quote: string, name: string, value: string) =>
		names.includes(name.toLowerCase())
			? all.slice(0, -value.length) + quote + REDACTED + quote
			: all,
	);
}
