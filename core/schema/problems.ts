import { normalizeText } from '../base/normalizeText';
import type { Json, JsonObject } from '../base/json';
import { nearest } from '../base/nearest';
import { isWithin } from '../base/path';
import { dotted, quote, quoteAll } from '../proposal/echo';
import type { Issue } from '../model/refusal';
import type { Checked } from './types';
import { valuesMessage } from './wording';

export interface Problem {
	path: string[];
	rule: string;
	message: string;
	/** The nearest key or value, which gives away roughly what was sent. */
	suggestion?: string;
	/** For `type`, `enum` and `const`: what would do, so that a choice can list all of them. */
	expected?: Json[];
}

const MAX_ISSUES = 20;

export function valueProblem(path: string[], rule: string, expected: Json[], value: Json): Problem {
	const words = expected.filter((allowed) => typeof allowed === 'string');
	const suggestion = typeof value === 'string' ? nearest(value, words) : undefined;
	// Otherwise the refusal would ask for a value that looks just like the one it got.
	const composed = typeof value === 'string' && normalizeText(value, 'NFC');
	const looksSame = words.some((word) => word.normalize() === composed);
	const cause = looksSame ? ', with accents in the same Unicode form (NFC or NFD)' : '';
	return { path, rule, expected, suggestion, message: valuesMessage(expected) + cause };
}

export function unknownField(key: string, fields: string[], value: Json): Problem {
	const absent = fields.filter((field) => !Object.hasOwn(value as JsonObject, field));
	const suggestion = nearest(key, absent);
	const known = suggestion || !fields.length ? '' : `; the fields are ${quoteAll(fields)}`;
	const message = `is not a known field${known}`;
	return { path: [key], rule: 'additionalProperties', message, suggestion };
}

function toIssue(problem: Problem, redact: string[], declared: ReadonlySet<string>): Issue {
	const { path, rule, message, suggestion } = problem;
	const isRedacted = (steps: string[]): boolean => redact.some((at) => isWithin(steps, at));
	// Inside a redacted value, a key that the schema does not name is part of the secret.
	const shown = path.map((step, i) =>
		isRedacted(path.slice(0, i)) && !declared.has(step) && !/^\d{1,4}$/.test(step) ? '*' : step,
	);
	const hint = suggestion && !isRedacted(path) ? ` (did you mean ${quote(suggestion)}?)` : '';
	return { path: dotted(shown), rule, message: message + hint };
}

export function toFailure(
	problems: Problem[],
	redact: string[],
	declared: ReadonlySet<string>,
): Checked {
	const lines = new Map<string, Issue>();
	const wrongType = new Set<string>();
	for (const problem of problems) {
		const issue = toIssue(problem, redact, declared);
		if (wrongType.has(issue.path)) continue;
		if (issue.rule === 'type') wrongType.add(issue.path);
		lines.set(`${issue.path || 'The value'} ${issue.message}`, issue);
	}
	const more = lines.size > MAX_ISSUES ? '; and more' : '';
	const message = [...lines.keys()].slice(0, MAX_ISSUES).join('; ') + more;
	return { ok: false, issues: [...lines.values()].slice(0, MAX_ISSUES), message };
}
