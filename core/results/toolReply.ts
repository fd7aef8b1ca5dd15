import { messageOf } from '../base/errors';
import type { Json } from '../base/json';
import { AnswerReader } from './classify';
import { isTextBlock, jsonOrText } from './mcpResult';
import type { Expectation, Outcome, Responder } from './types';

/** What came of calling an attached tool. */
export type ToolReply = Responder &
	(
		| { returned: unknown }
		| { threw: unknown }
		/** It was not called, as it would not have got these very arguments. */
		| { argumentMismatch: string }
		/** It was not called, for a reason that has nothing to do with the call. */
		| { notStarted: string }
		/** It started, and did not finish in a way that proves anything. */
		| { unknown: string }
	);

function classifyReturned(returned: unknown, reader: AnswerReader): Outcome {
	if (returned === undefined) return reader.items([]);
	const value = jsonOrText(returned as Json);
	if (!Array.isArray(value)) return reader.items([value]);
	// The tool ended without an error, so no items is an answer: nothing was found.
	if (value.length === 0) return reader.items([[]]);
	return reader.items(value.every(isTextBlock) ? [{ content: value }] : value);
}

export function classifyReply(reply: ToolReply, expected: Expectation): Outcome {
	const reader = new AnswerReader(expected, reply);
	if ('returned' in reply) return classifyReturned(reply.returned, reader);
	if ('threw' in reply) return reader.error(reply.threw);
	if ('notStarted' in reply) return { kind: 'transient', detail: reply.notStarted };
	return 'argumentMismatch' in reply
		? { kind: 'refused', detail: reply.argumentMismatch }
		: reader.worded(reply.unknown);
}

/** The reply with nothing checked or cleaned. */
export function untouchedReply(reply: ToolReply): { result: Json } | { failure: string } {
	if ('returned' in reply) return { result: jsonOrText((reply.returned ?? null) as Json) };
	if ('threw' in reply) return { failure: messageOf(reply.threw) };
	if ('notStarted' in reply) return { failure: reply.notStarted };
	return { failure: 'unknown' in reply ? reply.unknown : reply.argumentMismatch };
}
