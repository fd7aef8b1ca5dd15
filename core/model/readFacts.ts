import { ConfigurationError } from '../base/errors';
import { isObject, type Json, type JsonObject } from '../base/json';

/** Facts travel in the seal, and so in every later item. */
const MAX_FACTS_LENGTH = 1_048_576;
const FACT_NAME = /^[A-Za-z]\w*$/;

/** Named values as plain JSON. One whose lookup gave nothing is absent, so that reading it denies. */
export function readFacts(named: Array<{ name: string; value: unknown }>): JsonObject {
	const facts = new Map<string, unknown>();
	for (const { name: typed, value } of named) {
		const name = typed.trim();
		if (!FACT_NAME.test(name) || facts.has(name)) {
			throw new ConfigurationError(
				`"${name}" cannot name a fact`,
				'Give each fact a name of its own, made of letters, digits and underscores, such as "order".',
			);
		}
		// A whole item mapped as a fact must not bring the call's own fields with it.
		const own = isObject(value) ? { ...value, toolCall: undefined, approval: undefined } : value;
		facts.set(name, isObject(value) && 'toolCall' in value ? own : value);
	}
	const text = JSON.stringify(Object.fromEntries(facts));
	if (text.length > MAX_FACTS_LENGTH) {
		throw new ConfigurationError(
			'The facts of one call are larger than 1 MB',
			'Map only the records that the rules read.',
		);
	}
	return JSON.parse(text) as Record<string, Json>;
}
