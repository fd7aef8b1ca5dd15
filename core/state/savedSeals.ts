import { randomBytes } from 'node:crypto';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { mapInSlices } from '../base/inSlices';
import type { Json, JsonObject } from '../base/json';
import { decryptToken, encrypter, keyedHash } from '../base/keyed';
import type { Call } from '../model/call';
import type { GuardContext } from './guardContext';

export type Sealed = Omit<Call, 'arguments'>;
/** `apart` has the place of each large fact. */
type Saved = Sealed & { apart?: Record<string, string> };

const CALLS_A_PIECE = 100;
export const LARGE_FACT_LENGTH = 2048;
/** A ticket is its piece's place, and then a part that a sibling's ticket does not give away. */
const PLACE_LENGTH = 8;
const TAG_LENGTH = 16;

/**
 * Keeps the state of many calls with the execution, encrypted, so that each item needs only a short
 * ticket. n8n saves every node's items, and would save a full seal and its facts at each gate.
 */
export class SavedSeals {
	readonly #opened = new Map<string, unknown>();
	/** Where each large fact is, by the very value that was read or put there. */
	readonly #places = new Map<Json, string>();

	constructor(
		private readonly store: GuardContext['store'],
		private readonly scope: string,
		private readonly texts: Record<string, string>,
	) {}

	#write(place: string, value: unknown): void {
		const encrypt = encrypter(this.store.secret, 'seal', `${this.scope}\n${place}`);
		this.texts[place] = encrypt(deflateRawSync(JSON.stringify(value), { level: 1 }));
	}

	#read<Value>(place: string): Value | undefined {
		if (!this.#opened.has(place) && Object.hasOwn(this.texts, place)) {
			const [scope, text] = [`${this.scope}\n${place}`, this.texts[place]];
			let value: Value | undefined;
			for (const secret of this.store.sealSecrets)
				value ??= decryptToken<Value>(secret, 'seal', scope, text, inflateRawSync);
			this.#opened.set(place, value);
		}
		return this.#opened.get(place) as Value | undefined;
	}

	#placeOf(fact: Json): string | undefined {
		if (this.#places.has(fact)) return this.#places.get(fact);
		const json = JSON.stringify(fact);
		if (json.length < LARGE_FACT_LENGTH) return undefined;
		const place = keyedHash(this.store.secret, 'seal', `fact\n${json}`).slice(0, 32);
		if (!Object.hasOwn(this.texts, place)) this.#write(place, fact);
		this.#places.set(fact, place);
		return place;
	}

	#saved(call: Call): Saved {
		const facts: JsonObject = {};
		let apart: Saved['apart'];
		for (const [name, fact] of Object.entries(call.facts)) {
			const place = this.#placeOf(fact);
			if (place) (apart ??= {})[name] = place;
			else facts[name] = fact;
		}
		return { ...call, arguments: undefined, facts, apart } as Saved;
	}

	/** Gives a ticket for each call. */
	async put(calls: Call[]): Promise<string[]> {
		const tickets: string[] = [];
		for (let from = 0; from < calls.length; from += CALLS_A_PIECE) {
			const some = await mapInSlices(calls.slice(from, from + CALLS_A_PIECE), (call) =>
				this.#saved(call),
			);
			const random = randomBytes(((PLACE_LENGTH + some.length * TAG_LENGTH) * 3) / 4).toString(
				'base64url',
			);
			const place = random.slice(-PLACE_LENGTH);
			const tags = some.map((_, i) => random.slice(i * TAG_LENGTH, (i + 1) * TAG_LENGTH));
			this.#write(place, [tags, some]);
			tickets.push(...tags.map((tag) => place + tag));
		}
		return tickets;
	}

	take(ticket: string): Sealed | undefined {
		const [tags = [], calls] = this.#read<[string[], Saved[]]>(ticket.slice(0, PLACE_LENGTH)) ?? [];
		const found = calls?.[tags.indexOf(ticket.slice(PLACE_LENGTH))];
		if (!found) return undefined;
		const { apart = {}, ...sealed } = found;
		const facts = { ...sealed.facts };
		for (const [name, place] of Object.entries(apart)) {
			const fact = this.#read<Json>(place);
			if (fact === undefined) return undefined;
			this.#places.set(fact, place);
			facts[name] = fact;
		}
		return { ...sealed, facts };
	}
}
