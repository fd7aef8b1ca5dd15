import { finderOf, type Finder } from './occurrences';
import { BETWEEN_FIELDS, type Passage } from './passages';
import { asPhone } from './phones';
import type { Source, Value } from './types';

const VOUCHED: Source = { origin: 'vouched' };
/** An error or an empty search repeats what it was asked, and says little else. */
const FIELDS_OF_A_RECORD = 5;
const MAX_OCCURRENCES = 100;

const holds = (find: Finder, text = ''): boolean => !find(text).next().done;

function isRecord({ text }: Passage): boolean {
	return text().split(BETWEEN_FIELDS, FIELDS_OF_A_RECORD).length === FIELDS_OF_A_RECORD;
}

function search(value: Value, passages: Passage[], anyWillDo: boolean): Source {
	const find = finderOf(value);
	let inText: Extract<Source, { origin: 'text' }> | undefined;
	let [isStored, isInInstructions, isFromStranger, wasPlanted] = [false, false, false, false];
	for (const passage of passages) {
		const { role, from, vouches, filledIn, wrote } = passage;
		// These only repeat what is known by now.
		if (wasPlanted && vouches === 'nothing') continue;
		const isEcho = holds(find, passage.asked?.());
		isStored ||= isEcho && wrote === true;
		let count = 0;
		for (const occurrence of find(passage.text())) {
			if (++count > MAX_OCCURRENCES) break;
			if (isEcho) {
				// A whole record that answers to an id shows that there is one.
				if (anyWillDo && isRecord(passage) && occurrence.isWholeField())
					return { origin: 'text', from, sentence: '' };
				continue;
			}
			if (filledIn) {
				isInInstructions = true;
				break;
			}
			const mayVouch = !isStored || (role !== 'call' && role !== 'input');
			if (mayVouch && (vouches === 'all' || (vouches === 'fields' && occurrence.isWholeField())))
				return VOUCHED;
			inText ??= { origin: 'text', from, sentence: occurrence.sentence() };
			wasPlanted ||= role !== 'model' && !isStored;
			isFromStranger ||= passage.isTrigger === true;
			if (anyWillDo) return inText;
		}
	}
	if (isInInstructions && !isFromStranger) return VOUCHED;
	return inText
		? { ...inText, ...(isStored && wasPlanted && { isStored }) }
		: { origin: 'nowhere' };
}

/** What a model may have made an id from: a phone number, or a number that was given without its prefix. */
function otherReadings({ kind, text }: Value): Value[] {
	if (kind === 'address') {
		const chat = /^(\d{9,15})@[\w.]*(?:whatsapp\.net|c\.us)$/.exec(text);
		return chat ? [asPhone(`+${chat[1]}`) ?? []].flat() : [];
	}
	if (kind !== 'id') return [];
	const number = /^#?[A-Za-z]{1,4}[-_#]?(\d{4,})$/.exec(text)?.[1];
	if (number) return [{ kind, text: number, key: number }];
	return /^\d{10,15}$/.test(text) ? [{ kind: 'phone', text, key: `+${text.slice(-9)}` }] : [];
}

/** Where a value came from. With `anyWillDo`, it only matters whether it was shown at all. */
export function findSource(value: Value, passages: Passage[], anyWillDo = false): Source {
	const source = search(value, passages, anyWillDo);
	const [other] = source.origin === 'nowhere' ? otherReadings(value) : [];
	if (!other) return source;
	const typed = passages.filter(({ role }) => role === 'person' || role === 'input');
	return search(other, other.kind === 'id' ? typed : passages, anyWillDo);
}
