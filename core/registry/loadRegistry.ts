import { ConfigurationError } from '../errors';
import { isObject } from '../json';
import { RecentCache } from '../recentCache';
import { compileRegistry } from './compileRegistry';
import { RegistryError } from './entry';
import { parseRegistryText } from './parseRegistryText';
import type { Registry } from './types';

const byText = new RecentCache<string, Registry>(32);

function load(text: string): Registry {
	const { value, lineOf } = parseRegistryText(text);
	if (!isObject(value))
		throw new ConfigurationError('The registry needs "tools:", with each tool under its name.');
	try {
		return compileRegistry(value);
	} catch (error) {
		if (!(error instanceof RegistryError)) throw error;
		throw new ConfigurationError(`Registry line ${lineOf(error.location)}, ${error.message}`);
	}
}

/** Reads YAML or JSON. Throws a `ConfigurationError` that names the line of the first mistake. */
export function loadRegistry(text: string): Registry {
	return byText.getOrCreate(text, () => load(text));
}
