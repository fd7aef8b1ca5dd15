import { RecentCache } from '../../recentCache';
import { parseDuration } from '../parseDuration';
import { asKind, asText, Duration, EvaluationError, type Value } from './values';

const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:\d\d)?)?$/i;

/** Text without an offset is UTC, so that a rule decides the same on every machine. */
export function timestamp(value: Value): Date {
	if (value instanceof Date) return value;
	const [, day, clock = '00:00', offset = 'Z'] = TIME.exec(asText(value)) ?? [];
	const time = new Date(`${day}T${clock}${offset.toUpperCase()}`);
	// Date reads 30 February as a day in March.
	if (Number.isNaN(+time) || !new Date(day).toISOString().startsWith(day))
		throw new EvaluationError('expected a date such as 2030-01-31 or 2030-01-31T09:00:00Z');
	return time;
}

export function duration(value: Value): Duration {
	const ms = parseDuration(asText(value));
	if (ms === undefined) throw new EvaluationError('expected a duration such as 90s, 1h30m or 30d');
	return new Duration(ms);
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

/** A date whose UTC fields read as the clocks in `zone` do. */
export function wallClock(time: Value, zone?: Value): Date {
	const date = asKind('time', time);
	return zone === undefined ? date : timestamp(zoneFormat(zone).format(date));
}
