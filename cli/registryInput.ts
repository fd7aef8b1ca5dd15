import { ConfigurationError } from '../core';
import { loadRegistry, type Registry } from '../core/registry';
import type { Invocation, Option } from './command';
import { readBytes, readText } from './files';
import { readLines, type Line } from './readLines';
import { explain, warn } from './terminal';

/** Besides its arguments, a line holds the provider's envelope, the caller and the facts. */
const LINE_ROOM_BYTES = 2 * 1024 * 1024;

export const REGISTRY_OPTION: Option = {
	value: 'FILE',
	help: 'A registry in YAML or JSON, or a list of tool definitions',
};

export const CALL_OPTIONS: Record<string, Option> = {
	registry: REGISTRY_OPTION,
	environment: { value: 'NAME', help: 'Where the calls are made (default: production)' },
	tool: { value: 'NAME', help: 'Each call is the bare arguments of this tool' },
};

export function environmentOf({ options }: Invocation): string {
	return options.environment ?? 'production';
}

export function registryIn(file: string, text: string): Registry {
	try {
		return loadRegistry(text);
	} catch (error) {
		throw new ConfigurationError(`${file}: ${explain(error)}`);
	}
}

export async function givenRegistry({ options, terminal }: Invocation): Promise<Registry> {
	const file = options.registry;
	if (!file) throw new ConfigurationError('Name the registry with --registry FILE.');
	return registryIn(file, await readText(file, terminal));
}

/** The lines of the file, or of standard input, that are not blank. */
export async function* givenLines(
	{ files: [file = '-'], options, terminal }: Invocation,
	{ sizeLimits }: Registry,
): AsyncIterable<Line> {
	if (file === '-' && options.registry === '-') {
		throw new ConfigurationError('The registry and the calls cannot both be standard input.');
	}
	const maxBytes = sizeLimits.maxBytes * 2 + LINE_ROOM_BYTES;
	let count = 0;
	for await (const line of readLines(readBytes(file, terminal), maxBytes)) {
		if ('text' in line && line.text === '') continue;
		if (count++ === 0 && 'text' in line && /^[[{]$/.test(line.text)) {
			warn(terminal, 'The input looks indented. Put each call on one line, as "jq -c" does.');
		}
		yield line;
	}
	if (count === 0) warn(terminal, 'The input is empty, so nothing was checked.');
}
