import type { Refusal } from '../model/refusal';
import { dotted } from './echo';
import { malformed, tooLarge } from './refusals';
import type { SizeLimits } from './types';

interface Fault {
	rule: string;
	message: string;
	/** Filled on the way back up, so that a sound value costs no path. */
	path: Array<string | number>;
}

export interface Tally {
	/** The least that the value takes as JSON text. */
	bytes: number;
	keys: number;
}

/** No character or number takes more than this many times what the tally counts for it. */
const MAX_GROWTH = 25;
const LONE_SURROGATE = /\p{Surrogate}/u;

const fault = (rule: string, message: string): Fault => ({ rule, message, path: [] });

function below(step: string | number, found: Fault): Fault {
	found.path.unshift(step);
	return found;
}

function walkText(text: string, tally: Tally): Fault | undefined {
	tally.bytes += text.length + 2;
	return LONE_SURROGATE.test(text) ? fault('unicode', 'holds half of a surrogate pair') : undefined;
}

function walkNumber(value: number): Fault | undefined {
	if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return undefined;
	return Number.isFinite(value)
		? fault('unsafeInteger', 'is too large to be read exactly; send it as a string')
		: fault('finite', 'must be a finite number');
}

function walk(value: unknown, depth: number, limits: SizeLimits, tally: Tally): Fault | undefined {
	if (tally.bytes > limits.maxBytes) return fault('maxBytes', '');
	if (typeof value === 'string') return walkText(value, tally);
	tally.bytes++;
	if (typeof value === 'number') return walkNumber(value);
	if (typeof value === 'boolean' || value === null) return undefined;
	if (typeof value !== 'object') return fault('json', 'is not a JSON value');
	if (depth > limits.maxDepth) return fault('maxDepth', '');

	if (Array.isArray(value)) {
		if (value.length > limits.maxArrayItems) {
			return fault('maxArrayItems', `has more than ${limits.maxArrayItems} items`);
		}
		for (let index = 0; index < value.length; index++) {
			const found = walk(value[index], depth + 1, limits, tally);
			if (found) return below(index, found);
		}
		return undefined;
	}

	// Compared by depth, as an object from a Code node has another realm's prototype.
	const prototype: unknown = Object.getPrototypeOf(value);
	if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
		return fault('json', 'is not a JSON value');
	}
	for (const key in value) {
		tally.keys++;
		const found =
			key === '__proto__'
				? fault('forbiddenKey', 'is not allowed as a key')
				: (walkText(key, tally) ??
					walk((value as Record<string, unknown>)[key], depth + 1, limits, tally));
		if (found) return below(key, found);
	}
	return undefined;
}

export function tooManyBytes({ maxBytes }: SizeLimits): Refusal {
	return tooLarge(`The call is larger than ${maxBytes} bytes.`);
}

export function tooDeep({ maxDepth }: SizeLimits): Refusal {
	return tooLarge(`The call is nested more than ${maxDepth} levels deep.`);
}

/** Refuses what is not plain, exact JSON, and counts into `tally` on the way. */
export function tallyJson(value: unknown, limits: SizeLimits, tally: Tally): Refusal | undefined {
	const found = walk(value, 1, limits, tally);
	if (!found) return undefined;
	if (found.rule === 'maxBytes') return tooManyBytes(limits);
	if (found.rule === 'maxDepth') return tooDeep(limits);
	const issue = { ...found, path: dotted(found.path) };
	const refusal = found.rule === 'maxArrayItems' ? tooLarge : malformed;
	return refusal(`${issue.path || 'The value'} ${issue.message}`, [issue]);
}

/** Holds an already parsed value to the same rules as text. A cycle counts as too deep. */
export function inspectJson(value: unknown, limits: SizeLimits): Refusal | undefined {
	const tally = { bytes: 0, keys: 0 };
	const refusal = tallyJson(value, limits, tally);
	if (refusal || tally.bytes * MAX_GROWTH <= limits.maxBytes) return refusal;
	const bytes = Buffer.byteLength(JSON.stringify(value));
	return bytes > limits.maxBytes ? tooManyBytes(limits) : undefined;
}
