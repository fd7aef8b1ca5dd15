import type { IncomingHttpHeaders } from 'node:http';
import type { ChatBody } from './scriptedModel';

/** The other chat APIs, as far as an exchange in words goes. Each refuses what its provider would. */

type Turn = ChatBody['messages'][number];

export interface DialectBody extends ChatBody {
	system?: Turn['content'];
	input?: Turn[];
	max_tokens?: number;
	options?: { num_ctx?: number };
}

export interface Usage {
	read: number;
	written: number;
}

export interface Dialect {
	path: string;
	/** Each entry is a reason to refuse, or false. */
	faults(body: DialectBody, headers: IncomingHttpHeaders): Array<string | false>;
	/** What the model gets to read. */
	messages(body: DialectBody): Turn[];
	answer(text: string, usage: Usage, model: string): object;
	error(message: string): object;
}

export const CHARACTERS_A_TOKEN = 4;
const OLLAMA_DEFAULT_CONTEXT = 4096;

const otherRole = (turns: Turn[] = [], roles: string[]): string | false =>
	turns.some(({ role }) => !roles.includes(role)) && `a role is not one of ${roles.join(', ')}`;

export const DIALECTS: Dialect[] = [
	{
		path: '/v1/responses',
		faults: ({ input, messages, stream }, { authorization }) => [
			!authorization && 'no API key was given',
			(!input || messages !== undefined) && 'the conversation belongs in "input"',
			otherRole(input, ['system', 'developer', 'user', 'assistant']),
			stream === true && 'this stand-in does not stream',
		],
		messages: ({ input }) => input!,
		answer: (text, { read, written }, model) => ({
			id: 'resp_1',
			object: 'response',
			model,
			status: 'completed',
			usage: { input_tokens: read, output_tokens: written, total_tokens: read + written },
			output: [
				{
					type: 'message',
					role: 'assistant',
					status: 'completed',
					content: [{ type: 'output_text', text, annotations: [] }],
				},
			],
		}),
		error: (message) => ({ error: { message } }),
	},
	{
		path: '/v1/messages',
		faults: ({ messages, max_tokens: most, stream }, headers) => [
			!headers['x-api-key'] && 'x-api-key header is required',
			!headers['anthropic-version'] && 'anthropic-version header is required',
			!most && 'max_tokens is required',
			otherRole(messages, ['user', 'assistant']),
			messages.length === 0 && 'at least one message is required',
			messages.some(({ content }) => !content?.length) && 'a message is empty',
			stream === true && 'this stand-in does not stream',
		],
		messages: ({ system, messages }) => [{ role: 'system', content: system ?? '' }, ...messages],
		answer: (text, { read, written }, model) => ({
			id: 'msg_1',
			type: 'message',
			role: 'assistant',
			model,
			content: [
				{ type: 'thinking', thinking: 'Let me see.', signature: 'c2ln' },
				{ type: 'text', text },
			],
			stop_reason: 'end_turn',
			usage: { input_tokens: read, output_tokens: written },
		}),
		error: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
	},
	{
		path: '/api/chat',
		faults: ({ model, messages }) => [
			!model && 'model is required',
			messages.some(({ content }) => typeof content !== 'string') && 'content must be a text',
		],
		// What does not fit the context is dropped from the front, and nobody is told.
		messages: ({ messages, options }) =>
			messages.map(({ role, content }) => ({
				role,
				content: content!.slice(-CHARACTERS_A_TOKEN * (options?.num_ctx ?? OLLAMA_DEFAULT_CONTEXT)),
			})),
		answer: (content, { read, written }, model) => ({
			model,
			message: { role: 'assistant', content },
			done: true,
			done_reason: 'stop',
			prompt_eval_count: read,
			eval_count: written,
		}),
		error: (error) => ({ error }),
	},
];
