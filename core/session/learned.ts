import { giveWay } from '../base/inSlices';
import type { Json } from '../base/json';
import { keyedHash } from '../base/keyed';
import { eachField, isIdName } from '../conversation/fields';
import type { Value } from '../conversation/types';
import { asId, distinct, placesOfField, skeleton, valuesInText } from '../conversation/values';
import { textsIn } from '../text/textsIn';
import type { Learned } from './types';

/** A keyed hash, so that the store holds no address. */
export type Hasher = (text: string) => string;

export function hasherWith(secret: Buffer): Hasher {
	return (text) => keyedHash(secret, 'provenance', text).slice(0, HASH_LENGTH);
}

const MAX_REMEMBERED = 500;
/** So that one large lookup cannot push out everything that was known before. */
const MAX_AT_ONCE = 300;
const HASH_LENGTH = 16;
/** A lookup may add this to a host that it was given. */
const URL_OPENING = /^(?:[a-z]+:\/\/)?(?:www\.)?/;
const CODE = /^(?!\d{4}-\d\d-\d\d)(?=.*\d)#?[\w-]{4,64}$/;

export function nothingLearned(): Learned {
	return { tainted: false, trusted: [], untrusted: [], overflowed: false };
}

function valuesIn(value: Json): Value[] {
	const all = textsIn(value).flatMap((text) => valuesInText(text, 'source'));
	return distinct([...all.filter(({ kind }) => kind !== 'id'), ...all]);
}

/** The values that are a whole field of a record. Places come before ids. */
function wholeFields(value: Json): Value[] {
	const [places, ids]: Value[][] = [[], []];
	eachField(value, (text, name, isNumber) => {
		const found = places.length < MAX_AT_ONCE && !isNumber ? placesOfField(text) : [];
		places.push(...found);
		const isId = isIdName(name) ? text.length <= 64 : !isNumber && CODE.test(text);
		if (found.length === 0 && isId && ids.length < MAX_AT_ONCE) ids.push(asId(text));
	});
	return distinct([...places, ...ids]);
}

/** Without what merely echoes a call's arguments. */
function hashes(values: Value[], hash: Hasher, args?: Json): string[] {
	const echoed = textsIn(args).map(skeleton).join(' ');
	return values
		.slice(0, MAX_AT_ONCE)
		.filter(({ key }) => !echoed.includes(skeleton(key.replace(URL_OPENING, ''))))
		.map(({ key }) => hash(key));
}

/** From a message or a result of which every word vouches. */
export function fromTrusted(value: Json, hash: Hasher, args?: Json): Learned {
	const values = distinct([...valuesIn(value), ...wholeFields(value)]);
	return { ...nothingLearned(), trusted: hashes(values, hash, args) };
}

/** From a result of which only the whole fields vouch. */
export function fromFields(result: Json, hash: Hasher, args: Json): Learned {
	return { ...nothingLearned(), fields: hashes(wholeFields(result), hash, args) };
}

/** Up to the end of a line, or else of a word. */
const MESSAGE_PART = /[^]{1,65536}$|[^]{32768,65536}\n|[^]{1,65536}\s|[^]{1,65536}/g;

/** What a user's message vouches for. A long one is read in parts, until enough is found. */
export async function vouchedBy(message: Json, hash: Hasher): Promise<Learned> {
	let known = nothingLearned();
	const parts = typeof message === 'string' ? (message.match(MESSAGE_PART) ?? []) : [message];
	for (const part of parts) {
		await giveWay();
		if (known.trusted.length < MAX_AT_ONCE) known = merged(known, fromTrusted(part, hash));
	}
	return known;
}

/** From an untrusted result. After one, every address and link needs vouching, so only ids take up memory. */
export function fromUntrusted(result: Json, hash: Hasher): Learned {
	const ids = valuesIn(result).filter(({ kind }) => kind !== 'address' && kind !== 'link');
	const overflowed = ids.length > MAX_REMEMBERED;
	const untrusted = overflowed ? [] : ids.map(({ key }) => hash(key));
	return { tainted: true, trusted: [], untrusted, overflowed };
}

/** The latest come first, so that the oldest are forgotten. It is `known` itself if nothing is new. */
function withLatest<Known extends readonly string[] | undefined>(
	known: Known,
	latest: readonly string[] = [],
): Known | string[] {
	const all = new Set([...latest, ...(known ?? [])]);
	const isRoomy = all.size < MAX_REMEMBERED - MAX_AT_ONCE;
	const isSame = isRoomy
		? all.size === (known?.length ?? 0)
		: latest.every((key, i) => known?.[i] === key);
	return isSame ? known : [...all].slice(0, MAX_REMEMBERED);
}

/** What a session knows once it has also seen what `learned` was made of: `known` itself, if that is no news. */
export function merged(known: Learned, learned: Learned): Learned {
	const unseen = learned.untrusted.filter((key) => !known.untrusted.includes(key));
	const overflowed =
		known.overflowed ||
		learned.overflowed ||
		known.untrusted.length + unseen.length > MAX_REMEMBERED;
	const tainted = known.tainted || learned.tainted;
	const trusted = withLatest(known.trusted, learned.trusted);
	const fields = withLatest(known.fields, learned.fields);
	const isSame =
		tainted === known.tainted &&
		overflowed === known.overflowed &&
		trusted === known.trusted &&
		fields === known.fields;
	if (isSame && (overflowed || unseen.length === 0)) return known;
	const untrusted = overflowed ? [] : known.untrusted.concat(unseen);
	return { tainted, trusted, ...(fields && { fields }), untrusted, overflowed };
}

/** Whether a session has seen a value vouched for. Earlier releases kept an id as it was written. */
export function remembers(
	known: Learned,
	value: Value,
	hash: Hasher,
	countsFields: boolean,
): boolean {
	const key = hash(value.key);
	if (known.trusted.includes(key) || (countsFields && known.fields?.includes(key))) return true;
	return known.trusted.length > 0 && known.trusted.includes(hash(value.text.replaceAll(' ', '')));
}
