import { isObject, type Json, type JsonObject } from '../json';
import { classifyError, classifyItems } from '../result/classify';
import type { Outcome } from '../result/types';

/** What came of calling an attached tool. */
export type ToolReply =
	| { returned: unknown }
	| { threw: unknown }
	/** It was not called, as it would not have got these very arguments. */
	| { misfit: string }
	/** It started, and did not finish in a way that proves anything. */
	| { doubt: string };

/** How n8n's own tools word a failure that they return, and do not throw. */
const RETURNED_FAILURE =
	/^(?:(?:HTTP \d{3} )?There was an error: |Error during node execution: |Execution was cancelled$|Error: The Tool attempted)/;

/** Tools give text, which for most is the JSON of their items. */
function parsed(returned: unknown): Json {
	if (typeof returned !== 'string' || !/^\s*[[{]/.test(returned)) return returned as Json;
	try {
		return JSON.parse(returned) as Json;
	} catch {
		return returned;
	}
}

function isTextBlock(value: Json): boolean {
	return (
		isObject(value) &&
		value.type === 'text' &&
		typeof value.text === 'string' &&
		Object.keys(value).every((key) => ['type', 'text', 'annotations', '_meta'].includes(key))
	);
}

function classifyReturned(returned: unknown, noEffectStatuses: number[]): Outcome {
	if (returned === undefined) return classifyItems([], noEffectStatuses);
	if (typeof returned === 'string' && RETURNED_FAILURE.test(returned)) {
		return { kind: 'ambiguous', detail: returned };
	}
	const value = parsed(returned);
	if (!Array.isArray(value)) return classifyItems([value as JsonObject], noEffectStatuses);
	// The tool ended without an error, so no items is an answer: nothing was found.
	if (value.length === 0) return { kind: 'success', body: [] };
	const items = value.every(isTextBlock) ? [{ content: value }] : value;
	return classifyItems(items as JsonObject[], noEffectStatuses);
}

export function classifyReply(reply: ToolReply, noEffectStatuses: number[]): Outcome {
	if ('returned' in reply) return classifyReturned(reply.returned, noEffectStatuses);
	if ('threw' in reply) return classifyError(reply.threw, noEffectStatuses);
	return 'misfit' in reply
		? { kind: 'refused', detail: reply.misfit }
		: { kind: 'ambiguous', detail: reply.doubt };
}
