import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen, sendJson, type Listening } from './listen';
import {
	CHARACTERS_A_TOKEN,
	DIALECTS,
	type Dialect,
	type DialectBody,
	type Usage,
} from './modelDialects';
import { PROVIDERS, providerFaults, type Definition, type Provider } from './providerRules';

export interface ChatBody {
	model: string;
	stream?: boolean;
	messages: Array<{
		role: string;
		content: string | Array<{ text?: string }> | null;
		tool_call_id?: string;
	}>;
	tools?: Array<{ function: Definition }>;
}

export interface ModelRequest {
	body: ChatBody;
	/** The last user message. */
	prompt: string;
	/** The names of the tools on offer. */
	tools: string[];
	/** What tools have answered since the prompt. */
	toolResults: string[];
	/** How many rounds of tool calls came before this request. */
	turn: number;
}

/** `output` is for a Structured Output Parser. Arguments given as text are sent as they are. */
export type ModelReply =
	| { text: string }
	| { output: unknown }
	| { toolCalls: Array<{ name: string; arguments: unknown }> };
export type ModelScript =
	ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

export interface ScriptedModel extends Listening {
	url: string;
	/** The data of n8n's `openAiApi` credential. The model node needs Use Responses API off. */
	credential: object;
	requests: ModelRequest[];
	/** Answers prompts that contain `text`, one script per turn. The last one repeats. Later rules win. */
	on(text: string, ...turns: ModelScript[]): void;
}

/** The tool through which an AI Agent hands its answer to a Structured Output Parser. */
const finalAnswerTool = 'format_final_json_response';

/** A model whose name holds a provider's, such as `gemini-2.5-flash`, refuses what that one does. */
function providersOf(model: string): readonly Provider[] {
	if (model === 'every-provider') return PROVIDERS;
	return [PROVIDERS.find((provider) => model.includes(provider)) ?? 'openai'];
}

/**
 * An OpenAI-compatible chat endpoint, which also answers in words through OpenAI's Responses API,
 * Anthropic's and Ollama's. A tool that the provider would refuse gets a 400, and so does
 * a prompt that no rule and no `fallback` covers.
 */
export async function startModel(fallback?: ModelScript): Promise<ScriptedModel> {
	const rules: Array<{ text: string; turns: ModelScript[] }> = [];
	const requests: ModelRequest[] = [];

	async function replyTo(request: ModelRequest): Promise<ModelReply> {
		requests.push(request);
		const providers = providersOf(request.body.model);
		const faults = request.body.tools?.flatMap((tool) => providerFaults(tool.function, providers));
		if (faults?.length) throw new Error(faults.join('; '));
		const turns = rules.findLast(({ text }) => request.prompt.includes(text))?.turns;
		const script = turns?.[request.turn] ?? turns?.at(-1) ?? fallback;
		if (!script) throw new Error(`No script for the prompt: ${request.prompt.slice(0, 200)}`);
		return typeof script === 'function' ? await script(request) : script;
	}

	async function inDialect(dialect: Dialect, incoming: IncomingMessage): Promise<object> {
		const body = (await json(incoming)) as DialectBody;
		if (body.tools?.length)
			throw new Error('For tools, use the OpenAI node. Turn off Use Responses API');
		const faults = dialect.faults(body, incoming.headers).filter(Boolean);
		if (faults.length > 0) throw new Error(faults.join('; '));
		const request = describe({ model: body.model, messages: dialect.messages(body) });
		const reply = await replyTo(request);
		if (!('text' in reply)) throw new Error('Only a reply in words can be scripted for this API');
		return dialect.answer(reply.text, usageOf(request, reply), body.model);
	}

	async function handle(
		incoming: IncomingMessage,
		response: ServerResponse,
		dialect?: Dialect,
	): Promise<void> {
		if (incoming.method === 'GET') return sendJson(response, 200, { data: [{ id: 'scripted' }] });
		if (dialect) return sendJson(response, 200, await inDialect(dialect, incoming));
		if (!incoming.url?.endsWith('/chat/completions')) throw new Error('There is no such API');
		const request = describe((await json(incoming)) as ChatBody);
		complete(response, request, await replyTo(request));
	}

	const server = await listen(
		createServer((incoming, response) => {
			const dialect = DIALECTS.find(({ path }) => incoming.url?.split('?')[0] === path);
			handle(incoming, response, dialect).catch(({ message }: Error) =>
				sendJson(response, 400, dialect?.error(message) ?? { error: { message } }),
			);
		}),
	);
	const url = `http://127.0.0.1:${server.port}/v1`;
	return {
		...server,
		url,
		requests,
		credential: { apiKey: 'scripted', url },
		on: (text, ...turns) => void rules.push({ text, turns }),
	};
}

function describe(body: ChatBody): ModelRequest {
	const textOf = ({ content }: ChatBody['messages'][number]): string =>
		Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? '');
	const asked = body.messages.findLastIndex(({ role }) => role === 'user');
	const results = body.messages.slice(asked + 1).filter(({ role }) => role === 'tool');
	// Each call's id holds its turn, since an agent may replay parallel calls as separate messages.
	const lastTurn = results.at(-1)?.tool_call_id?.split('_')[1];
	return {
		body,
		prompt: asked < 0 ? '' : textOf(body.messages[asked]),
		tools: body.tools?.map((tool) => tool.function.name) ?? [],
		toolResults: results.map(textOf),
		turn: lastTurn ? Number(lastTurn) + 1 : 0,
	};
}

function usageOf({ body }: ModelRequest, reply: object): Usage {
	const tokens = (part: object): number =>
		Math.ceil(JSON.stringify(part).length / CHARACTERS_A_TOKEN);
	return { read: tokens(body.messages), written: tokens(reply) };
}

function toMessage(request: ModelRequest, reply: ModelReply): object {
	if ('text' in reply) return { content: reply.text };
	if ('output' in reply) {
		return request.tools.includes(finalAnswerTool)
			? toMessage(request, { toolCalls: [{ name: finalAnswerTool, arguments: reply }] })
			: { content: JSON.stringify(reply) };
	}
	const calls = reply.toolCalls.map(({ name, arguments: args }, index) => ({
		index,
		id: `call_${request.turn}_${randomUUID().slice(0, 8)}`,
		type: 'function',
		function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) },
	}));
	return { content: null, tool_calls: calls };
}

function complete(response: ServerResponse, request: ModelRequest, reply: ModelReply): void {
	const message = { role: 'assistant', ...toMessage(request, reply) };
	const ending = { index: 0, finish_reason: 'tool_calls' in message ? 'tool_calls' : 'stop' };
	const head = {
		id: `chatcmpl-${randomUUID()}`,
		created: Math.floor(Date.now() / 1000),
		model: request.body.model,
	};
	if (!request.body.stream) {
		const { read, written } = usageOf(request, reply);
		return sendJson(response, 200, {
			...head,
			object: 'chat.completion',
			choices: [{ ...ending, message }],
			usage: { prompt_tokens: read, completion_tokens: written, total_tokens: read + written },
		});
	}
	response.writeHead(200, { 'content-type': 'text/event-stream' });
	for (const choice of [
		{ index: 0, delta: message },
		{ ...ending, delta: {} },
	]) {
		response.write(
			`data: ${JSON.stringify({ ...head, object: 'chat.completion.chunk', choices: [choice] })}\n\n`,
		);
	}
	response.end('data: [DONE]\n\n');
}
