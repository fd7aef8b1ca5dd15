import type { Json, JsonObject } from '../base/json';
import type { Exchange } from './types';

/** What a call asked for. */
export interface Asked {
	tool?: string;
	arguments?: JsonObject;
	/** Its last request that writes, where that is known. */
	request?: Exchange;
}

function valuesIn(value: Json): Json[] {
	const values = [value];
	// An array visits what is added while it is read.
	for (const one of values) {
		if (typeof one === 'object' && one !== null)
			for (const part of Object.values(one)) values.push(part);
	}
	return values.filter((one) => typeof one !== 'object');
}

const stepsOf = (request?: Exchange): string[] => request?.path.split('/').filter(Boolean) ?? [];

/** "declined" is what a call gets that says "decline" in its tool's name, its address or a value. */
export function askedForStatus(
	status: string,
	{ tool = '', arguments: args = {}, request }: Asked,
): boolean {
	const named = tool.replace(/(?<=[a-z])(?=[A-Z])/g, '_').split(/[\W_]+/);
	const said = [...stepsOf(request).slice(-1), ...valuesIn(args).map(String)];
	const word = status.trim().toLowerCase();
	const isVerb = (verb: string): boolean => word === verb.toLowerCase().replace(/e?$/, 'ed');
	// In a name such as "retry_failed", the word itself asks for nothing.
	return named.some(isVerb) || said.some((text) => isVerb(text) || text.toLowerCase() === word);
}

/**
 * Whether an answer is a record that was there before, and that the call edited. Its status is then
 * the record's own, and no report on the call. An action on it, such as a capture, is no edit.
 */
export function editedRecord(
	record: JsonObject,
	{ arguments: args = {}, request }: Asked,
): boolean {
	if (typeof record.id !== 'string' && typeof record.id !== 'number') return false;
	const id = String(record.id);
	const isAddressed =
		stepsOf(request)
			.at(-1)
			?.replace(/\.json$/, '') === id;
	// A PUT may also create a record under an id that its sender chose.
	if (isAddressed && request!.method !== 'PUT') return true;
	const given = valuesIn(args);
	const changes = given.filter((value) => String(value) !== id);
	if (changes.length === given.length && !stepsOf(request).includes(id)) return false;
	const shown = new Set(valuesIn(record));
	const tookText = changes.every((value) => typeof value === 'string' && shown.has(value));
	return tookText && changes.some((text) => isAddressed || /\s/.test(String(text)));
}
