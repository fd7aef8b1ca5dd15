import * as fc from 'fast-check';
import { readProposals } from '../../../core/proposal/readProposals';
import { toolResult } from '../../../core/proposal/toolResult';
import { DEFAULT_SIZE_LIMITS as limits } from '../../../core/proposal/types';
import { refuse } from '../../../core/model/refusal';

const read = (input, options = {}) => readProposals(input, { limits, ...options });
const outcomes = (input, options?) =>
	read(input, options).proposals.map((one) =>
		one.ok ? [one.tool, one.arguments] : one.refusal.code,
	);
const refusalOf = (input, options?) => read(input, options).proposals[0].refusal;
const withText = (text) => ({ name: 'refund', arguments: text });
const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);

const name = 'refund';
const plain = { tool: name, arguments: { amount: 5 } };
const REFUND = [name, { amount: 5 }];

const SHAPES = {
	openaiChat: {
		call: (id, args) => ({
			id,
			type: 'function',
			function: { name, arguments: JSON.stringify(args) },
		}),
		message: (calls) => ({ role: 'assistant', content: null, tool_calls: calls }),
		response: (message, cut) => ({
			choices: [{ message, finish_reason: cut ? 'length' : 'tool_calls' }],
		}),
		answer: { role: 'tool', tool_call_id: 'c1', content: 'no' },
	},
	openaiResponses: {
		call: (id, args) => ({
			type: 'function_call',
			id: 'fc',
			call_id: id,
			name,
			arguments: JSON.stringify(args),
		}),
		message: (calls) => [
			{ type: 'reasoning' },
			{ type: 'mcp_call', name: 'other', arguments: '{}' },
			...calls,
		],
		response: (output, cut) => ({
			output,
			text: { format: {} },
			status: cut ? 'incomplete' : 'completed',
		}),
		answer: { type: 'function_call_output', call_id: 'c1', output: 'no' },
	},
	anthropic: {
		call: (id, input) => ({ type: 'tool_use', id, name, input }),
		// Beside a real call, text that looks like one is prose.
		message: (calls) => ({
			content: [{ type: 'text', text: calls.length ? JSON.stringify(plain) : 'Sure.' }, ...calls],
		}),
		response: (message, cut) => ({
			type: 'message',
			...message,
			stop_reason: cut ? 'max_tokens' : 'tool_use',
		}),
		answer: { type: 'tool_result', tool_use_id: 'c1', content: 'no', is_error: true },
	},
	gemini: {
		call: (id, args) => ({ functionCall: { id, name, args }, thoughtSignature: 's' }),
		message: (calls) => ({ role: 'model', parts: [{ text: 'Sure.' }, ...calls] }),
		response: (content, cut) => ({
			candidates: [{ content, finishReason: cut ? 'MAX_TOKENS' : 'STOP' }],
		}),
		answer: { functionResponse: { id: 'c1', name, response: { error: 'no' } } },
	},
	bedrock: {
		call: (toolUseId, input) => ({ toolUse: { toolUseId, name, input } }),
		message: (calls) => ({ role: 'assistant', content: [{ text: 'Sure.' }, ...calls] }),
		response: (message, cut) => ({
			output: { message },
			stopReason: cut ? 'max_tokens' : 'tool_use',
		}),
		answer: { toolResult: { toolUseId: 'c1', content: [{ text: 'no' }], status: 'error' } },
	},
	ollama: {
		call: (id, args) => ({ id, function: { index: 0, name, arguments: args } }),
		message: (calls) => ({ role: 'assistant', content: '', tool_calls: calls }),
		response: (message, cut) => ({ message, done: true, done_reason: cut ? 'length' : 'stop' }),
		answer: { role: 'tool', tool_name: name, tool_call_id: 'c1', content: 'no' },
	},
	langchain: {
		call: (id, args) => ({ type: 'tool_call', id, name, args }),
		message: (calls) => ({
			tool_calls: calls,
			content: calls.map(({ id, args }) => ({ type: 'tool_use', id, name, input: args })),
		}),
		response: (message, cut) => ({
			lc: 1,
			kwargs: { ...message, response_metadata: { finish_reason: cut ? 'length' : 'stop' } },
		}),
		answer: { tool_call_id: 'c1', content: 'no', status: 'error' },
	},
};

