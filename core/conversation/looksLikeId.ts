import { isIdName, type Field } from './fields';

/** Whether the conversation has a text that matches. */
export type Shown = (pattern: RegExp) => boolean;

const TOKEN =
	/^(?:[\p{sc=Cyrillic}\p{sc=Greek}]{1,4}(?=-?\d{3}))?[#@]?-?[A-Za-z\d][\w#:./+=|~-]{0,199}$/u;
const CURRENCIES = new Set(Intl.supportedValuesOf('currency'));

/** What a model works out by itself. */
const WORKED_OUT = [
	// Dates and times
	/^\d{4}([-/.])\d\d?(?:\1\d\d?)?(?:[T_][\d:.]+(?:Z|[+-][\d:]+)?)?(?:\/[\dTZ:.+-]+)?$/,
	/^\d\d?([-/.])(?:\d\d?|[A-Za-z]{3,9})\1\d\d(?:\d\d)?$|^\d\d?[-/]\d{4}$/,
	/^(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])(?:T?\d{4,6}Z?)?$/,
	/^\d\d?[:.h]\d\d[\d:.]*(?:[AaPp][Mm]|Z|[+-][\d:.]+)?$|^(?:UTC|GMT)[+-]/,
	// Durations, and quantities with or without a unit
	/^P(?:\d+[YMWD])*(?:T(?:\d+[HMS])+)?$|^(?:\d+[dhms])+$/,
	/^-?\d+\.\d+[A-Za-z]{0,4}$|^\d{1,3}(?:\.\d{3})+$|^\d{1,4}-\d{1,4}$/,
	/^\d{1,5}(?:[a-z]{1,7}|[KMGT]B?)$|^\d+x\d+$/,
	// Versions, colours, cell ranges, files and paths, and rules of recurrence
	/^v?\d+(?:\.\d+){1,2}(?:-[\w.]+)?$/,
	/^#(?=\d*[A-Fa-f])[\dA-Fa-f]{6}$|^#(?:\d{4}00|(\d\d)\1\1)$/,
	/^[A-Z]{1,2}\d*:[A-Z]{1,2}\d*$/,
	/\.[A-Za-z][A-Za-z\d]{1,4}$|[A-Z]=[A-Z]/,
];
/** Words with a year, a date or a small number among them, as a model names a file or a campaign. */
const NAME_PART = /^(?:[A-Za-z]+|(?:19|20)\d\d(?:[01]\d[0-3]\d)?|[A-Za-z]*\d\d?[A-Za-z]{0,2})$/;
const YEAR_SECONDS = 366 * 86_400;

function isTime(digits: string, now: number): boolean {
	const seconds = Number(digits) / (digits.length === 13 ? 1000 : 1);
	return Math.abs(seconds - now / 1000) < YEAR_SECONDS;
}

/** An amount and an id are both numbers, so a short one needs more than its form. */
function isIdNumber({ text, name, isNumber }: Field, now: number, shown: Shown): boolean {
	const digits = text.replace('-', '');
	if (isIdName(name)) return Number(digits) > 1;
	if (digits.length < 5 || digits.endsWith('00') || isTime(digits, now)) return false;
	if (digits.length >= (isNumber ? 9 : 5)) return true;
	return shown(new RegExp(`(?:^|\\0)\\d{${digits.length}}(?:$|\\0)`)) && digits.length >= 6;
}

/** Whether a field is one word that names a record, which a model has to copy from somewhere. */
export function looksLikeId(field: Field, now: number, shown: Shown): boolean {
	const { text, name } = field;
	if (!TOKEN.test(text) || WORKED_OUT.some((form) => form.test(text))) return false;
	if (CURRENCIES.has(/^[\d.]+([A-Z]{3})$/.exec(text)?.[1] ?? '')) return false;
	if (/^-?\d+$/.test(text)) return isIdNumber(field, now, shown);
	if (!/\d/.test(text)) {
		// A code of letters and digits may happen to have no digit. Others like it tell it from a word.
		const likeIt = `\\b(?=[A-Z]*\\d)(?=\\d*[A-Z])[A-Z\\d]{${text.length}}\\b`;
		if (/^[A-Z]{5,12}$/.test(text)) return shown(new RegExp(likeIt));
		return /^(?:[a-z]{2,5}_)?(?=(?:[a-z]*[A-Z]+[a-z]){4})(?=.*[A-Z]{2})[A-Za-z]{12,}$/.test(text);
	}
	const parts = text.split(/[^A-Za-z\d]+/).filter(Boolean);
	const isCode = /^(?=.*[A-Z])[A-Z\d]{5,}$|^#\d+$/.test(text);
	if (isCode || isIdName(name) || !parts.every((part) => NAME_PART.test(part))) return true;
	// T-19 is an id where there is a T-17.
	const sameForm = text.replace(/[^\w-]/g, '\\$&').replace(/\d+/g, '\\d+');
	return (
		/^[A-Z]{1,4}-\d{2,}$/.test(text) || (parts.length > 1 && shown(new RegExp(`\\b${sameForm}\\b`)))
	);
}
