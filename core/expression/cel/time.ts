import { fromClock, toClock } from '../../base/localTime';
import { RecentCache } from '../../base/recentCache';
import { parseDuration } from '../../base/parseDuration';
import { asKind, asText, Duration, EvaluationError, type Value } from './values';

const MAX_LENGTH = 96;
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** ISO 8601, and what SQL databases, Go, Ruby and Java make of it. */
const ISO =
	/^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:Z|UTC|GMT|([+-]\d\d)(?::?(\d\d))?(?: [A-Z]{3,5})?)?)?$/i;
/** Java and Temporal name the zone after the offset. */
const ZONE_NAME = /(?<=Z|[+-]\d\d:\d\d)\[[\w/+-]+\]$/;
/** Calendars and Amazon leave out the punctuation. */
const COMPACT = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)/i;
/** Mail and HTTP headers. */
const WORDED = /^(?:[a-z]{3}, )?(\d\d?) ([a-z]{3}) (\d{4})(?= )/i;
/** Unix time in seconds or milliseconds. At other lengths it may be a date such as 20300131. */
const UNIX = /^(?:(\d{9,10}(?:\.\d+)?)|\d{13})$/;

const twoDigits = (number: string | number): string => String(number).padStart(2, '0');

const HAS_OFFSET = /[T ]\d\d:\d\d[\d:.,]* ?[ZUG+-]/i;

/** Text without an offset is a local time, and a bare date is its local midnight. */
export function readTime(text: string, timeZone: string): Date | undefined {
	if (text.length > MAX_LENGTH) return undefined;
	const iso = text
		.trim()
		.replace(ZONE_NAME, '')
		.replace(/(?<=\d{4}) \([a-z]+\)$/i, '')
		.replace(COMPACT, '$1-$2-$3T$4:$5:$6')
		.replace(WORDED, (_, day: string, month: string, year: string) =>
			[year, twoDigits(MONTHS.indexOf(month.toLowerCase()) + 1), twoDigits(day)].join('-'),
		);
	const [, day, clock = '00:00', seconds = '00', fraction = '0', hours = '+00', minutes = '00'] =
		ISO.exec(iso) ?? [];
	const second = seconds === '60' ? '59' : seconds;
	const time = new Date(`${day}T${clock}:${second}.${fraction.slice(0, 3)}${hours}:${minutes}`);
	// Date reads 30 February as a day in March.
	if (!day || Number.isNaN(+time) || !new Date(day).toISOString().startsWith(day)) return undefined;
	return HAS_OFFSET.test(iso) ? time : fromClock(time, timeZone);
}

export function timestamp(value: Value, zone: Value = 'UTC'): Date {
	if (value instanceof Date) return value;
	const text = typeof value === 'number' ? String(value) : asText(value);
	const unix = UNIX.exec(text);
	const time = unix
		? new Date(Number(text) * (unix[1] ? 1000 : 1))
		: readTime(text, knownZone(zone));
	if (time) return time;
	throw new EvaluationError('expected a date such as 2030-01-31 or 2030-01-31T09:00:00Z');
}

export function duration(value: Value): Duration {
	const text = asText(value);
	const isNegative = text.startsWith('-');
	const ms = parseDuration(isNegative ? text.slice(1) : text);
	if (ms === undefined) throw new EvaluationError('expected a duration such as 90s, 1h30m or 30d');
	return new Duration(isNegative ? 0 - ms : ms);
}

const formats = new RecentCache<string, Intl.DateTimeFormat>(32);

export function zoneFormat(zone: Value): Intl.DateTimeFormat {
	const timeZone = asText(zone);
	try {
		return formats.getOrCreate(
			timeZone,
			() => new Intl.DateTimeFormat('sv-SE', { timeZone, dateStyle: 'short', timeStyle: 'medium' }),
		);
	} catch {
		throw new EvaluationError('expected a time zone such as Europe/Paris');
	}
}

function knownZone(zone: Value): string {
	zoneFormat(zone);
	return asText(zone);
}

/** A date whose UTC fields read as the clocks in `zone` do. */
export function wallClock(time: Value, zone: Value): Date {
	return toClock(+asKind('time', time), knownZone(zone));
}
