import { isObject, type Json, type JsonObject } from '../base/json';
import type { Refusal } from '../model/refusal';
import { invalidCall, readBareName, readCall, type RawCall, type Reading } from './callShapes';
import { ambiguous, malformed, noAction, tooLarge, truncated } from './refusals';
import { stopRefusal } from './stopReason';
import { parseStrictJson, unfence } from './strictJson';
import type { SizeLimits } from './types';
import { afterThoughts, REPEATING_KEYS, writtenAnswers } from './writtenAnswer';

const MAX_CALLS = 128;

/** Keys under which a response or a message keeps its calls. */
export const ENVELOPE_KEYS = [
	...['output', 'text', 'choices', 'candidates', 'message', 'content', 'parts', 'kwargs'],
	...['tool_calls', 'invalid_tool_calls', 'additional_kwargs'],
];

/** Where LangChain and the providers' clients repeat what the calls say. */
const COPY_KEYS = ['additional_kwargs', 'lc_kwargs', 'tool_call_chunks', 'response_metadata'];
const MAX_ENVELOPES = 6;

interface Place {
	limits: SizeLimits;
	/** How many envelopes lie around this value. */
	level: number;
	/** Inside `output` or `text`, which are opened once only. */
	wrapped: boolean;
}

const refused = (refusal: Refusal): RawCall[] => [{ shape: 'plain', refusal }];
const refuseAll = (calls: RawCall[], refusal: Refusal): RawCall[] =>
	calls.length ? calls.map((call) => ({ ...call, refusal })) : refused(refusal);

/** A list of calls, in which an entry that is no call is refused rather than passed over. */
function inList(list: Json[], place: Place): RawCall[] {
	if (list.length > place.limits.maxArrayItems) return refused(tooLarge('The list is too long.'));
	return list.flatMap((entry) => {
		const calls = isObject(entry) ? inObject(entry, place, true).calls : [];
		if (calls.length || isOtherBlock(entry)) return calls;
		return refused(malformed('An entry in the list of calls is not a call.'));
	});
}

/** Text, reasoning and the provider's own tools sit beside calls. */
function isOtherBlock(entry: Json): boolean {
	if (!isObject(entry) || entry.type === 'function' || entry.type === 'custom') return false;
	return typeof entry.type === 'string' || typeof entry.text === 'string';
}

function inBlocks(blocks: Json): RawCall[] {
	if (!Array.isArray(blocks)) return [];
	return blocks.flatMap((block) =>
		isObject(block) && !isProviderRun(block) ? choose(readCall(block)).calls : [],
	);
}

/** A tool that the provider has run itself, such as `mcp_call`, is no proposal. */
function isProviderRun({ type }: JsonObject): boolean {
	return typeof type === 'string' && /^(mcp_|server_tool_use)/.test(type);
}

function inMessage(value: JsonObject, place: Place): Reading {
	const { tool_calls: valid, invalid_tool_calls: invalid } = value;
	const listed = [
		...(Array.isArray(valid) ? valid : []).flatMap((entry) => {
			const calls = isObject(entry) ? inObject(entry, place, true).calls : [];
			return calls.length ? calls : refused(malformed('An entry in "tool_calls" is not a call.'));
		}),
		...(Array.isArray(invalid) ? invalid.map(invalidCall) : []),
	];
	const blocks = inBlocks(value.content);
	const keys = ['tool_calls', 'invalid_tool_calls', ...COPY_KEYS];
	if (blocks.length) keys.push('content');
	if (!listed.length) return { keys, calls: blocks };
	// LangChain keeps the provider's own blocks beside its reading of them.
	const ids = new Set(listed.map((call) => call.id));
	const names = new Set(listed.map((call) => call.name));
	const same = blocks.every(({ id, name }) => names.has(name) && (id === undefined || ids.has(id)));
	return { keys, calls: same ? listed : refused(ambiguous('"content" and "tool_calls" differ')) };
}

function inAlternatives(list: Json, place: Place): RawCall[] {
	if (!Array.isArray(list)) return [];
	const answers = list
		.map((entry) => (isObject(entry) ? inObject(entry, place).calls : []))
		.filter((calls) => calls.length);
	if (answers.length > 1) return refused(ambiguous('the response holds several alternatives'));
	return answers[0] ?? [];
}

