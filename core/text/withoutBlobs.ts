import { isObject, type Json } from '../base/json';
import { rewriteJson } from '../base/rewriteJson';

/** A model can copy a shorter one, such as a cursor or a signature, into its next call. */
const MIN_LENGTH = 8000;
const RUN = /(?<![\w+/-])[\w+/-]{60}[\w+/-]*={0,2}/g;
/** As mail, PEM and Ruby break Base64 into lines. */
const LINE_WIDTHS = [60, 64, 72, 76];
const LINE_BREAK = /^(?:\r?\n|(?:\\r)?\\n)$/;
const LAST_LINE = /^\r?\n[\w+/-]{1,59}={0,2}(?=\r?\n|$)/;

type Span = [start: number, end: number];

/** Long numbers, gene sequences, rules and joined words are text. So is a column of hashes. */
function isEncoded(run: string): boolean {
	const sample = run.slice(0, MIN_LENGTH);
	if (/^\d+$/.test(sample) || /^(?=.*C)(?=.*G)[ACGTUN\s]+$/i.test(sample)) return false;
	if (sample.includes('\n') && /^[\da-f\s]+$/i.test(sample)) return false;
	return sample.replace(/[^_-]/g, '').length < sample.length / 10 || /[A-Z].*\d/.test(sample);
}

/** Unbroken runs of Base64's alphabet, with the lines of a wrapped one joined. */
function runsIn(text: string): Span[] {
	const runs: Span[] = [];
	let width = 0;
	for (const { 0: run, index } of text.matchAll(RUN)) {
		const last = runs.at(-1);
		const goesOn =
			last &&
			LINE_WIDTHS.includes(width) &&
			run.length <= width &&
			LINE_BREAK.test(text.slice(last[1], index));
		if (goesOn) last[1] = index + run.length;
		else runs.push([index, index + run.length]);
		width = run.length;
	}
	return runs.filter(([start, end]) => end - start >= MIN_LENGTH);
}

function note(length: number): string {
	return `[left out: ${Math.round(length / 1000)} kB of encoded data]`;
}

function textWithout(text: string): string {
	if (text.length < MIN_LENGTH) return text;
	let [kept, position] = ['', 0];
	for (const [start, end] of runsIn(text)) {
		const run = text.slice(start, end);
		if (!isEncoded(run)) continue;
		const mayGoOn = run.includes('\n') && !run.endsWith('=');
		const rest = (mayGoOn && LAST_LINE.exec(text.slice(end, end + 66))?.[0]) || '';
		kept += text.slice(position, start) + note(run.length);
		position = end + rest.length;
	}
	return kept + text.slice(position);
}

/** As Node.js writes bytes in JSON, such as a database's binary column. */
function bytesIn(value: Json): number {
	return isObject(value) && value.type === 'Buffer' && Array.isArray(value.data)
		? value.data.length
		: 0;
}

/** The value with a note in place of each encoded file. Undefined if it holds none. */
export function withoutBlobs(value: Json): Json | undefined {
	const whole = JSON.stringify(value) ?? '';
	if (whole.length < MIN_LENGTH || (whole.search(RUN) < 0 && !whole.includes('Buffer')))
		return undefined;
	let found = false;
	const rewritten = rewriteJson(value, {
		text(text) {
			const kept = textWithout(text);
			found ||= kept !== text;
			return kept;
		},
		replace(part) {
			if (bytesIn(part) < MIN_LENGTH / 2) return undefined;
			found = true;
			return note(bytesIn(part));
		},
	});
	return found ? rewritten : undefined;
}
