import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { listen, sendJson } from '../../harness/standIns/listen';
import { providerFaults, type Provider } from '../../harness/standIns/providerRules';

const usage = { input_tokens: 1, output_tokens: 1 };
const said = (content) => ({ role: 'assistant', content });
const wrapped = (tools) => tools.map((tool) => tool.function);

/** The end of each API's path, its provider, the tools in a request, and an answer in words. */
// prettier-ignore
const APIS: Array<[string, Provider, (tools) => object[], (text: string) => object]> = [
	['/chat/completions', 'openai', wrapped, (text) => ({ choices: [{ index: 0, message: said(text), finish_reason: 'stop' }] })],
	['/responses', 'openai', (tools) => tools, (text) => ({ status: 'completed', usage, output: [{ type: 'message', status: 'completed', ...said([{ type: 'output_text', text, annotations: [] }]) }] })],
	['/messages', 'anthropic', (tools) => tools.map((tool) => ({ ...tool, parameters: tool.input_schema })), (text) => ({ type: 'message', usage, stop_reason: 'end_turn', ...said([{ type: 'text', text }]) })],
	[':generateContent', 'gemini', (tools) => tools.flatMap((tool) => tool.functionDeclarations ?? []), (text) => ({ candidates: [{ content: { role: 'model', parts: [{ text }] }, finishReason: 'STOP' }] })],
	['/api/chat', 'ollama', wrapped, (text) => ({ message: said(text), done: true, done_reason: 'stop' })],
];

/** The providers' own APIs, which always answer `text`, and refuse the tools that they would. */
export async function startVendorApis(text: string) {
	const shown: Array<{ path: string; tools: object[] }> = [];
	const server = await listen(
		createServer(async (request, response) => {
			const [path, provider, toolsIn, answer] = APIS.find(([end]) => request.url!.includes(end))!;
			const tools = toolsIn((await json(request)).tools ?? []);
			shown.push({ path, tools });
			const faults = tools.flatMap((tool) => providerFaults(tool, [provider]));
			if (faults.length) sendJson(response, 400, { error: { message: faults.join('; ') } });
			else sendJson(response, 200, answer(text));
		}),
	);
	return { ...server, url: `http://127.0.0.1:${server.port}`, shown };
}
