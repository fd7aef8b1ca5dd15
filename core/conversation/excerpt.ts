import type { JsonObject } from '../base/json';
import { fieldsOf } from './fields';
import { findSource } from './findSource';
import { namedIn, type ArgumentRoles } from './named';
import type { Passage } from './passages';
import type { Message } from './types';
import { distinct, valuesOfArgument } from './values';

const MAX_VALUES = 300;

/** As little of a conversation as gives each of a call's values the same source. A recorded case keeps it. */
export function excerptFor(
	args: JsonObject,
	roles: ArgumentRoles,
	passages: Passage[],
	now: number,
): Message[] {
	const values = distinct([
		...namedIn(args, roles, now, () => true),
		...fieldsOf(args).flatMap(({ text }) => valuesOfArgument(text)),
	]);
	return values.slice(0, MAX_VALUES).flatMap((value): Message[] => {
		const source = findSource(value, passages);
		if (source.origin === 'vouched') return [{ role: 'instructions', text: value.text }];
		if (source.origin === 'text')
			return [{ role: 'input', from: source.from, value: `“${source.sentence}” …` }];
		// A record that answered to an id shows it, and vouches for nothing.
		const wasShown = value.kind === 'id' && findSource(value, passages, true).origin !== 'nowhere';
		return wasShown ? [{ role: 'model', text: value.text }] : [];
	});
}