function inText(text: string, place: Place): RawCall[] {
	const said = afterThoughts(text);
	if (said === undefined) return refused(truncated());
	const json = unfence(said);
	if (!/^[[{"]/.test(json)) return [];
	const { maxBytes, maxDepth } = place.limits;
	let parsed = parseStrictJson(json, place.limits);
	const inspected = parsed.ok;
	if (!parsed.ok && parsed.refusal.code === 'call_too_large') {
		// The limits are for arguments, so the envelope around them gets room of its own.
		const roomy = { ...place.limits, maxBytes: maxBytes * 2 + 65_536, maxDepth: maxDepth + 12 };
		const again = parseStrictJson(json, roomy);
		if (again.ok) parsed = again;
	}
	if (!parsed.ok) return refused(parsed.refusal);
	if (typeof parsed.value === 'string') {
		const twice = /^\s*[[{]/.test(parsed.value);
		return twice ? refused(malformed('The call is encoded twice. Send the JSON itself.')) : [];
	}
	const calls = inValue(parsed.value, place);
	for (const call of calls) call.inspected ??= inspected;
	return calls;
}

function inValue(value: Json, place: Place): RawCall[] {
	if (typeof value === 'string') return inText(value, place);
	if (Array.isArray(value)) return inList(value, place);
	if (!isObject(value)) return [];
	return (place.level === 0 ? inItem(value, place) : inObject(value, place, place.wrapped)).calls;
}

function choose(readings: Reading[]): Reading {
	if (readings.length < 2) return readings[0] ?? { keys: [], calls: [] };
	const keys = readings.flatMap((reading) => reading.keys);
	return { keys, calls: refused(ambiguous('the input holds calls in more than one place')) };
}

function inEnvelopes(value: JsonObject, place: Place): Reading[] {
	const inner = { ...place, level: place.level + 1 };
	const readings: Reading[] = [];
	const add = (key: string, calls: RawCall[]): void => {
		if (calls.length) readings.push({ keys: [key], calls });
	};
	if (value.tool_calls || value.invalid_tool_calls || value.content) {
		const message = inMessage(value, inner);
		if (message.calls.length) readings.push(message);
	}
	// The form that Describe Tools gives the Structured Output Parser.
	if (place.wrapped && Array.isArray(value.calls))
		add('calls', value.calls.length ? inList(value.calls, inner) : refused(noAction()));
	add('choices', inAlternatives(value.choices, inner));
	add('candidates', inAlternatives(value.candidates, inner));
	add('parts', inBlocks(value.parts));
	for (const key of ['message', 'content', 'kwargs']) {
		const content = value[key];
		if (isObject(content)) add(key, inObject(content, inner).calls);
	}
	if (!place.wrapped && value.type !== 'text') {
		const wrapped = { ...inner, wrapped: true };
		if (value.output) add('output', inValue(value.output, wrapped));
		if (typeof value.text === 'string') add('text', inText(value.text, wrapped));
	}
	return readings;
}

/** `isCall`: the object stands where only a call can, so it has no unrelated fields. */
function inObject(value: JsonObject, place: Place, isCall: boolean = false): Reading {
	if (place.level > MAX_ENVELOPES || isProviderRun(value)) return choose([]);
	// Text in a block is the model's prose, even where it looks like a call.
	const isProse = place.level > 0 && typeof value.text === 'string';
	const inside = isProse ? { ...place, wrapped: true } : place;
	const all = [...readCall(value), ...inEnvelopes(value, inside)];
	// An unrelated field that merely fails to be a call is no rival to a call.
	const withName = all.filter(({ calls }) => calls.some((call) => call.name !== undefined));
	let reading = choose(withName.length ? withName : all);
	if (!all.length && (isCall || place.level === 0) && !ENVELOPE_KEYS.some((key) => key in value)) {
		reading = readBareName(value) ?? reading;
	}
	const [first] = reading.calls;
	if (isCall && first?.shape === 'plain' && first.name && first.args === undefined) {
		if (Object.keys(value).some((key) => !['tool', 'name', 'id', 'type'].includes(key))) {
			first.refusal ??= malformed('Put the arguments under "arguments", or send {} there.');
		}
	}

	const stop = stopRefusal(value);
	if (!stop) return reading;
	return {
		keys: [...reading.keys, ...ENVELOPE_KEYS, ...REPEATING_KEYS],
		calls: refuseAll(reading.calls, stop),
	};
}

/** A model that was given no tools writes its call as its answer. Beside a real call, text is prose. */
function inItem(item: JsonObject, place: Place): Reading {
	const reading = inObject(item, place);
	if (reading.calls.length) return reading;
	const inner = { ...place, level: 1, wrapped: true };
	const found = ENVELOPE_KEYS.flatMap((key) =>
		writtenAnswers({ role: item.role, [key]: item[key] })
			.map((answer) => ({ keys: [key, ...REPEATING_KEYS], calls: inValue(answer, inner) }))
			.filter(({ calls }) => calls.length),
	);
	return choose(found);
}

/** The calls in a value of any supported shape, in order. */
export function findCalls(input: Json, limits: SizeLimits): Reading {
	const place = { limits, level: 0, wrapped: false };
	const reading = isObject(input)
		? inItem(input, place)
		: { keys: [], calls: inValue(input, place) };
	if (reading.calls.length <= MAX_CALLS) return reading;
	const refusal = tooLarge(`There are more than ${MAX_CALLS} calls. Send fewer at a time.`);
	return { keys: reading.keys, calls: refused(refusal) };
}
