import { once } from 'node:events';
import type { Writable } from 'node:stream';
import { ConfigurationError, messageOf, StoreError } from '../core';

export interface Terminal {
	stdin: AsyncIterable<Buffer>;
	stdout: Writable;
	stderr: Writable;
	env: Partial<Record<string, string>>;
}

/** These could drive the terminal, or end a line for a program that reads the output. */
const UNPRINTABLE = /(?!\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** The escapes are JSON's, so JSON keeps its value. */
function printable(text: string): string {
	return text.replace(
		UNPRINTABLE,
		(sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
}

/** Waits for a slow reader, so that output never piles up in memory. */
export async function print({ stdout }: Terminal, text: string): Promise<void> {
	if (!stdout.write(printable(text))) await once(stdout, 'drain');
}

export async function printJson(terminal: Terminal, value: unknown): Promise<void> {
	await print(terminal, `${JSON.stringify(value)}\n`);
}

export function warn({ stderr }: Terminal, message: string): void {
	stderr.write(`tool-guard: ${printable(message)}\n`);
}

/** The words for an error that the user can mend. Any other is a fault here, and is thrown again. */
export function explain(error: unknown): string {
	if (error instanceof StoreError) return error.message;
	if (/^Maximum call stack/.test(messageOf(error))) return 'The input is nested too deeply.';
	if (!(error instanceof ConfigurationError)) throw error;
	return error.help ? `${error.message.replace(/\.?$/, '.')} ${error.help}` : error.message;
}
