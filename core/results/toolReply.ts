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
		| { doubt: string }
	);

/** How n8n's own tools word a failure that they return, and do not throw. */
const RETURNED_FAILURE =
	/^(?:(?:HTTP \d{3} )?There was an error: |Error during node execution: |Execution was cancelled$)/;
const RETURNED_FILE = /^"?Error: The Tool attempted to return binary data/;

function classifyReturned(returned: unknown, reader: AnswerReader): Outcome {
	if (returned === undefined) return reader.items([]);
	if (typeof returned === 'string' && RETURNED_FAILURE.test(returned)) {
		return reader.worded(returned);
	}
	if (typeof returned === 'string' && RETURNED_FILE.test(returned)) {
		const detail = 'The tool gave a file, which n8n cannot hand to an agent.';
		return { kind: 'ambiguous', detail };
	}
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
		: reader.worded(reply.doubt);
}

/** The reply with nothing checked or cleaned. */
export function untouchedReply(reply: ToolReply): { result: Json } | { failure: string } {
	if ('returned' in reply) return { result: jsonOrText((reply.returned ?? null) as Json) };
	if ('threw' in reply) return { failure: messageOf(reply.threw) };
	if ('notStarted' in reply) return { failure: reply.notStarted };
	return { failure: 'doubt' in reply ? reply.doubt : reply.argumentMismatch };
}
