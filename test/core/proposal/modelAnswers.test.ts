import { readProposals } from '../../../core/proposal/readProposals';
import { DEFAULT_SIZE_LIMITS as limits } from '../../../core/proposal/types';

const call = { tool: 'refund', arguments: { amount: 7771 } };
const text = JSON.stringify(call);
const draft = JSON.stringify({ tool: 'delete', arguments: {} });
const outcomes = (input, tool?, fields = ['amount']) =>
	readProposals(input, { limits, tool, fields }).proposals.map((one) =>
		one.ok ? `${one.tool} ${one.arguments.amount}` : one.refusal.code,
	);

/** What a model node, or the API behind it, gives for a written answer. */
// prettier-ignore
const ANSWERS: Record<string, (said: string) => object> = {
	'Basic LLM Chain': (said) => ({ text: said }),
	'AI Agent': (said) => ({ output: said }),
	'OpenAI node 1': (said) => ({ index: 0, message: { role: 'assistant', content: said }, finish_reason: 'stop' }),
	'OpenAI Chat': (said) => ({ choices: [{ message: { role: 'assistant', content: said, reasoning_content: draft }, finish_reason: 'stop' }] }),
	'OpenAI node 2': (said) => ({ output: [{ type: 'reasoning', content: [{ type: 'reasoning_text', text: draft }] }, { type: 'message', status: 'completed', role: 'assistant', content: [{ type: 'output_text', text: said }] }] }),
	'Anthropic node': (said) => ({ content: [{ type: 'thinking', thinking: draft }, { type: 'text', text: said }], merged_response: said }),
	'Gemini node': (said) => ({ content: { role: 'model', parts: [{ text: draft, thought: true }, { text: said.slice(0, 9) }, { text: said.slice(9) }] }, finishReason: 'STOP', mergedResponse: said }),
	'Ollama node': (said) => ({ content: said }),
	Ollama: (said) => ({ message: { role: 'assistant', content: said, thinking: draft }, done: true, done_reason: 'stop' }),
	Bedrock: (said) => ({ output: { message: { role: 'assistant', content: [{ text: said }] } }, stopReason: 'end_turn' }),
};

describe.each(Object.entries(ANSWERS))('%s', (_, answer) => {
	it('gives the call that was written, and leaves no copy of it on the item', () => {
		const thoughts = [
			'',
			'<think>\n\n</think>\n\n',
			`<thinking>${draft}</thinking>`,
			'Hm.</think>',
			`[THINK]${draft}[/THINK]`,
		];
		for (const said of thoughts.flatMap((one) => [
			one + text,
			`${one}\`\`\`json\n${text}\n\`\`\``,
		])) {
			const item = { ...answer(said), ticket: 9 };
			expect(outcomes(item)).toEqual(['refund 7771']);
			expect(outcomes(JSON.stringify(item))).toEqual(['refund 7771']);
			for (const key of readProposals(item, { limits }).consumedKeys) delete item[key];
			expect(JSON.stringify(item)).toMatch(/^(?!.*7771).*"ticket":9/);
		}
	});

	it('gives no call for prose, or for one that was only thought of', () => {
		for (const said of [`You could send ${text}`, `<think>${text}</think>No.`]) {
			expect(outcomes(answer(said))).toEqual(['no_tool_call']);
		}
		expect(outcomes(answer(`<think>${text}`))).toEqual(['truncated_call']);
	});

	it('gives bare arguments', () => {
		expect(outcomes(answer('<think>a</think>{"amount":7771}'), 'refund')).toEqual(['refund 7771']);
	});
});

it('takes no bare arguments from a cut-off or empty answer, or out of an argument', () => {
	const content = '{"amount":7771}';
	const cut = { choices: [{ message: { content }, finish_reason: 'length' }] };
	expect(outcomes(cut, 'refund')).toEqual(['truncated_call']);
	expect(outcomes({ content: ' ' }, 'refund')).toEqual(['no_tool_call']);
	const [own] = readProposals({ content }, { limits, tool: 'save', fields: ['content'] }).proposals;
	expect(own.arguments).toEqual({ content });
});

it("reads JSON that the OpenAI node has parsed, and not a user's or a tool's message", () => {
	expect(outcomes({ message: { role: 'assistant', content: call } })).toEqual(['refund 7771']);
	expect(
		outcomes({ output: [{ type: 'message', content: [{ type: 'output_text', text: call }] }] }),
	).toEqual(['refund 7771']);
	for (const role of ['user', 'tool']) {
		expect(outcomes({ role, content: text })).toEqual(['no_tool_call']);
	}
});

it('leaves a closing tag inside a call alone', () => {
	const said = JSON.stringify({ tool: 'refund', arguments: { amount: `</think>${text}` } });
	expect(outcomes({ text: said })).toEqual([`refund </think>${text}`]);
});

describe('stop reasons', () => {
	const { tool: name, arguments: input } = call;
	const message = { tool_calls: [{ id: 'c', function: { name, arguments: input } }] };
	// prettier-ignore
	const PROVIDERS: Array<[string, (reason: string) => object, string, string]> = [
		['OpenAI and Mistral', (finish_reason) => ({ choices: [{ message, finish_reason }] }), 'stop tool_calls function_call', 'length content_filter model_length error insufficient_system_resource'],
		['OpenAI Responses', (status) => ({ status, output: [{ type: 'function_call', call_id: 'c', name, arguments: input }] }), 'completed', 'incomplete failed cancelled in_progress queued'],
		['Anthropic', (stop_reason) => ({ content: [{ type: 'tool_use', id: 'c', name, input }], stop_reason }), 'end_turn tool_use stop_sequence', 'max_tokens refusal pause_turn model_context_window_exceeded'],
		['Gemini', (finishReason) => ({ candidates: [{ content: { parts: [{ functionCall: { name, args: input } }] }, finishReason }] }), 'STOP', 'MAX_TOKENS SAFETY RECITATION LANGUAGE OTHER BLOCKLIST PROHIBITED_CONTENT SPII MALFORMED_FUNCTION_CALL IMAGE_SAFETY UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS MISSING_THOUGHT_SIGNATURE'],
		['Bedrock', (stopReason) => ({ output: { message: { content: [{ toolUse: { toolUseId: 'c', name, input } }] } }, stopReason }), 'end_turn tool_use', 'max_tokens guardrail_intervened content_filtered malformed_model_output malformed_tool_use'],
		['Cohere', (finish_reason) => ({ message, finish_reason }), 'COMPLETE TOOL_CALL', 'MAX_TOKENS ERROR TIMEOUT'],
		['Ollama', (done_reason) => ({ message, done: true, done_reason }), 'stop', 'length unload'],
		['LangChain', (stopReason) => ({ ...message, response_metadata: { stopReason } }), 'tool_use', 'guardrail_intervened'],
		['a written answer', (finish_reason) => ({ message: { content: text }, finish_reason }), 'stop', 'length content_filter'],
	];

	it.each(PROVIDERS)('%s: a call counts only in a finished answer', (_, answer, good, bad) => {
		const runs = (reason) => outcomes(answer(reason)).includes('refund 7771');
		expect(`${good} ${bad}`.split(' ').filter(runs)).toEqual(good.split(' '));
	});

	it("a record's own fields beside a call are no stop reason", () => {
		expect(outcomes({ ...call, status: 'failed', stop_reason: 'lunch', done: false })).toEqual([
			'refund 7771',
		]);
	});
});
