import { createContext, Script, type Context } from 'node:vm';

const MATCH_LIMIT_MS = 250;
const CHECK_LIMIT_MS = 2000;
/** Starting the timer costs more than most matches do, so that is limited by count, and not by time. */
const MAX_MATCHES = 20_000;

const call = new Script('test()');
let context: Context | undefined;
let remainingMs = CHECK_LIMIT_MS;
let matches = 0;

/** A check is synchronous, so one allowance serves them all in turn. */
export function renewTimeLimit(): void {
	remainingMs = CHECK_LIMIT_MS;
	matches = 0;
}

/** Runs a native regular expression that may backtrack. Throws when the time is up. */
export function withinTimeLimit(test: () => boolean): boolean {
	if (remainingMs <= 0 || ++matches > MAX_MATCHES)
		throw new RangeError('The time for matching patterns is up');
	context ??= createContext({});
	let spentMs = MATCH_LIMIT_MS;
	context.test = (): boolean => {
		const start = performance.now();
		const matched = test();
		spentMs = performance.now() - start;
		return matched;
	};
	try {
		return call.runInContext(context, { timeout: MATCH_LIMIT_MS }) as boolean;
	} finally {
		context.test = undefined;
		remainingMs -= spentMs;
	}
}
