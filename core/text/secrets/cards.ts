import { asciiDigits } from '../../base/digits';
import { REDACTED } from './marker';
import { wordsOf } from './names';

/** Not part of a longer word, decimal, hyphenated id or IBAN. */
const CANDIDATE =
	/(?<![\w+]|\d[.-]|\b[A-Z]{2}\d\d(?: [A-Z\d]{4}){0,6} )(?:[2-6]\d{12,18}|[2-6]\d{3}( ?[ .\u00A0\u2009-\u2013\u202F\u3000-] ?|&nbsp;)(?:\d{4}\1\d{4}\1\d{3,4}|\d{6}\1\d{4,5}))(?!\w|-\d{5})/g;
const ISSUED = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13})$/;
/** Cards of these lengths and issuers are rare, and bar codes and ids are not. */
const RARELY_ISSUED =
	/^(?:4\d{12}|3[0689]\d{12}|(?:5[06-8]|6[37])\d{14}|(?:4\d|35|6[0245])\d{15,17})$/;

const CARD_WORD =
	/\b(?:cards?|cc|ccn|pan|visa|mastercard|amex|diners|creditcard|cardnumber|cv[vc])\b|karte|\b(?:carte|carta|cartão|tarjeta|kaart|kart[ay]?|kort)\b|kaartn|kortn|карт[аыуе]|カード|卡|카드|بطاقة|כרטיס|कार्ड|บัตร|thẻ/;
const PAYS =
	/\b(?:pa(?:y|id|ying)|charged?|bill(?:ed)?)(?: (?:it|with|by|to|using|on))+$|\bpayment(?: method| details)?$/;
const OTHER_NUMBER =
	/\b(?:ids?|gid|uid|fbid|psid|ean|gtin|upc|sku|isbn|imei|iccid|barcode|tracking|order|invoice|serial|timestamp|ts|time|cursor|ticket|iban|parcel|shipment|commande|pedido|(?:sendungs|bestell|auftrags|rechnungs)n(?:umme)?r)\b(?: (?:number|no|nr|code|is|\d{1,2})){0,2}$|(?:单号|注文番号|주문번호)$/;

function passesLuhn(digits: string): boolean {
	const sum = [...digits].reverse().reduce((total, digit, i) => {
		const weighted = Number(digit) * (1 + (i % 2));
		return total + (weighted > 9 ? weighted - 9 : weighted);
	}, 0);
	return sum % 10 === 0;
}

export function namesCard(label: string): boolean {
	const words = wordsOf(label);
	return CARD_WORD.test(words) && !OTHER_NUMBER.test(words);
}

/** Whether it has a card's issuer, length and checksum. A rare kind must also be called or written like one. */
export function isCardNumber(text: string, label: string): boolean {
	const digits = text.replace(/\D/g, '');
	const isRare = RARELY_ISSUED.test(digits) && (namesCard(label) || digits !== text);
	return (isRare || ISSUED.test(digits)) && passesLuhn(digits);
}

/**
 * One number in ten passes the checksum, so a number is what its label says. Only one that is written in
 * groups inside a sentence is taken for a card under a label that is not known.
 */
function isCalledOtherwise(
	field: string,
	before: string,
	after: string,
	grouped: boolean,
): boolean {
	const lead = /\p{L}/u.test(before) ? wordsOf(before) : '';
	const label = lead || wordsOf(field);
	if (!label || PAYS.test(label)) return false;
	const nearCard = [field, before, after].some((words) => CARD_WORD.test(wordsOf(words)));
	// As in "the card for this order: 4242 4242 …".
	if (nearCard) return !grouped && OTHER_NUMBER.test(label);
	return !grouped || !lead || OTHER_NUMBER.test(label);
}

/** With `trustsLabel`, a number that is called something else stays. A log takes no such chance. */
export function hideCards(text: string, labelOf: () => string, trustsLabel: boolean): string {
	const plain = asciiDigits(text);
	if (!/\d{4}\D{0,6}\d{4}/.test(plain)) return text;
	let [hidden, position] = ['', 0];
	let field: string | undefined;
	for (const { 0: number, 1: gap, index } of plain.matchAll(CANDIDATE)) {
		field ??= labelOf();
		const end = index + number.length;
		const [before, after] = [
			plain.slice(Math.max(0, index - 48), index),
			plain.slice(end, end + 24),
		];
		if (!isCardNumber(number, before.slice(-32) || field)) continue;
		if (trustsLabel && isCalledOtherwise(field, before, after, gap !== undefined)) continue;
		hidden += text.slice(position, index) + REDACTED;
		position = end;
	}
	return hidden + text.slice(position);
}
