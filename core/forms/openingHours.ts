import { ConfigurationError } from '../base/errors';

const DAYS = 'sunday monday tuesday wednesday thursday friday saturday'.split(' ');
const CLOCK = String.raw`(\d\d?)(?:[:.](\d\d))?\s*([ap]m)?`;
const TO = String.raw`\s*(?:[-–—]|to\b)\s*`;
const PART = new RegExp(
	String.raw`[\s,;:.&]*(?:${CLOCK}${TO}${CLOCK}|([a-z]+)(?:${TO}([a-z]+))?|$)`,
	'y',
);
const DAY_MINUTES = 24 * 60;

/** Some days of the week, and the spans of each in minutes. With no span, all day. */
interface Opening {
	days: number[];
	spans: Array<[from: number, until: number]>;
}

function minutesOf(hours: string, minutes = '0', half?: string): number {
	if (+minutes > 59 || (half && +hours > 12)) return NaN;
	return (half ? (+hours % 12) + (half === 'pm' ? 12 : 0) : +hours) * 60 + +minutes;
}

function dayOf(word: string): number {
	return word.length < 2 ? -1 : DAYS.findIndex((day) => `${day}s`.startsWith(word));
}

/** Undefined if any of it is unclear. "9-5" is: it may mean the afternoon, or the night. */
function readOpenings(text: string): Opening[] | undefined {
	const openings: Opening[] = [];
	for (PART.lastIndex = 0; PART.lastIndex < text.length;) {
		const found = PART.exec(text);
		if (!found) return undefined;
		const [, h1, m1, half1, h2, m2, half2, firstDay, lastDay = firstDay] = found;
		if (h1) {
			const [from, until] = [minutesOf(h1, m1, half1), minutesOf(h2, m2, half2) || DAY_MINUTES];
			const isClear = !(half2 && !half1) && !Number.isNaN(minutesOf(h2, m2, half2));
			if (!(isClear && from < until && until <= DAY_MINUTES)) return undefined;
			if (openings.length === 0) openings.push({ days: [...DAYS.keys()], spans: [] });
			openings.at(-1)!.spans.push([from, until]);
		} else if (firstDay && firstDay !== 'and') {
			const [first, last] = [dayOf(firstDay), dayOf(lastDay)];
			if (first < 0 || last < 0) return undefined;
			if (openings.at(-1)?.spans.length !== 0) openings.push({ days: [], spans: [] });
			const length = ((last - first + 7) % 7) + 1;
			openings.at(-1)!.days.push(...Array.from({ length }, (_, i) => (first + i) % 7));
		}
	}
	// In "9-17 Mon-Fri" the days would be open all day, and so would the weekend from 9.
	const daysTrail = /^\W*\d/.test(text) && openings.length > 1;
	return openings.length > 0 && !daysTrail ? openings : undefined;
}

/** CEL for whether a time is within hours such as "Mon-Fri 9:00-17:00, Sat 9:00-12:00". */
export function withinHours(field: string, typed: string, what: string): string {
	const openings = readOpenings(typed.toLowerCase());
	if (!openings) {
		throw new ConfigurationError(
			`${what} is "${typed}", which is not a clear list of days and hours`,
			'Write days and then hours, as in: Mon-Fri 9:00-17:00, Sat 9:00-12:00. Split a night at 24:00.',
		);
	}
	const time = field === 'now' ? field : `timestamp(${field})`;
	const minute = `${time}.getHours() * 60 + ${time}.getMinutes()`;
	const tests = openings.map(({ days, spans }) => {
		const onDay = `${time}.getDayOfWeek() in ${JSON.stringify(days)}`;
		const inSpan = spans.map(([from, until]) => `${minute} >= ${from} && ${minute} < ${until}`);
		return spans.length > 0 ? `${onDay} && (${inSpan.join(' || ')})` : onDay;
	});
	return `(${tests.join(' || ')})`;
}
