import { ConfigurationError, messageOf } from '../../core';

/** A JSON field gives text when it is typed in, and a value when it is an expression. */
export function jsonParameter<Value>(given: unknown, label: string): Value | undefined {
	if (typeof given !== 'string') return given as Value;
	try {
		return given.trim() === '' ? undefined : (JSON.parse(given.trim()) as Value);
	} catch (error) {
		throw new ConfigurationError(`${label} is not JSON`, messageOf(error));
	}
}
