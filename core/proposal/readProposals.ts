import { isObject, type Json } from '../base/json';
import type { ReplyAddress } from '../model/call';
import type { Refusal } from '../model/refusal';
import type { RawCall } from './callShapes';
import { quoteAll } from './echo';
import { ENVELOPE_KEYS, findCalls } from './findCalls';
import { inspectJson } from './inspectJson';
import { malformed, noCall, truncated } from './refusals';
import { stopRefusalWithin } from './stopReason';
import { parseStrictJson, unfence, type Parsed } from './strictJson';
import type { Proposal, ReadProposals, SizeLimits } from './types';
import { afterThoughts, writtenAnswers } from './writtenAnswer';

export interface ReadOptions {
	limits: SizeLimits;
	/** The input is the bare arguments of this tool. */
	tool?: string;
	/** Its arguments' names, if it takes no others. They tell its arguments from an answer around them. */
	fields?: string[];
}

const MAX_ID_LENGTH = 512;
const MAX_NAME_LENGTH = 128;
const LONE_SURROGATE_OR_CONTROL = /[\p{Surrogate}\p{Cc}]/u;

function isLabel(value: unknown, maxLength: number): value is string {
	return (
		typeof value === 'string' && value.length <= maxLength && !LONE_SURROGATE_OR_CONTROL.test(value)
	);
}

function readArguments({ args, inspected }: RawCall, limits: SizeLimits): Parsed {
	if (args === undefined || args === null) return { ok: true, value: {} };
	if (typeof args === 'string') {
		return args.trim() ? parseStrictJson(unfence(args), limits) : { ok: true, value: {} };
	}
	const refusal = inspected ? undefined : inspectJson(args, limits);
	return refusal ? { ok: false, refusal } : { ok: true, value: args };
}

function toProposal(call: RawCall, limits: SizeLimits): Proposal {
	const { id, name } = call;
	const reply: ReplyAddress = { shape: call.shape };
	const refused = (refusal: Refusal): Proposal => ({ ok: false, refusal, reply });
	if (isLabel(id, MAX_ID_LENGTH) || Number.isSafeInteger(id)) reply.id = id as string | number;
	if (isLabel(name, MAX_NAME_LENGTH) && name) reply.tool = name;

	if (call.refusal) return refused(call.refusal);
	if (reply.tool === undefined) {
		return refused(
			malformed(`The tool's name must be text of 1 to ${MAX_NAME_LENGTH} characters.`),
		);
	}
	// Beside a plain call, `id` may be an unrelated field of the item.
	if (reply.id === undefined && id !== undefined && id !== null && call.shape !== 'plain') {
		return refused(
			malformed(`The call's id must be an integer, or at most ${MAX_ID_LENGTH} characters.`),
		);
	}
	const parsed = readArguments(call, limits);
	if (!parsed.ok) return refused(parsed.refusal);
	if (isObject(parsed.value)) return { ok: true, tool: reply.tool, arguments: parsed.value, reply };
	const twice = typeof parsed.value === 'string' && /^\s*\{/.test(parsed.value);
	return refused(
		malformed(`The arguments ${twice ? 'are encoded twice. They ' : ''}must be one JSON object.`),
	);
}

function describe(input: Json): string {
	if (typeof input === 'string') return 'the text is not exactly one call in JSON';
	if (!isObject(input)) return 'the input is empty or holds no call';
	const keys = Object.keys(input);
	if (!keys.length) return 'the input is empty';
	const { output, error } = input;
	if (isObject(output) && !Object.keys(output).length) return "the model's answer is empty";
	if (error && keys.length === 1)
		return 'the node before this one failed, as when an answer does not fit its parser';
	const inner = isObject(output) ? `; "output" has the keys ${quoteAll(Object.keys(output))}` : '';
	return `the input has the keys ${quoteAll(keys)}${inner}`;
}

function readBare(input: Json, tool: string, { limits, fields }: ReadOptions): ReadProposals {
	const consumedKeys = isObject(input) ? Object.keys(input) : [];
	const call: RawCall = { shape: 'plain', name: tool, args: input };
	if (typeof input === 'string' && input.trim()) {
		const parsed = parseStrictJson(unfence(afterThoughts(input) ?? input), limits);
		if (!parsed.ok) call.refusal = parsed.refusal;
		else if (isObject(parsed.value)) Object.assign(call, { args: parsed.value, inspected: true });
	}
	const given = isObject(call.args) ? call.args : {};
	const isEnvelope = fields && !fields.some((name) => Object.hasOwn(given, name));
	const answers = typeof given.text === 'string' ? [given.text] : writtenAnswers(given);
	if (isEnvelope && answers.length === 1) {
		const [answer] = answers;
		call.args = typeof answer === 'string' ? afterThoughts(answer) : answer;
		call.refusal = stopRefusalWithin(given) ?? (call.args === undefined ? truncated() : undefined);
		// A model that wrote nothing has not asked for a call with no arguments.
		if (typeof call.args === 'string' && !call.args.trim())
			call.refusal ??= noCall('the answer is empty');
	} else if ('output' in given && Object.keys(given).length === 1) {
		const { output } = given;
		call.args = typeof output === 'string' ? (afterThoughts(output) ?? output) : output;
	}
	return { proposals: [toProposal(call, limits)], consumedKeys };
}

function read(input: Json, options: ReadOptions): ReadProposals {
	const { limits, tool } = options;
	if (tool) return readBare(input, tool, options);
	const { keys, calls } = findCalls(input, limits);
	const present = (names: string[]): string[] =>
		isObject(input) ? [...new Set(names)].filter((key) => Object.hasOwn(input, key)) : [];
	if (calls.length) {
		const proposals = calls.map((call) => toProposal(call, limits));
		return { proposals, consumedKeys: present(keys) };
	}
	return {
		proposals: [{ ok: false, refusal: noCall(describe(input)), reply: { shape: 'plain' } }],
		consumedKeys: present([...ENVELOPE_KEYS, 'tool', 'arguments', 'args']),
	};
}

/** Finds the calls in whatever a model node emits, and holds their arguments to strict JSON. */
export function readProposals(input: unknown, options: ReadOptions): ReadProposals {
	try {
		return read(input as Json, options);
	} catch {
		// Only a getter that throws, or a depth limit above what the stack holds, leads here.
		const refusal = malformed('The input cannot be read as JSON.');
		return {
			proposals: [{ ok: false, refusal, reply: { shape: 'plain' } }],
			consumedKeys: isObject(input) ? Object.keys(input) : [],
		};
	}
}
