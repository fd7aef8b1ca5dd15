import type { Json } from '../core';
import { firstCharacters, visibleText } from './visibleText';
import { counted } from './wording';

const OPEN_CHARACTERS = 600;
const OPEN_LINES = 12;
const OPEN_ROWS = 25;
/** Deeper than this there is no room to indent on a phone, and a value is written as JSON. */
const INDENTED_LEVELS = 4;

/** The whole of a value. Text is in quotes, which sets it apart from numbers, true, false and null. */
export function valueHtml(value: Json | undefined, level: number = 0): string {
	if (value === undefined) return '<span class="muted">not set</span>';
	if (typeof value === 'string')
		return folded(value, (html) => `<span class="text">"${html}"</span>`);
	if (typeof value === 'object' && value !== null && level < INDENTED_LEVELS) {
		const entries = Object.entries(value);
		const label = (key: string): string => (Array.isArray(value) ? `[${key}]` : key);
		if (entries.length)
			return valueRows(
				entries.map(([key, item]) => [label(key), item]),
				level + 1,
			);
	}
	return folded(JSON.stringify(value), (html) => `<code>${html}</code>`);
}

export function valueRows(entries: Array<[string, Json]>, level: number = 1): string {
	const list = (rows: Array<[string, Json]>): string =>
		`<dl>${rows.map(([key, value]) => row(key ? visibleText(key) : '""', valueHtml(value, level))).join('')}</dl>`;
	const rest = entries.slice(OPEN_ROWS);
	const more = rest.length ? fold(`${counted(rest.length, 'more value')}`, list(rest)) : '';
	return list(entries.slice(0, OPEN_ROWS)) + more;
}

export function row(labelHtml: string, html: string): string {
	return `<div${html.startsWith('<dl>') ? ' class="group"' : ''}><dt>${labelHtml}</dt><dd>${html}</dd></div>`;
}

function folded(text: string, wrap: (html: string) => string): string {
	const start = firstCharacters(text, OPEN_CHARACTERS).split('\n', OPEN_LINES).join('\n');
	if (start === text) return wrap(visibleText(text));
	const summary = `Show all ${counted([...text].length, 'character')}`;
	return `<div class="long">${fold(summary, wrap(visibleText(text)))}<div>${wrap(`${visibleText(start)}…`)}</div></div>`;
}

function fold(summary: string, html: string): string {
	return `<details><summary>${summary}</summary>${html}</details>`;
}
