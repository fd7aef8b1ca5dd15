import { compare } from '../../base/decimal';
import { readTime } from './time';
import { EvaluationError } from './values';

export const DECIMAL_TEXT = /^-?\d{1,30}(\.\d{1,30})?$/;

/** A time of day, or a month: between two of one length, the order of letters is the true one. */
const SORTS_AS_WRITTEN = [/^\d\d:\d\d$/, /^\d\d:\d\d:\d\d$/, /^\d{4}-\d\d$/];

/** Services give amounts and times as text, and as words "1000.00" comes before "250.00". */
export function orderTexts(left: string, right: string, timeZone: string): number {
	const areBoth = (form: RegExp): boolean => form.test(left) && form.test(right);
	if (areBoth(DECIMAL_TEXT)) return compare(left, right);
	if (!/\p{Nd}/u.test(left + right) || SORTS_AS_WRITTEN.some(areBoth)) {
		// By code point, as in CEL. `<` would put an emoji before a full-width letter.
		return Buffer.compare(Buffer.from(left), Buffer.from(right));
	}
	const [one, other] = [readTime(left, timeZone), readTime(right, timeZone)];
	if (one && other) return +one - +other;
	throw new EvaluationError(
		'cannot order texts that hold digits, unless both are plain numbers such as 1250.00, or both times',
	);
}
