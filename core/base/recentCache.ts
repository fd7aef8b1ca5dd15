/** Keeps the most recently used values, so that memory stays flat however often a registry changes. */
export class RecentCache<Key, Value> {
	readonly #values = new Map<Key, Value>();

	constructor(readonly capacity: number) {}

	get(key: Key): Value | undefined {
		const value = this.#values.get(key);
		if (value !== undefined) this.set(key, value);
		return value;
	}

	set(key: Key, value: Value): Value {
		this.#values.delete(key);
		this.#values.set(key, value);
		if (this.#values.size > this.capacity) this.#values.delete(this.#values.keys().next().value!);
		return value;
	}

	getOrCreate(key: Key, create: () => Value): Value {
		return this.get(key) ?? this.set(key, create());
	}
}
