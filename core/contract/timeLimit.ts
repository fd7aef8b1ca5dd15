import { createContext, Script, type Context } from 'node:vm';

const MATCH_LIMIT_MS = 250;
const CHECK_LIMIT_MS = 2000;

const call = new Script('test()');
let context: Context | undefined;
let remainingMs = CHECK_LIMIT_MS;

/** A check is synchronous, so one allowance serves them all in turn. */
export function renewTimeLimit(): void {
	remainingMs = CHECK_LIMIT_MS;
}

/** Runs a native regular expression that may backtrack. Throws when the time is up. */
export function withinTimeLimit(test: () => boolean): boolean {
	if (remainingMs <= 0) throw new RangeError('The time for matching patterns is up');
	context ??= createContext({});
	context.test = test;
	const start = performance.now();
	try {
		return call.runInContext(context, { timeout: MATCH_LIMIT_MS }) as boolean;
	} finally {
		context.test = undefined;
		remainingMs -= performance.now() - start;
	}
}
