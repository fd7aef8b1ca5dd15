import type { BinaryOperator } from '@marcbachmann/cel-js';
import { add, multiply, subtract } from '../../base/decimal';
import { orderTexts } from './orderTexts';
import type { Run } from './run';
import {
	asList,
	asNumber,
	Duration,
	EvaluationError,
	kindOf,
	member,
	type Value,
	type ValueMap,
} from './values';

/** The digits that survive a trip through a JSON number. */
const SIGNIFICANT_DIGITS = 15;

function mismatch(verb: string, left: Value, right: Value): EvaluationError {
	const kinds = [kindOf(left), kindOf(right)];
	const convert = kinds.includes('time') ? 'timestamp' : kinds.includes('number') && 'double';
	const help = kinds.includes('text') && convert ? `: convert the text with ${convert}()` : '';
	return new EvaluationError(`cannot ${verb} ${kinds.join(' and ')}${help}`);
}

export function inRange(value: string | number): number {
	const number = Number(value);
	if (Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number + 0;
	throw new EvaluationError('a number is too large to be exact');
}

function timeAt(ms: number): Date {
	const time = new Date(ms);
	if (Number.isNaN(time.getTime())) throw new EvaluationError('a time is out of range');
	return time;
}

export function order(left: Value, right: Value, { timeZone }: Run): number {
	const kind = kindOf(left);
	if (kind === kindOf(right)) {
		if (['number', 'time', 'boolean'].includes(kind)) return Number(left) - Number(right);
		if (kind === 'duration') return (left as Duration).ms - (right as Duration).ms;
		if (kind === 'text') return orderTexts(left as string, right as string, timeZone);
	}
	throw mismatch('compare', left, right);
}

/** Unlike kinds are an error: a silent `false` would let `facts.code != 600` pass for "600". */
function equals(left: Value, right: Value, run: Run): boolean {
	const kind = kindOf(left);
	if (left === null || right === null) return left === right;
	if (kind !== kindOf(right)) throw mismatch('compare', left, right);
	if (typeof left !== 'object') return left === right;
	if (kind === 'time' || kind === 'duration') return order(left, right, run) === 0;
	const [a, b] = [left as ValueMap, right as ValueMap];
	const [keys, otherKeys] = [Object.keys(a), Object.keys(b)];
	run.spend(keys.length + otherKeys.length);
	return (
		keys.length === otherKeys.length &&
		keys.every((key) => Object.hasOwn(b, key) && equals(a[key], b[key], run))
	);
}

function isIn(value: Value, container: Value, run: Run): boolean {
	if (kindOf(container) === 'map') return member(container, value) !== undefined;
	const items = asList(container);
	run.scan(items);
	return items.includes(value) || items.some((item) => equals(value, item, run));
}

function plus(left: Value, right: Value, run: Run): Value {
	if (typeof left === 'number' && typeof right === 'number') return inRange(add(left, right));
	run.scan(left);
	run.scan(right);
	if (typeof left === 'string' && typeof right === 'string') return left + right;
	if (Array.isArray(left) && Array.isArray(right)) return left.concat(right);
	if (left instanceof Date && right instanceof Duration) return timeAt(+left + right.ms);
	if (left instanceof Duration && right instanceof Date) return timeAt(left.ms + +right);
	if (left instanceof Duration && right instanceof Duration)
		return new Duration(left.ms + right.ms);
	throw mismatch('add', left, right);
}

function minus(left: Value, right: Value): Value {
	if (typeof left === 'number' && typeof right === 'number') return inRange(subtract(left, right));
	if (left instanceof Date && right instanceof Date) return new Duration(+left - +right);
	if (left instanceof Date && right instanceof Duration) return timeAt(+left - right.ms);
	if (left instanceof Duration && right instanceof Duration)
		return new Duration(left.ms - right.ms);
	throw mismatch('subtract', left, right);
}

function times(left: Value, right: Value): Value {
	if (left instanceof Duration) return new Duration(inRange(left.ms * asNumber(right)));
	if (right instanceof Duration) return times(right, left);
	return inRange(multiply(asNumber(left), asNumber(right)));
}

function divide(left: Value, right: Value): number {
	if (asNumber(right) === 0) throw new EvaluationError('division by zero');
	const quotient = asNumber(left) / asNumber(right);
	return inRange(Number.isInteger(quotient) ? quotient : quotient.toPrecision(SIGNIFICANT_DIGITS));
}

function remainder(left: Value, right: Value): number {
	const [a, b, whole] = [asNumber(left), asNumber(right), Math.trunc(divide(left, right))];
	return Number.isInteger(a) && Number.isInteger(b)
		? a % b
		: inRange(subtract(a, multiply(b, whole)));
}

export const OPERATORS: Record<BinaryOperator, (left: Value, right: Value, run: Run) => Value> = {
	'==': equals,
	'!=': (left, right, run) => !equals(left, right, run),
	'<': (left, right, run) => order(left, right, run) < 0,
	'<=': (left, right, run) => order(left, right, run) <= 0,
	'>': (left, right, run) => order(left, right, run) > 0,
	'>=': (left, right, run) => order(left, right, run) >= 0,
	in: isIn,
	'+': plus,
	'-': minus,
	'*': times,
	'/': divide,
	'%': remainder,
};
