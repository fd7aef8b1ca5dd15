import { isErasedId } from '../core/operations';
import { requesterInWords } from './requesterInWords';

/** Words that are read letter by letter, or as a code. */
const CAPITALS = /^(?:id|url|iban|bic|sku|vat|pdf|sms|cc|bcc|api|sql|http|html)$/;

/**
 * A tool or a field as a person would write it: `issue_refund` is "Issue refund", and `orderId` is
 * "Order ID". The result is still untrusted text.
 */
export function nameInWords(name: string): string {
	const words = name
		.replace(/(\p{Ll}|\d)(\p{Lu})/gu, '$1 $2')
		.replace(/(\p{Lu})(\p{Lu}\p{Ll}{2})/gu, '$1 $2')
		.split(/[_ ]+|(?<=\p{L})-(?=\p{L})/u)
		.filter(Boolean)
		.map((word) => {
			if (CAPITALS.test(word.toLowerCase())) return word.toUpperCase();
			return /^\p{Lu}\p{Ll}+$/u.test(word) ? word.toLowerCase() : word;
		});
	return words.join(' ').replace(/^./u, (first) => first.toUpperCase()) || name;
}

/** `lines.0.unitPrice` is "Lines › 1 › Unit price". */
export function pathInWords(path: string): string {
	const steps = path.split(/\.|\[(\d+)\]/).filter(Boolean);
	return steps.map((step) => (/^\d+$/.test(step) ? +step + 1 : nameInWords(step))).join(' › ');
}

/** A user, an approver or an operator. A workflow that names no sender is one user. */
export function personInWords(person: string): string {
	if (/^workflow:[^/]*$/.test(person)) return 'an unnamed caller';
	if (isErasedId(person)) return 'an erased person';
	return requesterInWords(person);
}
