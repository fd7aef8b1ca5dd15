import type { JsonObject } from '../base/json';
import { narrowed } from './addresses';
import { fieldsOf, type Field } from './fields';
import { looksLikeId, type Shown } from './looksLikeId';
import type { Value } from './types';
import { asId, distinct, placesOfField, valuesInText } from './values';

/** What a tool's node or the registry says of its arguments. */
export interface ArgumentRoles {
	/** They say where something goes. */
	destinations: string[];
	/** So does any other that holds nothing but addresses, links, phone numbers or accounts. */
	guessesOthers: boolean;
	/** The service does without them, though the model is asked for each. */
	mayBeBlank: string[];
}

export const UNKNOWN_ROLES: ArgumentRoles = {
	destinations: [],
	guessesOthers: true,
	mayBeBlank: [],
};

/** A value that a call names, and that the model must have had from somewhere. */
export interface Named extends Value {
	argument: string;
	destination?: 'certain' | 'guessed';
}

const CODE_BLOCK = /```[^]*?(?:```|$)|`[^`\n]+`|\bxmlns(?::\w+)?="[^"]*"|<!DOCTYPE[^>]*>/gi;
/** Anyone may know a site's front page. */
const HAS_PATH = /^(?:[a-z]+:\/\/|www\.)[^/?#]+[/?#]./;
const MAY_NAME_A_PLACE = /@|:\/\/|www\.|\+\d|[A-Z]{2}\d\d/;

/** In prose, only what could be nothing else counts. */
function placesInProse(text: string): Value[] {
	const lines = text.replace(CODE_BLOCK, ' ').split('\n');
	// Markup and Markdown put a link right beside other words.
	const words = lines.filter((line) => MAY_NAME_A_PLACE.test(line)).join('\n');
	return valuesInText(words.replace(/["<>]|\]\(|\*\*/g, ' '), 'argument').filter(
		({ kind, key, text }) => {
			if (kind === 'link') return HAS_PATH.test(key);
			if (kind === 'phone') return text.startsWith('+');
			return kind === 'account' || (kind === 'address' && /^[^@]+@[^@]+\.\p{L}{2,}$/u.test(key));
		},
	);
}

function idsOf(field: Field, now: number, shown: Shown): Value[] {
	const words = narrowed(field.text)
		.trim()
		.split(/\s*[,;]\s*/);
	// 1,250,000 is one number.
	if (words.length > 1 && words.slice(1).every((word) => /^\d{1,3}(?:\.\d+)?$/.test(word)))
		return [];
	if (words.some((word) => /\s/.test(word))) return [];
	return words.filter((text) => looksLikeId({ ...field, text }, now, shown)).map(asId);
}

/** However it is written, a mail or chat service may deliver to it. A name such as `general` is no address. */
function recipientsOf({ text }: Field): Value[] {
	const places = placesOfField(text);
	if (places.length > 0) return places;
	const values = valuesInText(text, 'argument');
	return values.length === 0 && /\p{Nd}/u.test(text) && text.length <= 64 ? [asId(text)] : values;
}

/** The values in a call's arguments. One that is named twice counts where it matters most. */
export function namedIn(
	args: JsonObject,
	roles: ArgumentRoles,
	now: number,
	shown: Shown,
): Named[] {
	const named = Object.entries(args).flatMap(([argument, value]) =>
		fieldsOf({ [argument]: value }).flatMap((field): Named[] => {
			const as = (values: Value[], destination?: Named['destination']): Named[] =>
				values.map((one) => ({ ...one, argument, destination }));
			if (roles.destinations.includes(argument)) return as(recipientsOf(field), 'certain');
			const places = placesOfField(field.text);
			if (places.length > 0) return as(places, roles.guessesOthers ? 'guessed' : undefined);
			const ids = idsOf(field, now, shown);
			return as(ids.length > 0 ? ids : placesInProse(field.text));
		}),
	);
	const rank = ({ destination }: Named): number =>
		['certain', 'guessed', undefined].indexOf(destination);
	const sorted = named.sort((a, b) => rank(a) - rank(b));
	// Two numbers may share a key and differ in their country.
	return [
		...distinct(sorted.filter(({ kind }) => kind !== 'phone')),
		...sorted.filter(({ kind }) => kind === 'phone'),
	];
}
