import { fromClock, toClock } from '../core/registry';

const MONTHS = 'Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec'.split(' ');

/** Such as `Berlin time`. With no script, a page cannot know the reader's own zone. */
export function zoneInWords(timeZone: string): string {
	const place = timeZone.split('/').at(-1)!.replaceAll('_', ' ');
	return /^(?:UTC|GMT)$/.test(place) ? 'UTC' : `${/\d/.test(place) ? timeZone : place} time`;
}

/** Such as `15 Jan 2030`. */
export function dayInWords(time: number, timeZone: string): string {
	const clock = toClock(time, timeZone);
	return `${clock.getUTCDate()} ${MONTHS[clock.getUTCMonth()]} ${clock.getUTCFullYear()}`;
}

/** Such as `14:15`. */
export function clockInWords(time: number, timeZone: string): string {
	return toClock(time, timeZone).toISOString().slice(11, 16);
}

/** Such as `15 Jan 2030, 14:15`, for a page that names its zone once. */
export function timeInWords(time: number, timeZone: string): string {
	return `${dayInWords(time, timeZone)}, ${clockInWords(time, timeZone)}`;
}

/** Such as `15 Jan 2030, 14:15 Berlin time`. */
export function zonedTime(time: number, timeZone: string): string {
	return `${timeInWords(time, timeZone)} ${zoneInWords(timeZone)}`;
}

/** When a day such as `2030-01-15` begins, and when the next one does. Undefined if it is no day. */
export function boundsOfDay(day: string, timeZone: string): [number, number] | undefined {
	const midnight = new Date(`${day}T00:00Z`);
	if (!/^\d{4}-\d\d-\d\d$/.test(day) || !midnight.toJSON()?.startsWith(day)) return undefined;
	const next = new Date(+midnight + 86_400_000);
	return [+fromClock(midnight, timeZone), +fromClock(next, timeZone)];
}
