import { add, multiply, toDecimal } from '../../base/decimal';
import { canonicalJson } from '../../base/json';
import { effectiveScopes, isGranted } from '../../model/scopes';
import type { RuleInput } from '../types';
import { addresses } from './addresses';
import { inRange, order } from './operators';
import { COSTLY_STEPS, type Run } from './run';
import { dialect, onlyReads } from './sql/onlyReads';
import { domain, findAll, host, lettersAndDigits, mentionsMoney, pattern, quotes } from './text';
import { duration, timestamp, wallClock, zoneFormat } from './time';
import {
	asKind,
	asList,
	asNumber,
	asText,
	Duration,
	EvaluationError,
	kindOf,
	toJson,
	type Value,
} from './values';

const NUMBER_TEXT = /^[-+]?(?:\d{1,30}(?:\.\d{1,30})?|\.\d{1,30})(?:e[-+]?\d{1,2})?$/i;

/** `f(a, b)` and `a.f(b)` are the same call. */
export interface RuleFunction {
	/** The fewest and the most arguments. */
	arity: [number, number];
	call(args: Value[], run: Run): Value;
	/** By position: throws for a literal argument that could never work. */
	literals?: Record<number, (value: Value) => unknown>;
}

function plain(least: number, call: (...args: Value[]) => Value, most = least): RuleFunction {
	return { arity: [least, most], call: (args) => call(...args) };
}

function onText(arity: number, call: (...args: string[]) => Value, most = arity): RuleFunction {
	return plain(arity, (...args) => call(...args.map(asText)), most);
}

/** On a time it reads the clock in a zone, or the workflow's; on a duration it counts whole units. */
function timePart(read: (clock: Date) => Value, unitMs?: number): RuleFunction {
	const call = ([value, zone]: Value[], run: Run): Value =>
		unitMs && value instanceof Duration
			? Math.trunc(value.ms / unitMs)
			: read(wallClock(value, zone ?? run.timeZone));
	return { arity: [1, 2], call, literals: { 1: zoneFormat } };
}

function extreme(sign: 1 | -1): RuleFunction {
	const call = (args: Value[], run: Run): Value => {
		const items = args.length === 1 ? asList(args[0]) : args;
		if (items.length === 0) throw new EvaluationError('the list is empty');
		return items.reduce((best, item) => (order(item, best, run) * sign > 0 ? item : best));
	};
	return { arity: [1, Infinity], call };
}

function size(value: Value): number {
	if (typeof value === 'string') return [...value].length;
	return Array.isArray(value) ? value.length : Object.keys(asKind('map', value)).length;
}

function toNumber(value: Value): number {
	if (typeof value !== 'string') return asNumber(value);
	if (NUMBER_TEXT.test(value)) return inRange(value);
	throw new EvaluationError('the text is not a number');
}

function toWhole(value: Value): number {
	return value instanceof Date ? Math.floor(+value / 1000) : Math.trunc(toNumber(value)) + 0;
}

function toText(value: Value): string {
	const kind = kindOf(value);
	if (kind === 'list' || kind === 'map' || kind === 'null')
		throw new EvaluationError(`cannot make text of ${kind}`);
	if (value instanceof Date) return value.toISOString().replace(/\.?0*Z$/, 'Z');
	return typeof value === 'number' ? toDecimal(value) : String(toJson(value));
}

/** Halves round away from zero, as on an invoice. */
function round(value: Value, places: Value = 0): number {
	const [number, digits] = [asNumber(value), asNumber(places)];
	if (!Number.isInteger(digits) || digits < 0 || digits > 15)
		throw new EvaluationError('expected 0 to 15 decimal places');
	const [units] = add(multiply(Math.abs(number), `1e${digits}`), '0.5').split('.');
	return inRange(Math.sign(number) * Number(`${units}e-${digits}`));
}

function sum(list: Value): number {
	return inRange(asList(list).reduce<string>((total, item) => add(total, asNumber(item)), '0'));
}

function distinct(list: Value): Value[] {
	return [...new Map(asList(list).map((item) => [canonicalJson(toJson(item)), item])).values()];
}

function substring(text: Value, start: Value, end?: Value): string {
	const characters = [...asText(text)];
	const [from, to] = [asNumber(start), end === undefined ? characters.length : asNumber(end)];
	if (from < 0 || from > to || to > characters.length)
		throw new EvaluationError('the range is outside the text');
	return characters.slice(from, to).join('');
}

