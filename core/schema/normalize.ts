import { normalizeText } from '../base/normalizeText';
import { domainToASCII } from 'node:url';
import { isObject, type Json } from '../base/json';
import { didYouMean } from '../base/nearest';
import { quote, quoteAll } from '../proposal/echo';
import { toDate, toDateTime } from './dates';
import { namesIn, schemasAt } from './declaredFields';
import { typesOf } from './keywords';
import type { Problem } from './problems';
import type { SchemaDocument } from './readSchema';
import { ContractError } from './types';

interface Normalizer {
	/** Undefined refuses the text. */
	apply(text: string): string | undefined;
	expected?: string;
}

export interface NormalizeStep {
	path: string[];
	names: string[];
}

/** Only the domain is lowered: the part before the @ may be case-sensitive. */
function toEmail(text: string): string | undefined {
	const match = /^([^\s@<>,;]{1,64})@([\p{L}\p{M}\p{N}.-]{1,255})$/u.exec(text.trim());
	const domain = match && domainToASCII(match[2]);
	return domain ? `${match[1]}@${domain}` : undefined;
}

/** The URL parser would drop line breaks and read a backslash as a slash, which is repair. */
function toUrl(text: string): string | undefined {
	const url = text.trim();
	return !/[\p{Cc}\\]/u.test(url) && /^[a-z][a-z\d+.-]*:\/\//i.test(url) && URL.canParse(url)
		? new URL(url).href
		: undefined;
}

const NORMALIZERS: Record<string, Normalizer> = {
	trim: { apply: (text) => text.trim() },
	upper: { apply: (text) => text.toUpperCase() },
	lower: { apply: (text) => text.toLowerCase() },
	nfc: { apply: (text) => normalizeText(text, 'NFC') },
	email: { apply: toEmail, expected: 'one email address, such as "name@example.com"' },
	url: { apply: toUrl, expected: 'a full URL, such as "https://example.com/page"' },
	date: { apply: toDate, expected: 'a real, unambiguous date: write it as YYYY-MM-DD' },
	datetime: { apply: toDateTime, expected: 'a time with its zone, such as "2025-03-31T14:30:00Z"' },
};

function checkPath(document: SchemaDocument, path: string[]): string | undefined {
	for (const [i, step] of path.entries()) {
		if (schemasAt(document, path.slice(0, i + 1)).length) continue;
		const parents = schemasAt(document, path.slice(0, i));
		const help = parents.some((parent) => isObject(parent) && typesOf(parent).includes('array'))
			? ' Write * for the items of an array.'
			: didYouMean(step, namesIn(document, parents));
		return `is not a declared field.${help}`;
	}
	const isText = (schema: Json): boolean =>
		!isObject(schema) || !schema.type || typesOf(schema).includes('string');
	return schemasAt(document, path).some(isText)
		? undefined
		: 'is not a string. For the strings in an array, end the path with ".*".';
}

export function planNormalizing(
	document: SchemaDocument,
	normalize: Record<string, string[]>,
): NormalizeStep[] {
	const known = Object.keys(NORMALIZERS);
	return Object.entries(normalize).map(([dotted, names]) => {
		const path = dotted.split('.');
		const location = ['normalize', dotted];
		const mistake = checkPath(document, path);
		if (mistake) throw new ContractError(`${quote(dotted)} ${mistake}`, location);
		const unknown = names.find((name) => !known.includes(name));
		if (unknown === undefined) return { path, names: [...names] };
		const help = didYouMean(unknown, known) || ` Use ${quoteAll(known)}.`;
		throw new ContractError(`${quote(unknown)} is not a normalizer.${help}`, location);
	});
}

function applyStep(value: Json, step: NormalizeStep, at: string[], problems: Problem[]): Json {
	if (at.length === step.path.length) {
		if (typeof value !== 'string') return value;
		let text = value;
		for (const rule of step.names) {
			const { apply, expected } = NORMALIZERS[rule];
			const next = apply(text);
			if (next === undefined) problems.push({ path: at, rule, message: `must be ${expected}` });
			text = next ?? text;
		}
		return text;
	}
	if (typeof value !== 'object' || value === null) return value;
	const wanted = step.path[at.length];
	const fields = value as Record<string, Json>;
	let copy: Record<string, Json> | undefined;
	for (const key of wanted === '*' ? Object.keys(fields) : [wanted]) {
		if (!Object.hasOwn(fields, key)) continue;
		const next = applyStep(fields[key], step, [...at, key], problems);
		if (next === fields[key]) continue;
		copy ??= (Array.isArray(value) ? [...value] : { ...value }) as Record<string, Json>;
		copy[key] = next;
	}
	return copy ?? value;
}

/** Copies only what changes, so the same value comes back if nothing does. */
export function normalize(value: Json, steps: NormalizeStep[], problems: Problem[]): Json {
	return steps.reduce((current, step) => applyStep(current, step, [], problems), value);
}
