/** Exact arithmetic on decimal text, so that 0.1 + 0.2 is 0.3 wherever money is counted. */

type Decimal = string | number;

interface Scaled {
	units: bigint;
	scale: number;
}

const DECIMAL = /^(-?\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i;

/** A number is read as the shortest text that gives it back, which is what was written in JSON. */
function parse(value: Decimal): Scaled {
	const match = DECIMAL.exec(String(value));
	if (!match) throw new RangeError(`${value} is not a decimal number`);
	const [, whole, fraction = '', exponent = '0'] = match;
	const units = BigInt(whole + fraction);
	const scale = fraction.length - Number(exponent);
	return scale >= 0 ? { units, scale } : { units: units * 10n ** BigInt(-scale), scale: 0 };
}

function align(left: Decimal, right: Decimal): [bigint, bigint, number] {
	const [a, b] = [parse(left), parse(right)];
	const scale = Math.max(a.scale, b.scale);
	return [
		a.units * 10n ** BigInt(scale - a.scale),
		b.units * 10n ** BigInt(scale - b.scale),
		scale,
	];
}

function format(units: bigint, scale: number): string {
	const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, '0');
	const point = digits.length - scale;
	let end = digits.length;
	while (end > point && digits[end - 1] === '0') end--;
	const fraction = end > point ? `.${digits.slice(point, end)}` : '';
	return `${units < 0n ? '-' : ''}${digits.slice(0, point)}${fraction}`;
}

export function toDecimal(value: Decimal): string {
	const { units, scale } = parse(value);
	return format(units, scale);
}

export function add(left: Decimal, right: Decimal): string {
	const [a, b, scale] = align(left, right);
	return format(a + b, scale);
}

export function subtract(left: Decimal, right: Decimal): string {
	const [a, b, scale] = align(left, right);
	return format(a - b, scale);
}

export function multiply(left: Decimal, right: Decimal): string {
	const [a, b] = [parse(left), parse(right)];
	return format(a.units * b.units, a.scale + b.scale);
}

export function compare(left: Decimal, right: Decimal): -1 | 0 | 1 {
	const [a, b] = align(left, right);
	return a < b ? -1 : a > b ? 1 : 0;
}

export function isMultipleOf(value: Decimal, step: Decimal): boolean {
	const [a, b] = align(value, step);
	return a % b === 0n;
}