describe.each(Object.entries(SHAPES))('%s', (shape, { call, message, response, answer }) => {
	const calls = [call('c1', { amount: 7771 }), call('c2', { amount: 7772 })];

	it('reads a call and answers in its shape', () => {
		const [{ reply, arguments: args }] = read(calls[0]).proposals;
		expect(args).toEqual({ amount: 7771 });
		expect(reply).toEqual({ shape, id: 'c1', tool: name });
		expect(toolResult(reply, { isError: true, content: 'no' })).toEqual(answer);
	});

	it('fans out a list, a message and a response in order, parsed or as text', () => {
		for (const input of [calls, message(calls), response(message(calls))]) {
			for (const form of [input, JSON.stringify(input)]) {
				expect(outcomes(form)).toEqual([7771, 7772].map((amount) => [name, { amount }]));
			}
		}
	});

	it('refuses each call of a cut-off response under its own id', () => {
		const { proposals } = read(response(message(calls), true));
		expect(proposals.map(({ refusal, reply }) => [refusal.code, reply.id])).toEqual([
			['truncated_call', 'c1'],
			['truncated_call', 'c2'],
		]);
	});

	it('refuses a response with no call', () => {
		expect(outcomes(response(message([])))).toEqual(['no_tool_call']);
	});

	it('consumes the raw proposal and keeps other fields', () => {
		for (const input of [calls[0], response(message(calls)), response(message(calls), true)]) {
			const item = { ...input, ticket: 9 };
			for (const key of read(item).consumedKeys) delete item[key];
			expect(JSON.stringify(item)).not.toContain('777');
			expect(item.ticket).toBe(9);
		}
	});
});

describe('MCP', () => {
	const request = { jsonrpc: '2.0', id: 7, method: 'tools/call', params: { name } };
	const [{ reply, arguments: args }] = read(request).proposals;

	it('answers bad arguments with a result, and an unknown tool with an error', () => {
		expect(args).toEqual({});
		const answer = (code) => toolResult(reply, { isError: true, content: refuse(code, 'No.') });
		expect(answer('invalid_arguments')).toMatchObject({ id: 7, result: { isError: true } });
		expect(answer('unknown_tool')).toMatchObject({
			id: 7,
			error: { code: -32602, message: 'No.' },
		});
	});
});

describe('what n8n emits', () => {
	const text = JSON.stringify(plain);
	it.each([
		[plain],
		[{ name, arguments: { amount: 5 } }],
		[{ output: plain }],
		[{ output: [plain] }],
		[{ output: text }],
		[{ text }],
		[`\uFEFF${text}\r\n`],
		[{ text: `\`\`\`json\r\n${text}\r\n\`\`\`\n` }],
		[{ ...plain, text: '[urgent] please refund', id: { row: 1 } }],
		[{ output: plain, name: 'Ada' }],
		[{ type: 'function_call', id: 'c1', name, arguments: { amount: 5 } }],
	])('reads %j', (input) => expect(outcomes(input)).toEqual([REFUND]));

	it.each([
		[{ tool: 'a', name: 'b', arguments: {} }, 'malformed_call'],
		[{ ...plain, output: { tool: 'other', arguments: {} } }, 'malformed_call'],
		[
			{ choices: [{ message: { tool_calls: [plain] } }, { message: { tool_calls: [plain] } }] },
			'malformed_call',
		],
		[{ tool_calls: [plain], content: [{ functionCall: { name: 'other' } }] }, 'malformed_call'],
		[{ name, parameters: { amount: 5 } }, 'malformed_call'],
		[{ output: { tool: name, amount: 5 } }, 'malformed_call'],
		[{ type: 'custom_tool_call', call_id: 'c', name, input: '{}' }, 'malformed_call'],
		[{ candidates: [{ finishReason: 'MALFORMED_FUNCTION_CALL' }] }, 'malformed_call'],
		[{ functionCall: { name, willContinue: true } }, 'truncated_call'],
		[
			{ type: 'function_call', call_id: 'c', name, arguments: '{}', status: 'incomplete' },
			'truncated_call',
		],
		[{ text: `I will not issue this refund:\n\`\`\`json\n${text}\n\`\`\`` }, 'no_tool_call'],
		[{ text: `\`\`\`json\n${text}\n\`\`\`\n\`\`\`json\n${text}\n\`\`\`` }, 'malformed_call'],
		[{}, 'no_tool_call'],
		[null, 'no_tool_call'],
	])('refuses %j', (input, code) => expect(outcomes(input)).toEqual([code]));

	it('drops no broken call silently', () => {
		const invalid_tool_calls = [{ id: 'c2', name, args: '{"amount":' }];
		expect(outcomes({ tool_calls: [plain], invalid_tool_calls })).toEqual([
			REFUND,
			'malformed_call',
		]);
		expect(outcomes([plain, { type: 'function' }])).toEqual([REFUND, 'malformed_call']);
	});

	it('names the keys it saw when output is wrapped twice', () => {
		const input = { output: { output: { name: 'ping', arguments: {} } } };
		expect(refusalOf(input).code).toBe('no_tool_call');
		expect(refusalOf(input).message).toContain('"output" has the keys "output"');
		expect(read(input).consumedKeys).toEqual(['output']);
	});

	it('takes bare arguments for a named tool', () => {
		const args = { tool: 'saw', name: 'Ada' };
		for (const input of [
			args,
			{ output: args },
			{ output: JSON.stringify(args) },
			JSON.stringify(args),
		]) {
			expect(outcomes(input, { tool: 'lend' })).toEqual([['lend', args]]);
		}
		expect(read(args, { tool: 'lend' }).consumedKeys).toEqual(['tool', 'name']);
	});
});

