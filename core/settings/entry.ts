import { ConfigurationError } from '../base/errors';
import { isObject, type Json, type JsonObject } from '../base/json';
import { toList } from '../base/list';
import { didYouMean } from '../base/nearest';
import { parseDuration } from '../base/parseDuration';
import type { Keys } from './kinds';

const MAX_DURATION_MS = 36_525 * 86_400_000;

export type Location = Array<string | number>;

export class RegistryError extends ConfigurationError {
	constructor(
		readonly location: Location,
		problem: string,
	) {
		super(`${location.join('.') || 'The registry'}: ${problem}`);
	}
}

/** A value of the registry document that knows where it stands, so that each mistake is located. */
export class Entry {
	constructor(
		readonly value: Json | undefined,
		readonly location: Location = [],
	) {}

	get isSet(): boolean {
		return this.value !== undefined;
	}

	fail(problem: string): never {
		throw new RegistryError(this.location, problem);
	}

	#expected(what: string): never {
		if (!this.isSet) this.fail(`is missing. Give ${what}.`);
		return this.fail(this.value === null ? `is empty. Give ${what}.` : `must be ${what}.`);
	}

	at(key: string): Entry {
		const has = isObject(this.value) && Object.hasOwn(this.value, key);
		return new Entry(has ? (this.value as JsonObject)[key] : undefined, [...this.location, key]);
	}

	/** The entries of a mapping, or none if it is not set. */
	entries(): Array<[string, Entry]> {
		if (!this.isSet) return [];
		if (!isObject(this.value)) this.#expected('a mapping of keys to values');
		return Object.keys(this.value).map((key) => [key, this.at(key)]);
	}

	/** An entry for each of `keys`. Any other key is a mistake. */
	fields<Key extends string>(known: Keys<Key>): Record<Key, Entry> {
		const keys = Object.keys(known) as Key[];
		for (const [key, entry] of this.entries()) {
			if (keys.includes(key as Key)) continue;
			entry.fail(`unknown key.${didYouMean(key, keys) || ` Known keys: ${keys.join(', ')}.`}`);
		}
		return Object.fromEntries(keys.map((key) => [key, this.at(key)])) as Record<Key, Entry>;
	}

	/** For a setting that may also be one word. */
	wordOrFields<Word extends string, Key extends string>(
		words: readonly Word[],
		known: Keys<Key>,
	): [Word | undefined, Record<Key, Entry>] {
		if (!this.isSet || isObject(this.value)) return [undefined, this.fields(known)];
		return [this.choice(words), new Entry(undefined, this.location).fields(known)];
	}

	/** The items of a list. A lone value is a list of one. */
	items(): Entry[] {
		if (!Array.isArray(this.value)) return this.isSet ? [this] : [];
		return this.value.map((item, index) => new Entry(item, [...this.location, index]));
	}

	/** Names, given as a list or parted by commas. */
	names(separator?: RegExp): Entry[] {
		// Other people choose these names, and "Sales, admin" in a list must not let "admin" in.
		const isWhole = Array.isArray(this.value) && this.location.at(-1) === 'agents';
		if (isWhole) return this.items();
		return this.items().flatMap((item) =>
			toList(item.text(), separator).map((name) => new Entry(name, item.location)),
		);
	}

	texts(separator?: RegExp): string[] {
		return [...new Set(this.names(separator).map((name) => name.text()))];
	}

	text(): string {
		const text = typeof this.value === 'object' ? '' : String(this.value ?? '').trim();
		return text || this.#expected('some text');
	}

	optionalText(): string | undefined {
		return this.isSet && this.value !== '' ? this.text() : undefined;
	}

	flag(fallback = false): boolean {
		if (!this.isSet) return fallback;
		return typeof this.value === 'boolean' ? this.value : this.#expected('true or false');
	}

	integer(least: number, most: number, fallback?: number): number {
		const value = this.isSet ? this.value : fallback;
		const number = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
		if (typeof number === 'number' && Number.isInteger(number))
			if (number >= least && number <= most) return number;
		return this.#expected(`a whole number from ${least} to ${most}`);
	}

	/** In milliseconds. */
	duration(fallback?: string): number {
		const value = this.isSet ? this.value : fallback;
		const ms = typeof value === 'string' ? parseDuration(value) : undefined;
		return ms && ms <= MAX_DURATION_MS
			? ms
			: this.#expected('a duration such as 90s, 15m, 4h or 30d, of at most 100 years');
	}

	choice<Choice extends string>(choices: readonly Choice[], fallback?: Choice): Choice {
		if (!this.isSet && fallback) return fallback;
		const text = typeof this.value === 'string' ? this.value.trim() : '';
		return (
			choices.find((choice) => choice.toLowerCase() === text.toLowerCase()) ??
			this.fail(`must be one of ${choices.join(', ')}.${didYouMean(text, choices)}`)
		);
	}
}
