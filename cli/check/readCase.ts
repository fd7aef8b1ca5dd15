import { parseTree, type ParseError } from 'jsonc-parser';
import {
	ConfigurationError,
	didYouMean,
	isObject,
	readCaller,
	readFacts,
	type Caller,
	type Json,
	type JsonObject,
	type RecordedCase,
	type Surroundings,
} from '../../core';
import { DEFAULT_SIZE_LIMITS, parseStrictJson, REFUSAL_CATEGORIES } from '../../core/registry';
import { surroundingsOf } from './surroundings';

/** One line of the input of `check`. */
export interface Case {
	/** Still text, so that a repeated key or an unsafe number is the call's fault and is refused. */
	call: string;
	caller: Caller;
	userMessage?: Json;
	facts: JsonObject;
	surroundings: Surroundings;
	/** What the tool gives if it runs. */
	result: Json;
	now?: number;
	/** A decision or a refusal code. */
	expect?: string;
	/** Where and how it ran, if Guard Ledger exported it. */
	recorded?: Partial<RecordedCase['recorded']>;
}

const KEYS = ['call', 'caller', 'facts', 'expect', 'result', 'now', 'conversation'];
const CALLER_KEYS = [...Object.keys(readCaller({})), 'userMessage'];
const EXPECTATIONS = ['allow', 'deny', 'ask', ...Object.keys(REFUSAL_CATEGORIES)];
const LIMITS = { ...DEFAULT_SIZE_LIMITS, maxArrayItems: Infinity };
const ZONED_TIME = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

/** Other keys, such as a name for the case, are let be. A misspelt one would change the answer. */
function refuseTypos(keys: string[], known: string[]): void {
	for (const key of keys) {
		const hint = known.includes(key) ? '' : didYouMean(key, known);
		if (hint) throw new ConfigurationError(`The key "${key}" is not known.${hint}`);
	}
}

/** The text of each value in an object. */
function membersOf(text: string): Map<string, string> {
	const errors: ParseError[] = [];
	const tree = parseTree(text, errors, { disallowComments: true });
	if (tree?.type !== 'object' || errors.length > 0) {
		const where = errors.length > 0 ? `, from character ${errors[0].offset + 1}` : '';
		throw new ConfigurationError(
			`The line is not one JSON object${where}`,
			'Write one case on each line, with no list around them and no comma between.',
		);
	}
	const members = new Map<string, string>();
	for (const { children: [key, value] = [] } of tree.children ?? []) {
		if (members.has(key.value)) throw new ConfigurationError(`"${key.value}" is given twice.`);
		members.set(key.value, text.slice(value.offset, value.offset + value.length));
	}
	return members;
}

function expectation(given: Json): string | undefined {
	if (given === null) return undefined;
	const word = typeof given === 'string' ? given.trim().toLowerCase() : '';
	if (EXPECTATIONS.includes(word)) return word;
	throw new ConfigurationError(
		`"expect" must be allow, deny, ask or a refusal code.${didYouMean(word, EXPECTATIONS)}`,
	);
}

function timeOf(given: Json): number | undefined {
	if (given === null) return undefined;
	const time = typeof given === 'string' && ZONED_TIME.test(given) ? Date.parse(given) : NaN;
	// `Date` takes 30 February for a day in March.
	const day = String(given).slice(0, 10);
	if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time;
	throw new ConfigurationError('"now" must be a time with its zone, as in 2026-01-31T09:00:00Z.');
}

function recordedIn(given: JsonObject): Case['recorded'] {
	const { why = [], ran = false, testRun = false, whence = {}, ...names } = given;
	const texts = [...Object.values(names), ...(Array.isArray(why) ? why : [null])];
	const flags = [ran, testRun];
	if (
		isObject(whence) &&
		texts.every((text) => typeof text === 'string') &&
		flags.every((f) => typeof f === 'boolean')
	)
		return given;
	throw new ConfigurationError('"recorded" is not as Guard Ledger exports it.');
}

/** Throws a `ConfigurationError` if the line is no case. `request` is for a caller who has none. */
export function readCase(text: string, request: string): Case {
	const members = membersOf(text);
	refuseTypos([...members.keys()], KEYS);
	const call = members.get('call');
	if (!call) throw new ConfigurationError('The line needs "call", beside "caller" and "facts".');

	const value = (key: string): Json => {
		const parsed = parseStrictJson(members.get(key) ?? 'null', LIMITS);
		if (parsed.ok) return parsed.value;
		throw new ConfigurationError(`"${key}" cannot be read: ${parsed.refusal.message}`);
	};
	const object = (key: string): JsonObject => {
		const given = value(key) ?? {};
		if (isObject(given)) return given;
		throw new ConfigurationError(`"${key}" must be an object.`);
	};
	const caller = object('caller');
	refuseTypos(Object.keys(caller), CALLER_KEYS);
	return {
		call: call.startsWith('"') ? (JSON.parse(call) as string) : call,
		caller: {
			...readCaller({ request, ...caller }),
			...(typeof caller.rejected === 'string' && { rejected: caller.rejected }),
		},
		userMessage: caller.userMessage,
		facts: readFacts(Object.entries(object('facts')).map(([name, value]) => ({ name, value }))),
		// A result is held to its own limits, and not to those of a call.
		result: JSON.parse(members.get('result') ?? 'null') as Json,
		surroundings: surroundingsOf(
			JSON.parse(members.get('conversation') ?? 'null') as Json,
			members.has('recorded') ? object('node') : {},
			caller.userMessage,
		),
		now: timeOf(value('now')),
		expect: expectation(value('expect')),
		recorded: members.has('recorded') ? recordedIn(object('recorded')) : undefined,
	};
}
