import * as fc from 'fast-check';
import { readLines } from '../../cli/readLines';
import { jsonLines, refund, REGISTRY, runCli, useFolder } from './runCli';

const { folder, save } = useFolder();
const registry = save(REGISTRY);
const validate = (input, ...more) => runCli(['validate', '--registry', registry, ...more], input);
const outcomes = ({ json }) => json().map((line) => line.refusal?.code ?? line.arguments.amount);
const good = JSON.stringify(refund(5));

test('prints exactly the tool and its normalized arguments', async () => {
	expect(await validate(jsonLines(refund(5, 'a1')))).toMatchObject({
		code: 0,
		out: '{"ok":true,"tool":"issue_refund","arguments":{"orderId":"A1","amount":5}}\n',
		err: '',
	});
});

test('prints a refusal, and a line for each parallel call', async () => {
	const calls = [refund(1), refund('2')].map(({ tool, arguments: input }, i) => {
		return { type: 'tool_use', id: `t${i}`, name: tool, input };
	});
	const { code, json } = await validate('', save(jsonLines({ content: calls })));
	expect(code).toBe(1);
	expect(json()).toEqual([
		{ ok: true, ...refund(1) },
		{ ok: false, refusal: expect.objectContaining({ code: 'invalid_arguments', mayRevise: true }) },
	]);
});

test.each([
	['prose', 'hello', 'no_tool_call'],
	['a number', '5', 'no_tool_call'],
	['half a line', good.slice(0, -3), 'truncated_call'],
	['two calls', good + good, 'malformed_call'],
	['a repeated key', good.replace('5', '5,"amount":499'), 'malformed_call'],
	['an unsafe integer', good.replace('5', '9007199254740993'), 'malformed_call'],
	['Latin-1', Buffer.from(good.replace('A1', 'É1'), 'latin1'), 'malformed_call'],
	['deep nesting', '['.repeat(100_000), 'call_too_large'],
	['5 MB', good.replace('A1', 'x'.repeat(5e6)), 'call_too_large'],
])('refuses the line with %s, and goes on', async (_, bad, code) => {
	const result = await validate([`${good}\n`, bad, `\n${good}`].map((part) => Buffer.from(part)));
	expect([result.code, outcomes(result)]).toEqual([1, [5, code, 5]]);
});

test.each([
	`\uFEFF${good}\r\n${good}\r\n`,
	`${good}\r${good}\r`,
	`\n  ${good}\t\n \n\n\uFEFF${good}`,
])('reads %j as two calls', async (input) => {
	expect(outcomes(await validate(input))).toEqual([5, 5]);
});

test('keeps separators and terminal controls inside a value, and prints them escaped', async () => {
	const call = { ...refund(5), arguments: { ...refund(5).arguments, note: 'é\u2028\u009b\u202e' } };
	const { out, json } = await validate(jsonLines(call));
	expect(json()).toEqual([{ ok: true, ...call }]);
	expect(out).toContain('é\\u2028\\u009b\\u202e');
});

test('finds the same lines wherever the chunks end', async () => {
	const line = fc.string({ unit: fc.constantFrom(...'aé😀\u2028'), maxLength: 4 });
	const input = [
		fc.array(line),
		fc.constantFrom('\n', '\r\n', '\r'),
		fc.integer({ min: 1, max: 7 }),
	];
	await fc.assert(
		fc.asyncProperty(...input, async (lines, end, size) => {
			const bytes = Buffer.from(lines.map((text) => `<${text}>${end}`).join(''));
			const chunks = [];
			for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
			expect(await Array.fromAsync(readLines(chunks, 99))).toEqual(
				lines.map((text, i) => ({ number: i + 1, text: `<${text}>` })),
			);
		}),
		{ seed: 3 },
	);
});

test('takes bare arguments, and an environment', async () => {
	expect(outcomes(await validate(jsonLines(refund(7).arguments), '--tool=issue_refund'))).toEqual([
		7,
	]);
	const read = jsonLines({ tool: 'read_page' });
	expect((await validate(read)).code).toBe(0);
	expect(outcomes(await validate(read, '--environment', 'test'))).toEqual(['wrong_environment']);
});

test('says when the input is empty or indented', async () => {
	expect(await validate('\n')).toMatchObject({ code: 0, err: expect.stringContaining('empty') });
	const indented = await validate(JSON.stringify(refund(5), null, 2));
	expect(indented).toMatchObject({ code: 1, err: expect.stringContaining('one line') });
});

test.each([
	[[], 'Name a command'],
	[['valdate'], 'Did you mean "validate"'],
	[['audit'], 'audit verify'],
	[['validate'], '--registry FILE'],
	[['validate', '--registry'], 'argument missing'],
	[['validate', '--registry', ''], 'is empty'],
	[['validate', '--regsitry', registry], "Unknown option '--regsitry'"],
	[['validate', '--registry', registry, '--registry', registry], 'given twice'],
	[['validate', '--registry', registry, 'a', 'b'], 'too many'],
	[['validate', '--registry', registry, `${folder}/gone`], 'no such file'],
	[['validate', '--registry', folder], 'is a folder'],
	[['validate', '--registry', '-'], 'needs "tools:"'],
	[['validate', '--registry', save(Buffer.from(`\uFEFF${REGISTRY}`, 'utf16le'))], 'not UTF-8'],
	[['check', '--registry', save(REGISTRY.replace('amount > 5', 'ammount > 5'))], 'line 17'],
	[['coverage', '--registry', save('tools: [')], 'line 1'],
	[['lint'], 'Name the files'],
])('exits with 2 and no result on bad usage, case %#', async (args, words) => {
	expect(await runCli(args)).toMatchObject({
		code: 2,
		out: '',
		err: expect.stringContaining(words),
	});
});

test.each(['validate', 'check', 'lint', 'coverage', 'audit verify', 'store move'])(
	'has help for %s',
	async (name) => {
		expect((await runCli(['--help'])).out).toContain(`  ${name}  `);
		const help = await runCli([...name.split(' '), '--help']);
		expect(help).toMatchObject({ code: 0, out: expect.stringContaining(`tool-guard ${name} `) });
	},
);
