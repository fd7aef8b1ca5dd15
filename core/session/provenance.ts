import { giveWay } from '../base/inSlices';
import type { Json } from '../base/json';
import { keyedHash } from '../base/keyed';
import { findIdentifiers, skeleton, textsIn, type Identifier } from '../text/identifiers';
import type { Provenance } from './types';

/** A keyed hash, so that the store holds no address. */
export type Hasher = (text: string) => string;

export function hasherWith(secret: Buffer): Hasher {
	return (text) => keyedHash(secret, 'provenance', text).slice(0, HASH_LENGTH);
}

const MAX_REMEMBERED = 500;
/** So that one large lookup cannot push out everything that the user said. */
const MAX_VOUCHED_AT_ONCE = 200;
const HASH_LENGTH = 16;
/** A lookup may add this to a host that it was given. */
const URL_OPENING = /^(?:[a-z]+:\/\/)?(?:www\.)?/;

/** Trust needs the exact spelling, so that a look-alike gains none. */
function trustKey({ text }: Identifier, hash: Hasher): string {
	return hash(text).slice(0, HASH_LENGTH);
}

/** Suspicion covers every spelling. */
function suspicionKey({ text }: Identifier, hash: Hasher): string {
	return hash(skeleton(text)).slice(0, HASH_LENGTH);
}

export function emptyProvenance(): Provenance {
	return { tainted: false, trusted: [], untrusted: [], overflowed: false };
}

/** Trusts what the user or a trusted lookup said, except what merely echoes the call's arguments. */
export function vouch(
	provenance: Provenance,
	value: Json,
	hash: Hasher,
	except?: Json,
): Provenance {
	const echoed = textsIn(except).map(skeleton).join(' ');
	const fresh = findIdentifiers(value, 'source')
		.slice(0, MAX_VOUCHED_AT_ONCE)
		.filter(({ text }) => !echoed.includes(skeleton(text.replace(URL_OPENING, ''))))
		.map((identifier) => trustKey(identifier, hash));
	const trusted = [...new Set([...fresh, ...provenance.trusted])].slice(0, MAX_REMEMBERED);
	return { ...provenance, trusted };
}

/** Up to the end of a line, or else of a word. */
const MESSAGE_PART = /[^]{1,65536}$|[^]{32768,65536}\n|[^]{1,65536}\s|[^]{1,65536}/g;

/** What a user's message vouches for. A long one is read in parts, until enough is found. */
export async function vouchedBy(message: Json, hash: Hasher): Promise<Provenance> {
	let known = emptyProvenance();
	for (const part of typeof message === 'string'
		? (message.match(MESSAGE_PART) ?? [])
		: [message]) {
		await giveWay();
		if (known.trusted.length < MAX_VOUCHED_AT_ONCE) known = vouch(known, part, hash);
	}
	return known;
}

/** Records that an untrusted result has reached the model, and what it held. */
export function taint(provenance: Provenance, value: Json, hash: Hasher): Provenance {
	if (provenance.overflowed) return { ...provenance, tainted: true };
	const seen = new Set(provenance.untrusted);
	// In a tainted session every address and URL needs vouching, so only ids take up memory.
	for (const identifier of findIdentifiers(value, 'source')) {
		if (identifier.kind === 'id') seen.add(suspicionKey(identifier, hash));
		if (seen.size > MAX_REMEMBERED) {
			return { ...provenance, tainted: true, untrusted: [], overflowed: true };
		}
	}
	return { ...provenance, tainted: true, untrusted: [...seen] };
}

/** Whether a value, or each value of a list, names something, and only things that are vouched for. */
export function isTrusted(provenance: Provenance, value: unknown, hash: Hasher): boolean {
	const trusted = new Set(provenance.trusted);
	return (Array.isArray(value) ? value : [value]).every((one) => {
		const identifiers = findIdentifiers(one, 'argument');
		return identifiers.length > 0 && identifiers.every((id) => trusted.has(trustKey(id, hash)));
	});
}

/** Whether a value names anything that may have come from an untrusted result alone. */
export function isUntrusted(provenance: Provenance, value: unknown, hash: Hasher): boolean {
	if (!provenance.tainted) return false;
	const trusted = new Set(provenance.trusted);
	const seen = new Set(provenance.untrusted);
	return findIdentifiers(value, 'argument').some(
		(identifier) =>
			!trusted.has(trustKey(identifier, hash)) &&
			(identifier.kind === 'destination' ||
				provenance.overflowed ||
				seen.has(suspicionKey(identifier, hash))),
	);
}

/** The latest come first, so that the oldest are forgotten. It is `known` itself if nothing moves. */
function withLatest(known: readonly string[], latest: readonly string[]): readonly string[] {
	if (latest.every((key, i) => known[i] === key)) return known;
	const moved = new Set(latest);
	return latest.concat(known.filter((key) => !moved.has(key))).slice(0, MAX_REMEMBERED);
}

/** What a session knows once it has also seen what `learned` was made of: `known` itself, if that is no news. */
export function merged(known: Provenance, learned: Provenance): Provenance {
	const unseen = learned.untrusted.filter((key) => !known.untrusted.includes(key));
	const overflowed =
		known.overflowed ||
		learned.overflowed ||
		known.untrusted.length + unseen.length > MAX_REMEMBERED;
	const tainted = known.tainted || learned.tainted;
	const trusted = withLatest(known.trusted, learned.trusted);
	const isSame =
		tainted === known.tainted && overflowed === known.overflowed && trusted === known.trusted;
	if (isSame && (overflowed || unseen.length === 0)) return known;
	return {
		tainted,
		trusted,
		untrusted: overflowed ? [] : known.untrusted.concat(unseen),
		overflowed,
	};
}
