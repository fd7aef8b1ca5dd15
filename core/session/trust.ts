import type { Value } from '../conversation/types';
import { valuesOfArgument } from '../conversation/values';
import type { Trace } from '../model/trace';
import { remembers, type Hasher } from './learned';
import type { Learned } from './types';

function isVouched(value: Value, known: Learned, hash: Hasher, trace?: Trace): boolean {
	const key = hash(value.key);
	const { vouched, stored } = trace?.forRules ?? {};
	return vouched?.includes(key) || remembers(known, value, hash, !stored?.includes(key));
}

/** Whether a value, or each value of a list, names something, and only things that are vouched for. */
export function isTrusted(given: unknown, known: Learned, hash: Hasher, trace?: Trace): boolean {
	return (Array.isArray(given) ? given : [given]).every((one) => {
		const values = valuesOfArgument(one);
		return values.length > 0 && values.every((value) => isVouched(value, known, hash, trace));
	});
}

/** Whether a value names anything that may have come from a stranger's text alone. */
export function isUntrusted(given: unknown, known: Learned, hash: Hasher, trace?: Trace): boolean {
	const mayBeFromResult = ({ kind, key }: Value): boolean =>
		kind === 'address' ||
		kind === 'link' ||
		known.overflowed ||
		known.untrusted.includes(hash(key));
	const isSuspect = (value: Value): boolean =>
		trace?.forRules?.doubted.includes(hash(value.key)) || (known.tainted && mayBeFromResult(value));
	return valuesOfArgument(given).some(
		(value) => isSuspect(value) && !isVouched(value, known, hash, trace),
	);
}
