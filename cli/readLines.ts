import { isUtf8 } from 'node:buffer';
import type { Refusal } from '../core';
import { malformed, tooLarge } from '../core/registry';

export type Line = { number: number } & ({ text: string } | { refusal: Refusal });

/**
 * Every line, blank ones too, holding at most one in memory. `node:readline` would put U+FFFD for
 * bad bytes, and end a line at U+2028, which JSON allows inside a string.
 */
export async function* readLines(
	chunks: AsyncIterable<Buffer>,
	maxBytes: number,
): AsyncIterable<Line> {
	let number = 0;
	// One character for each byte, until the line is whole.
	let pending = '';
	let afterReturn = false;
	const take = (): Line => {
		const bytes = Buffer.from(pending, 'latin1');
		pending = '';
		number++;
		if (bytes.length > maxBytes) {
			return { number, refusal: tooLarge(`The line is longer than ${maxBytes} bytes.`) };
		}
		return isUtf8(bytes)
			? { number, text: bytes.toString().trim() }
			: { number, refusal: malformed('The line is not UTF-8 text. Save the file as UTF-8.') };
	};

	for await (const chunk of chunks) {
		const text = chunk.toString('latin1');
		const pieces = text.slice(afterReturn && text[0] === '\n' ? 1 : 0).split(/\r\n?|\n/);
		afterReturn = text.endsWith('\r');
		for (const [index, piece] of pieces.entries()) {
			if (index > 0) yield take();
			if (pending.length <= maxBytes) pending += piece;
		}
	}
	if (pending) yield take();
}
