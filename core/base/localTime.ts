import { RecentCache } from './recentCache';

const DAY_MS = 86_400_000;
const formats = new RecentCache<string, Intl.DateTimeFormat>(32);

/** Such as `+01:00`. Throws a `RangeError` for a zone that is not known. */
export function offsetText(time: number, timeZone: string): string {
	const format = formats.getOrCreate(
		timeZone,
		() => new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' }),
	);
	return /[+-]\d\d:\d\d/.exec(format.format(time))?.[0] ?? '+00:00';
}

function offsetMs(time: number, timeZone: string): number {
	return timeZone === 'UTC' ? 0 : -Date.parse(`1970-01-01T00:00${offsetText(time, timeZone)}`);
}

/** A date whose UTC fields read as the clocks in the zone do. */
export function toClock(time: number, timeZone: string): Date {
	return new Date(time + offsetMs(time, timeZone));
}

/** When the zone's clocks show this. Of an hour that comes twice, the first. One that is skipped moves on. */
export function fromClock(clock: Date, timeZone: string): Date {
	const [before, after] = [-DAY_MS, DAY_MS].map((by) => +clock - offsetMs(+clock + by, timeZone));
	const shows = (time: number): boolean => +toClock(time, timeZone) === +clock;
	return new Date(shows(before) || !shows(after) ? before : after);
}

export function isTimeZone(timeZone: string): boolean {
	try {
		return Boolean(offsetText(0, timeZone));
	} catch {
		return false;
	}
}

/** For a model, which does not know the date unless it is told. */
export function todaySentence(now: number, timeZone: string): string {
	const clock = toClock(now, timeZone);
	const weekday = clock.toLocaleDateString('en-US', { weekday: 'long', timeZone: 'UTC' });
	const [day, time] = clock.toISOString().slice(0, 16).split('T');
	return `Today is ${weekday} ${day}, and it is ${time} in ${timeZone}.`;
}
