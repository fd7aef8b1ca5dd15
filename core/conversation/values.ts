import { asciiDigits } from '../base/digits';
import { decompose } from '../text/decompose';
import { textsIn } from '../text/textsIn';
import { addressesIn, narrowed, spellingsOf, type Reading } from './addresses';
import { asPhone, phonesIn } from './phones';
import type { Value } from './types';

const ID_WORD = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{Nd}\p{DI}_-]{1,65536}/gu;
/** An IBAN, or an account or telephone number, written in groups. */
const GROUPED_ID =
	/\b(?:[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?|\d{1,6}(?: \d{2,6}){2,7})\b/g;
const DATE = /^\d{4}-\d\d-\d\d(?:T\d\d)?$/;
const MIN_ID_LENGTH = 6;

const IBAN = /^[a-z]{2}\d\d(?=(?:[a-z]*\d){8})[a-z\d]{11,30}$/;
/** One UUID or hash in twenty begins like an IBAN. */
const HEXADECIMAL = /^[a-f]{2}\d+[a-f][\da-f]*$/;
const WALLET = /^(?:0x[\da-f]{40}|bc1[a-z\d]{25,60})$/;
const MAIL_ADDRESS = /^[^\s/]*@[^\s/]*$/;

/** A name and an address, as in a mail's From. A longer name is a sentence. */
const NAMED_ADDRESS =
	/(?<=^|[,;\n] ?)(?:"[^"\n]{0,80}"|(?:[^\s<>,;:!?@]{1,40} ){0,4}[^\s<>,;:!?@]{0,40}) ?<([^\s<>]{3,254})>/g;
const MAX_FIELD_LENGTH = 4096;

/** Letters and digits alone, in one case and width. */
export function skeleton(text: string): string {
	const unescaped = text.replace(/%([0-7][\da-f])/gi, (_, hex: string) =>
		String.fromCharCode(parseInt(hex, 16)),
	);
	return asciiDigits(decompose(unescaped))
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]/gu, '');
}

/** An id, or an account if it has the form of one. */
export function asId(text: string): Value {
	const key = skeleton(text);
	const isIban = IBAN.test(key) && !HEXADECIMAL.test(key);
	const isAccount = !/[_/]/.test(text) && (isIban || WALLET.test(key));
	return { kind: isAccount ? 'account' : 'id', text, key };
}

/** Its spelling must be exact, so that a look-alike gains no trust. */
function asAddress(text: string): Value {
	return { kind: MAIL_ADDRESS.test(decompose(text)) ? 'address' : 'link', text, key: text };
}

function idsIn(text: string): string[] {
	const grouped = (text.match(GROUPED_ID) ?? []).map((id) => id.replaceAll(' ', ''));
	const words = text.replace(GROUPED_ID, ' ').match(ID_WORD) ?? [];
	return [...grouped, ...words].filter(
		(word) =>
			word.length >= MIN_ID_LENGTH && /\p{Nd}|^(?:acct|cus)_/u.test(word) && !DATE.test(word),
	);
}

export function distinct<One extends Value>(values: One[]): One[] {
	const seen = new Set<string>();
	return values.filter(({ key }) => seen.size < seen.add(key).size);
}

/** The values in a text of any length. Addresses and links come first. */
export function valuesInText(text: string, reading: Reading): Value[] {
	const spellings = reading === 'source' ? spellingsOf(text) : [text];
	const addresses = spellings.flatMap((one) => addressesIn(one, reading));
	const phones = phonesIn(narrowed(text));
	// An id that is a part of an address or a phone number is judged with it.
	const isPart = (id: string): boolean =>
		reading === 'argument' &&
		(addresses.some((address) => address.toLowerCase().includes(id.toLowerCase())) ||
			phones.some((phone) => skeleton(phone.text).includes(skeleton(id))));
	const ids = spellings.flatMap(idsIn).filter((id) => !isPart(id));
	return distinct([...addresses.map(asAddress), ...phones, ...ids.map(asId)]);
}

/**
 * The addresses, links, phone numbers or accounts that a field consists of, such as a mail's To.
 * None if it holds anything else.
 */
export function placesOfField(field: string): Value[] {
	if (field.length > MAX_FIELD_LENGTH || !/[@/\d＠]|\p{Nd}|^www\./u.test(field)) return [];
	const bare = field.includes('<') ? field.replace(NAMED_ADDRESS, ',$1,') : field;
	const isLink = /^\s*(?:[a-z]+:\/\/|www\.)\S+\s*$/i.test(bare);
	const parts = isLink ? [bare] : bare.split(/[,;\n]| (?<=@\S{1,254} )(?=\S{1,64}@)/);
	const places: Value[] = [];
	for (const part of parts.map((one) => one.trim()).filter(Boolean)) {
		const found = placeOf(part);
		if (found.length === 0) return [];
		places.push(...found);
	}
	return places;
}

function placeOf(text: string): Value[] {
	const phone = asPhone(text);
	if (phone) return [phone];
	const id = /^[\p{L}\p{Nd} -]{15,64}$/u.test(text) && asId(text);
	if (id && id.kind === 'account') return [id];
	// A name such as "report.pdf" could be a host, and a handle such as "@ann" is no address.
	const isPlace = !/\s/.test(text) && /^[^@＠]+[@＠].+[.。．].|^(?:[a-z]+:\/\/|www\.)./i.test(text);
	const places = isPlace ? addressesIn(text, 'argument') : [];
	// A sentence in a script without spaces is one word too.
	const lettersOf = (whole: string): number => skeleton(whole.replace(/^mailto:/i, '')).length;
	return lettersOf(places.join()) === lettersOf(text) ? places.map(asAddress) : [];
}

/** What a rule means by the values of an argument. A short id such as `T-17` counts if it stands alone. */
export function valuesOfArgument(argument: unknown): Value[] {
	if (typeof argument === 'object' && argument !== null && !Array.isArray(argument))
		return distinct(textsIn(argument).flatMap((text) => valuesInText(text, 'argument')));
	return distinct(
		textsIn(argument).flatMap((text) => {
			const places = placesOfField(text).filter(
				({ kind }) => kind === 'phone' || kind === 'account',
			);
			const values = places.length > 0 ? places : valuesInText(text, 'argument');
			return values.length === 0 && /^#?[\w-]{0,32}\d[\w-]{0,32}$/.test(text) ? asId(text) : values;
		}),
	);
}
