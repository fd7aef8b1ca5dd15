import type { Json, JsonObject } from '../base/json';
import { fieldsOf } from './fields';
import { findSource } from './findSource';
import { namedIn, type ArgumentRoles, type Named } from './named';
import { passageOf, type Passage } from './passages';
import type { Source, Value } from './types';
import { asId, distinct, valuesOfArgument } from './values';

/** Enough to send a call back with. */
const MAX_INVENTED = 10;
const MAX_VALUES_FOR_RULES = 300;

export type Unvouched = Exclude<Source, { origin: 'vouched' }>;

/** A model builds a link from a record's id, or from an address that it was told. */
function builtLink(
	{ key }: Value,
	passages: Passage[],
): Record<'hasKnownHost' | 'isOfShownIds', boolean> {
	const [, host, path = ''] = /^(?:[a-z]+:\/\/)?([\w.:-]+)([/?#].*)?$/.exec(key) ?? [];
	if (!host) return { hasKnownHost: false, isOfShownIds: false };
	const named = new RegExp(`(?<![\\w.@-])${host.replaceAll('.', '\\.')}(?![\\w-]|\\.\\w)`, 'i');
	const isOwnWord = ({ role, filledIn }: Passage): boolean =>
		role === 'person' || (role === 'instructions' && !filledIn);
	const ids = path.split(/[/?#&=]/).filter((part) => /\d/.test(part) && part.length > 2);
	return {
		hasKnownHost: passages.some((one) => isOwnWord(one) && named.test(one.text())),
		isOfShownIds:
			ids.length > 0 &&
			ids.every((id) => findSource(asId(id), passages, true).origin !== 'nowhere'),
	};
}

/**
 * The values of a call that are nowhere in the conversation, and its destinations that nothing
 * there vouches for. One that is not in the model's `answer` was added by the workflow.
 */
export function straysIn(
	args: JsonObject,
	roles: ArgumentRoles,
	passages: Passage[],
	now: number,
	answer?: Json,
): Array<{ named: Named; source: Unvouched }> {
	const shown = (pattern: RegExp): boolean => passages.some(({ text }) => pattern.test(text()));
	const said = answer !== undefined && [passageOf({ role: 'input', from: '', value: answer })];
	const strays: Array<{ named: Named; source: Unvouched }> = [];
	for (const named of namedIn(args, roles, now, shown)) {
		// No destination is skipped, or a long list could hide one.
		if (!named.destination && strays.length >= MAX_INVENTED) break;
		const source = findSource(named, passages, !named.destination);
		if (source.origin === 'vouched' || (source.origin === 'text' && !named.destination)) continue;
		if (named.kind === 'link' && source.origin === 'nowhere') {
			const built = builtLink(named, passages);
			if (built.hasKnownHost) named.destination = undefined;
			if (built.isOfShownIds && !named.destination) continue;
		}
		const isWorkflows = said && findSource(named, said, true).origin === 'nowhere';
		// A node may have tidied what the model took from a stranger.
		if (!isWorkflows || source.origin === 'text') strays.push({ named, source });
	}
	return strays;
}

/** A call's values as `trusted` and `untrusted` see them. They take nobody's word on a presumption. */
export function sortForRules(
	args: JsonObject,
	passages: Passage[],
): Record<'vouched' | 'doubted' | 'stored', Value[]> {
	const values = distinct(fieldsOf(args).flatMap(({ text }) => valuesOfArgument(text)));
	const certain = passages.filter(({ presumed }) => !presumed);
	const hasStrangers = passages.some(
		({ role, isTrigger, text }) => isTrigger || (role === 'call' && text() !== ''),
	);
	const sorted: ReturnType<typeof sortForRules> = { vouched: [], doubted: [], stored: [] };
	for (const [i, value] of values.entries()) {
		const source: Source =
			i < MAX_VALUES_FOR_RULES ? findSource(value, passages) : { origin: 'nowhere' };
		if (source.origin === 'vouched') {
			const isCertain =
				certain.length === passages.length || findSource(value, certain).origin === 'vouched';
			if (isCertain) sorted.vouched.push(value);
			continue;
		}
		if (source.isStored) sorted.stored.push(value);
		// The model may have decoded an address that no search finds.
		const mayBeHidden = hasStrangers && (value.kind === 'address' || value.kind === 'link');
		if (source.origin === 'text' || mayBeHidden) sorted.doubted.push(value);
	}
	return sorted;
}
