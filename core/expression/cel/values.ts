import type { Json } from '../../base/json';

export class Duration {
	constructor(readonly ms: number) {}
}

export type Value = string | number | boolean | null | Date | Duration | Value[] | ValueMap;
export interface ValueMap {
	[key: string]: Value;
}

interface Kinds {
	text: string;
	number: number;
	boolean: boolean;
	null: null;
	time: Date;
	duration: Duration;
	list: Value[];
	map: ValueMap;
}
export type Kind = keyof Kinds;

/** Its message reaches the audit log, so it names kinds and source text, and never a value. */
export class EvaluationError extends Error {
	override name = 'EvaluationError';
}

export function kindOf(value: Value): Kind {
	if (typeof value === 'string') return 'text';
	if (typeof value === 'number' && Number.isFinite(value)) return 'number';
	if (typeof value === 'boolean') return 'boolean';
	if (typeof value !== 'object') throw new EvaluationError('a value is not JSON');
	if (value === null) return 'null';
	if (Array.isArray(value)) return 'list';
	if (value instanceof Date) return 'time';
	return value instanceof Duration ? 'duration' : 'map';
}

export function asKind<K extends Kind>(kind: K, value: Value): Kinds[K] {
	const found = kindOf(value);
	if (found !== kind) throw new EvaluationError(`expected ${kind}, found ${found}`);
	return value as Kinds[K];
}

export const asText = (value: Value): string => asKind('text', value);
export const asNumber = (value: Value): number => asKind('number', value);
export const asList = (value: Value): Value[] => asKind('list', value);

/** Own fields and list items only. Undefined when there is none. */
export function member(container: Value, key: Value): Value | undefined {
	if (Array.isArray(container)) return container[asNumber(key)];
	const map = asKind('map', container);
	const name = typeof key === 'number' ? String(key) : asText(key);
	return Object.hasOwn(map, name) ? map[name] : undefined;
}

export function toJson(value: Value): Json {
	if (kindOf(value) === 'map') {
		const entries = Object.entries(value as ValueMap).filter(([, item]) => item !== undefined);
		return Object.fromEntries(entries.map(([key, item]) => [key, toJson(item)]));
	}
	if (Array.isArray(value)) return value.map(toJson);
	if (value instanceof Date) return value.toISOString();
	return value instanceof Duration ? `${value.ms / 1000}s` : (value as Json);
}
