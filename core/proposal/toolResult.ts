import { isObject, type Json, type JsonObject } from '../base/json';
import type { ReplyAddress } from '../model/call';

interface Answer {
	isError: boolean;
	content: Json;
}

const INVALID_PARAMS = -32602;

const optional = (key: string, value: Json | undefined): JsonObject =>
	value === undefined ? {} : { [key]: value };

function mcpAnswer({ isError, content }: Answer, text: string): JsonObject {
	if (isError && isObject(content) && content.code === 'unknown_tool') {
		return { error: { code: INVALID_PARAMS, message: content.message, data: content } };
	}
	// Clients check structured content against the output schema, which an error does not meet.
	const structured = !isError && isObject(content) ? content : undefined;
	return {
		result: {
			resultType: 'complete',
			content: [{ type: 'text', text }],
			...optional('structuredContent', structured),
			isError,
		},
	};
}

/** The answer to a call, in the shape that the call came in. */
export function toolResult({ shape, id, tool }: ReplyAddress, answer: Answer): JsonObject {
	const { isError, content } = answer;
	const text = (): string => (typeof content === 'string' ? content : JSON.stringify(content));
	const status = isError ? 'error' : 'success';
	switch (shape) {
		case 'plain':
			return { ...optional('id', id), ...optional('tool', tool), isError, content };
		case 'openaiChat':
			return { role: 'tool', ...optional('tool_call_id', id), content: text() };
		case 'openaiResponses':
			return { type: 'function_call_output', ...optional('call_id', id), output: text() };
		case 'anthropic':
			return {
				type: 'tool_result',
				...optional('tool_use_id', id),
				content: text(),
				is_error: isError,
			};
		case 'gemini': {
			const response = { [isError ? 'error' : 'output']: content };
			return { functionResponse: { ...optional('id', id), ...optional('name', tool), response } };
		}
		case 'geminiStep':
			return {
				type: 'function_result',
				...optional('call_id', id),
				...optional('name', tool),
				result: text(),
				is_error: isError,
			};
		case 'bedrock':
			return { toolResult: { ...optional('toolUseId', id), content: [{ text: text() }], status } };
		case 'ollama':
			return {
				role: 'tool',
				...optional('tool_name', tool),
				...optional('tool_call_id', id),
				content: text(),
			};
		case 'mcp':
			return { jsonrpc: '2.0', id: id ?? null, ...mcpAnswer(answer, text()) };
		case 'langchain':
			return { ...optional('tool_call_id', id), content: text(), status };
	}
}
