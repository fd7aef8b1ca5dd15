const MONTHS =
	'january february march april may june july august september october november december'.split(
		' ',
	);

const YEAR_FIRST = /^(\d{4})([-/.])(\d{1,2})\2(\d{1,2})$/;
const YEAR_LAST = /^(\d{1,2})([-/.])(\d{1,2})\2(\d{4})$/;
const DAY_MONTH = /^(?<day>\d{1,2})(?:st|nd|rd|th)? (?<month>[a-z]{3,9})\.?,? (?<year>\d{4})$/;
const MONTH_DAY = /^(?<month>[a-z]{3,9})\.? (?<day>\d{1,2})(?:st|nd|rd|th)?,? (?<year>\d{4})$/;
const DATE_TIME =
	/^(\d{4}-\d\d-\d\d)[t ]((?:[01]\d|2[0-3]):[0-5]\d)(?::([0-5]\d)(\.\d{1,9})?)? ?(?:z|utc|([+-](?:[01]\d|2[0-3]))(?::?([0-5]\d))?)$/i;

function calendarDate(year: string, month: number, day: number): string | undefined {
	const text = [year, month, day].map((part) => String(part).padStart(2, '0')).join('-');
	const date = new Date(`${text}T00:00:00Z`);
	return date.getUTCDate() === day ? text : undefined;
}

/** YYYY-MM-DD, or undefined for text that names no day or could name two. */
export function toDate(input: string): string | undefined {
	const text = input.trim().toLowerCase();
	const yearFirst = YEAR_FIRST.exec(text);
	if (yearFirst) return calendarDate(yearFirst[1], Number(yearFirst[3]), Number(yearFirst[4]));

	const yearLast = YEAR_LAST.exec(text);
	if (yearLast) {
		const [a, b, year] = [Number(yearLast[1]), Number(yearLast[3]), yearLast[4]];
		const [one, other] = [calendarDate(year, a, b), calendarDate(year, b, a)];
		return one && other && one !== other ? undefined : (one ?? other);
	}

	const worded = (DAY_MONTH.exec(text) ?? MONTH_DAY.exec(text))?.groups;
	if (!worded) return undefined;
	const month = MONTHS.findIndex((name) => name.startsWith(worded.month)) + 1;
	return calendarDate(worded.year, month, Number(worded.day));
}

/** The same moment in UTC, or undefined for text that has no zone and so names no moment. */
export function toDateTime(input: string): string | undefined {
	const match = DATE_TIME.exec(input.trim());
	if (!match || !toDate(match[1])) return undefined;
	const [, day, time, seconds = '00', fraction = '', hours = '+00', minutes = '00'] = match;
	const moment = new Date(`${day}T${time}:${seconds}${hours}:${minutes}`).toISOString();
	return moment.replace('.000', fraction.replace(/\.?0*$/, ''));
}