/** Unicode's white space, which unlike JavaScript's has U+0085 and lacks the byte order mark. */
function trim(text: string): string {
	const isSpace = (at: number): boolean => /\p{White_Space}/u.test(text[at]);
	let [start, end] = [0, text.length];
	while (start < end && isSpace(start)) start++;
	while (end > start && isSpace(end - 1)) end--;
	return text.slice(start, end);
}

/** Into at most `most` parts, of which the last holds the rest. Below zero there is no limit. */
function split(text: Value, separator: Value, most: Value = -1): string[] {
	const [whole, glue, limit] = [asText(text), asText(separator), asNumber(most)];
	if (!Number.isInteger(limit)) throw new EvaluationError('expected a whole number of parts');
	const parts = glue ? whole.split(glue) : [...whole];
	if (limit < 0 || parts.length <= limit) return parts;
	return limit === 0 ? [] : [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(glue)];
}

function range([count]: Value[], run: Run): number[] {
	run.spend(Math.max(0, asNumber(count)));
	return Array.from({ length: asNumber(count) }, (_, index) => index);
}

function flatten([list]: Value[], run: Run): Value[] {
	for (const item of asList(list)) run.scan(asList(item));
	return (list as Value[][]).flat();
}

function onRuleInput(call: (value: Value, ruleInput: RuleInput) => Value): RuleFunction {
	return {
		arity: [1, 1],
		call([value], run) {
			run.spend(COSTLY_STEPS);
			return call(value, run.ruleInput);
		},
	};
}

export const FUNCTIONS: ReadonlyMap<string, RuleFunction> = new Map(
	Object.entries<RuleFunction>({
		size: plain(1, size),
		kind: plain(1, kindOf),
		string: plain(1, toText),
		double: plain(1, toNumber),
		int: plain(1, toWhole),
		abs: plain(1, (value) => Math.abs(asNumber(value))),
		round: plain(1, round, 2),
		sum: plain(1, sum),
		min: extreme(-1),
		max: extreme(1),
		distinct: plain(1, distinct),
		flatten: { arity: [1, 1], call: flatten },
		range: { arity: [1, 1], call: range },

		contains: onText(2, (text, part) => text.includes(part)),
		startsWith: onText(2, (text, part) => text.startsWith(part)),
		endsWith: onText(2, (text, part) => text.endsWith(part)),
		lower: onText(1, (text) => text.toLowerCase()),
		lowerAscii: onText(1, (text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
		upperAscii: onText(1, (text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
		trim: onText(1, trim),
		split: plain(2, split, 3),
		substring: plain(2, substring, 3),
		join: plain(1, (list, glue = '') => asList(list).map(asText).join(asText(glue)), 2),
		matches: {
			...onText(2, (text, source) => pattern(source).matcher(text).find()),
			literals: { 1: pattern },
		},
		findAll: { ...plain(2, findAll), literals: { 1: pattern } },
		addresses: plain(1, addresses),
		domain: plain(1, domain),
		host: plain(1, host),
		onlyReads: { arity: [2, 2], call: onlyReads, literals: { 1: dialect } },
		lettersAndDigits: plain(1, lettersAndDigits),
		mentionsMoney: plain(1, mentionsMoney),
		quotes: plain(2, quotes),

		timestamp: {
			arity: [1, 2],
			call: ([value, zone], run) => timestamp(value, zone ?? run.timeZone),
			literals: { 0: timestamp, 1: zoneFormat },
		},
		duration: { ...plain(1, duration), literals: { 0: duration } },
		date: timePart((clock) => clock.toISOString().slice(0, 10)),
		getFullYear: timePart((clock) => clock.getUTCFullYear()),
		getMonth: timePart((clock) => clock.getUTCMonth()),
		getDate: timePart((clock) => clock.getUTCDate()),
		getDayOfWeek: timePart((clock) => clock.getUTCDay()),
		getHours: timePart((clock) => clock.getUTCHours(), 3_600_000),
		getMinutes: timePart((clock) => clock.getUTCMinutes(), 60_000),
		getSeconds: timePart((clock) => clock.getUTCSeconds(), 1000),

		hasScope: onRuleInput((scope, { caller }) => isGranted(effectiveScopes(caller), asText(scope))),
		trusted: onRuleInput((value, { session }) => session.isTrusted(toJson(value))),
		untrusted: onRuleInput((value, { session }) => session.isUntrusted(toJson(value))),
	}),
);
