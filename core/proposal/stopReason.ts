import { isObject, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';
import type { Refusal } from '../model/refusal';
import { blocked, malformed, truncated, unfinished } from './refusals';

/** A server that has two of these gives its reason in the first, and a stop word in the other. */
const STOP_KEYS = ['finish_reason', 'finishReason', 'stop_reason', 'stopReason', 'done_reason'];
/** Where LangChain keeps what the provider said. */
const METADATA_KEYS = ['response_metadata', 'additional_kwargs', 'generationInfo'];

const FINISHED =
	/^(stop(_sequence)?|end(_turn)?|tool_(use|calls?)|function_call|completed?|eos(_token)?|null|)$/i;
const CUT_OFF = /^((model_)?length|max_\w*tokens|model_context_window_exceeded|pause_turn)$/i;
const BLOCKED =
	/^(content_(filter(ed)?|blocked)|guardrail_intervened|refusal|sensitive|error_toxic|blocklist|spii|language|(image_)?(safety|recitation|prohibited_content))$/i;
const GARBLED = /^(malformed_\w+|unexpected_tool_call|too_many_tool_calls)$/i;

function knownRefusal(reason: string): Refusal | undefined {
	if (CUT_OFF.test(reason)) return truncated();
	if (BLOCKED.test(reason)) return blocked();
	if (GARBLED.test(reason)) return malformed('The provider could not read the call.');
	return /^(error|other)$/i.test(reason) ? unfinished() : undefined;
}

function refusalIn(value: JsonObject, isAnswer: boolean): Refusal | undefined {
	const reasons = STOP_KEYS.map((key) => value[key]).filter((one) => typeof one === 'string');
	for (const reason of [...reasons, value.native_finish_reason]) {
		const known = typeof reason === 'string' && knownRefusal(reason);
		if (known) return known;
	}
	// Providers keep adding reasons, and a new one is seldom good news.
	if (isAnswer && reasons.length > 0 && !FINISHED.test(reasons[0])) return unfinished();
	const intervened = value['amazon-bedrock-guardrailAction'] === 'INTERVENED';
	if (intervened || valueAt(value, ['promptFeedback', 'blockReason'])) return blocked();
	return value.done === false && isAnswer ? truncated() : undefined;
}

function statusRefusal({ status }: JsonObject): Refusal | undefined {
	if (status === 'incomplete' || status === 'in_progress') return truncated();
	return /^(failed|cancelled|queued)$/.test(String(status)) ? unfinished() : undefined;
}

/** Why the provider's answer is not whole, if it says so. Beside a bare call, a field may be unrelated. */
export function stopRefusal(value: JsonObject): Refusal | undefined {
	const isAnswer = ['message', 'content', 'output', 'parts'].some(
		(key) => typeof value[key] === 'object',
	);
	const isResponse = Array.isArray(value.output) || value.type === 'message';
	const own = refusalIn(value, isAnswer) ?? (isResponse ? statusRefusal(value) : undefined);
	return METADATA_KEYS.map((key) => value[key])
		.filter(isObject)
		.reduce((found, content) => found ?? refusalIn(content, true) ?? statusRefusal(content), own);
}

/** The same, for a whole response: some providers say it on each choice or message. */
export function stopRefusalWithin(response: JsonObject): Refusal | undefined {
	const { choices, candidates, output, kwargs } = response;
	return [response, choices, candidates, output, kwargs]
		.flat()
		.filter(isObject)
		.map(stopRefusal)
		.find(Boolean);
}
