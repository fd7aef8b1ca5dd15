import type { Json } from '../base/json';
import { fromClock, offsetText, toClock, todaySentence } from '../base/localTime';
import { valueAt } from '../base/path';
import type { Issue, Refusal } from '../model/refusal';
import { toDate } from './dates';
import { FORMAT_EXAMPLES } from './formats';

const UTC_EXAMPLE = /"(2025-03-31T)?14:30:00Z"/g;

function isAboutTime({ rule, message }: Issue): boolean {
	const examples = [FORMAT_EXAMPLES.date, FORMAT_EXAMPLES.time];
	return rule === 'date' || examples.some((example) => message.includes(example));
}

/**
 * A model copies an example's `Z` onto a local time, which moves it by hours. So the example gets the
 * zone's offset, and today's date is said. The day in `args` is never repeated: it may be private.
 */
export function withLocalExamples(
	refusal: Refusal,
	now: number,
	timeZone: string,
	args?: Json,
): Refusal {
	if (!refusal.issues.some(isAboutTime)) return refusal;
	const today = toClock(now, timeZone).toISOString().slice(0, 10);
	const offsetOn = (day: string): string =>
		offsetText(+fromClock(new Date(`${day}T14:30Z`), timeZone), timeZone);
	const offset = offsetOn(today);
	const localized = ({ message, path }: Issue): string => {
		const own = offsetOn(toDate(String(valueAt(args, path.split('.'))).slice(0, 10)) ?? today);
		const differs = own === offset ? '' : ` (on the day that you gave, the offset is ${own})`;
		return message.replace(
			UTC_EXAMPLE,
			(_, hasDay) => `"${hasDay ? `${today}T` : ''}14:30:00${offset}"${differs}`,
		);
	};
	const issues = refusal.issues.map((issue) => ({ ...issue, message: localized(issue) }));
	// The message lists the issues in order, so each replaces the first that is still as it was.
	const message = refusal.issues.reduce(
		(text, issue, i) => text.replace(issue.message, () => issues[i].message),
		refusal.message,
	);
	return {
		...refusal,
		issues,
		message: `${message.replace(/\.?$/, '.')} ${todaySentence(now, timeZone)}`,
	};
}