describe('arguments', () => {
	it.each([
		[{ name: 'ping', arguments: {} }],
		[{ name: 'ping' }],
		[{ type: 'function_call', call_id: 'c1', name: 'ping', arguments: '' }],
	])('reads %j as none', (input) => expect(outcomes(input)).toEqual([['ping', {}]]));

	it.each([
		['"{\\"sku\\":\\"A1\\"}"', 'malformed_call', 'encoded twice'],
		['{"to":"acct_2","amount":12', 'truncated_call', 'cut off'],
		['{"amount":5,"amount":499}', 'malformed_call', 'amount is given more than once'],
		['{"a":[{"b":1,"\\u0062":2}]}', 'malformed_call', 'a.0.b is given more than once'],
		['{"a":1} thanks', 'malformed_call', 'text after'],
		['{"a":1,}', 'malformed_call', 'not valid JSON'],
		['[1]', 'malformed_call', 'one JSON object'],
	])('refuses the text %s', (text, code, words) => {
		expect(refusalOf(withText(text))).toMatchObject({
			code,
			mayRevise: true,
			message: expect.stringContaining(words),
		});
	});

	it.each([
		['{"id":9007199254740993}', 'id is too large to be read exactly; send it as a string'],
		['{"a":[1e999]}', 'a.0 must be a finite number'],
		['{"a":{"__proto__":1}}', 'a.__proto__ is not allowed as a key'],
		['{"a":"\\ud800"}', 'a holds half of a surrogate pair'],
	])('refuses %s as text and as an object', (text, message) => {
		expect(refusalOf(withText(text)).message).toBe(message);
		expect(refusalOf(withText(JSON.parse(text))).message).toBe(message);
		expect(refusalOf(`{"tool":"t","arguments":${text}}`).message).toContain(message);
	});

	it.each([[undefined], [NaN], [1n], [new Date(0)], [new Map()], [() => 1], [new Array(1)]])(
		'refuses the value %p',
		(value) => expect(outcomes(withText({ value }))).toEqual(['malformed_call']),
	);
});

describe('limits', () => {
	it.each([
		['depth', nested(64), nested(65)],
		['items', { a: Array(10_000).fill(0) }, { a: Array(10_001).fill(0) }],
		['bytes', { a: 'é'.repeat(524_284) }, { a: `${'é'.repeat(524_284)}x` }],
	])('draws the line for %s at the same place in every form', (_, within, past) => {
		const forms = (args) => [
			withText(args),
			withText(JSON.stringify(args)),
			JSON.stringify(withText(args)),
		];
		for (const input of forms(within)) expect(read(input).proposals[0].ok).toBe(true);
		for (const input of forms(past)) expect(outcomes(input)).toEqual(['call_too_large']);
	});

	it('refuses cycles, shared subtrees that explode, and too many calls', () => {
		const cycle = {};
		cycle.self = cycle;
		let doubled = {};
		for (let i = 0; i < 60; i++) doubled = { a: doubled, b: doubled };
		for (const input of [
			withText(cycle),
			withText(doubled),
			Array(129).fill(plain),
			'['.repeat(1e6),
		]) {
			expect(outcomes(input)).toEqual(['call_too_large']);
		}
	});

	it('echoes no long id, name or key', () => {
		const long = 'x'.repeat(5000);
		for (const input of [{ tool: long }, { type: 'tool_use', id: long, name }, { [long]: 1 }]) {
			const [proposal] = read(input).proposals;
			expect(proposal.ok).toBe(false);
			expect(JSON.stringify(proposal).length).toBeLessThan(500);
		}
	});
});

describe('properties', () => {
	const settings = { seed: 3, numRuns: 2000 };

	it('gives a reasoned answer to any JSON', async () => {
		const key = fc.constantFrom(
			...'tool name arguments args type function output text content tool_calls choices message id toolUse functionCall parts'.split(
				' ',
			),
		);
		const values = [
			fc.constantFrom('tool_use', 'function_call', '{"a":', '[]', null, 1),
			fc.string(),
		];
		await fc.assert(
			fc.property(fc.anything({ key, values, maxDepth: 4 }), (input) => {
				const { proposals } = read(input);
				expect(proposals.length).toBeGreaterThan(0);
				expect(JSON.stringify(proposals)).not.toContain('cannot be read as JSON');
			}),
			settings,
		);
	});

	it('reads whole argument text exactly, and refuses every cut of it', async () => {
		const values = [fc.string(), fc.integer(), fc.constantFrom('":', '\\', '}')];
		await fc.assert(
			fc.property(
				fc.object({ key: fc.stringMatching(/^[a-c:"]{0,3}$/), values }),
				fc.nat(),
				(args, cut) => {
					const text = JSON.stringify(args);
					expect(outcomes(withText(text))).toEqual([[name, args]]);
					const part = text.slice(0, 1 + (cut % (text.length - 1)));
					expect(outcomes(withText(part))).toEqual(['truncated_call']);
				},
			),
			{ ...settings, numRuns: 300 },
		);
	});
});
