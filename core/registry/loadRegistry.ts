import { ConfigurationError } from '../base/errors';
import { isObject, type Json, type JsonObject } from '../base/json';
import { RecentCache } from '../base/recentCache';
import { readToolDefinitions } from '../schema/toolDefinitions';
import { ContractError } from '../schema/types';
import { RegistryError, type Location } from '../settings/entry';
import { compileRegistry } from './compileRegistry';
import { TOOL_KEYS } from './compileTool';
import { parseRegistryText } from './parseRegistryText';
import { refuseLikelyMistakes } from './refuseLikelyMistakes';
import type { Registry } from './types';

/** A list has no place for these, and must not load as if they were in force. */
const CONTROL_KEYS = [...Object.keys(TOOL_KEYS), 'enforceCoverage'].filter(
	(key) => !['version', 'description', 'strict'].includes(key),
);

const byText = new RecentCache<string, Registry>(32);

/** Undefined unless `value` is a provider's list of tool definitions. */
function documentOfList(value: Json): JsonObject | undefined {
	const definitions = readToolDefinitions(value, CONTROL_KEYS);
	if (!definitions) return undefined;
	const { size, maxInvalidTries } = isObject(value) ? value : ({} as JsonObject);
	return {
		version: 1,
		tools: Object.fromEntries(definitions.map(({ name, ...tool }) => [name, tool])),
		...(size !== undefined && { size }),
		...(maxInvalidTries !== undefined && { maxInvalidTries }),
	};
}

/** Where a list defines a tool, whatever the provider wraps it in. */
function definitionOf(name: Location[number], value: Json): Location | undefined {
	if (typeof value !== 'object' || value === null) return undefined;
	if (isObject(value) && value.name === name) return [];
	for (const [key, item] of Object.entries(value)) {
		const rest = definitionOf(name, item);
		if (rest) return [key, ...rest];
	}
	return undefined;
}

function load(text: string): Registry {
	const { value, lineOf } = parseRegistryText(text);
	let listed: JsonObject | undefined;
	try {
		listed = documentOfList(value);
		const document = listed ?? value;
		if (isObject(document)) return refuseLikelyMistakes(compileRegistry(document));
	} catch (error) {
		if (!(error instanceof RegistryError || error instanceof ContractError)) throw error;
		const location = (listed && definitionOf(error.location[1], value)) ?? error.location;
		throw new ConfigurationError(`Registry line ${lineOf(location)}, ${error.message}`);
	}
	throw new ConfigurationError('The registry needs "tools:", with each tool under its name.');
}

/** Reads YAML or JSON. Throws a `ConfigurationError` that names the line of the first mistake. */
export function loadRegistry(text: string): Registry {
	return byText.getOrCreate(text, () => load(text));
}
