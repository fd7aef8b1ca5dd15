import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { ConfigurationError, messageOf } from '../core';
import type { Terminal } from './terminal';

const REASONS: Partial<Record<string, string>> = {
	ENOENT: 'There is no such file.',
	EISDIR: 'It is a folder. Name the files in it.',
	EACCES: 'Permission is denied.',
};

/** The file "-" is standard input. */
export async function* readBytes(file: string, terminal: Terminal): AsyncIterable<Buffer> {
	try {
		yield* file === '-' ? terminal.stdin : createReadStream(file);
	} catch (error) {
		const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
		throw new ConfigurationError(`${file} cannot be read`, reason);
	}
}

export async function readText(file: string, terminal: Terminal): Promise<string> {
	const bytes = await buffer(readBytes(file, terminal));
	if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
	throw new ConfigurationError(`${file} is not UTF-8 text`, 'Save it as UTF-8.');
}
