import { toolsDocument } from '../../../core/forms/toolsForm';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { loadRegistry } from '../../../core/registry/loadRegistry';

const tool = (argument, more = {}) => ({
	...{ name: 'act', class: 4, argumentsSource: 'fields' as const },
	...{ arguments: { argument }, ...more },
});
const field = (type, more = {}) => ({ name: 'x', type, required: true, ...more });
const compile = (...forms) => compileRegistry(toolsDocument(forms));

test('the form gives the very registry that YAML gives', () => {
	const form = tool(
		[
			field('choice', { name: ' reason ', choices: 'late,\r\ndamaged; ', required: false }),
			field('money', { name: 'amount', maximum: ' 1000 ', description: 'In euros ' }),
		],
		{ name: '\uFEFFrefund ', class: 5, ask: 'rules', onceKey: 'amount, Caller.request' },
	);
	expect(compile(form).hash).toBe(
		loadRegistry(`
version: 1
tools:
  refund:
    class: 5
    approval: { when: rules }
    dropEmpty: true
    once: { key: [args.amount, caller.request] }
    input:
      type: object
      required: [amount]
      properties:
        reason: { type: string, enum: [late, damaged] }
        amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01, maximum: 1000, description: In euros }
`).hash,
	);
});

test.each([
	['text', {}, ['a'], ['', ' ', 5, 'a'.repeat(10_001)]],
	['text', { minimum: 'left over' }, ['a'], ['']],
	['number', { minimum: '-1.5', maximum: '2' }, [-1.5, 2], [-2, 2.1, '1']],
	['integer', {}, [3], [3.5]],
	['money', {}, [4.35, 0.07], [0, -1, 4.351, '4.35']],
	['boolean', {}, [false], ['false']],
	['choice', { choices: '["Paris, TX", “Rome”, 1]' }, ['Paris, TX', 'Rome', '1'], ['Paris', 1]],
	['email', {}, ['a@example.com'], ['a']],
	['url', {}, ['https://example.com/a?b', 'HTTP://example.com'], ['a', 'javascript:alert(1)']],
	['date', {}, ['2030-01-31'], ['2030-02-30', '01/02/2030']],
	['textList', {}, [[], ['a']], ['a', [''], Array(101).fill('a')]],
])('an argument of type %s with %j', (type, more, good, bad) => {
	const { input } = compile(tool([field(type, more)])).tools.get('act')!;
	expect([...good, ...bad].filter((x) => input.check({ x }).ok)).toEqual(good);
	expect([{}, { x: good[0], y: 1 }].map((args) => input.check(args).ok)).toEqual([false, false]);
});

test('a tool with no arguments takes none', () => {
	const { input } = compile(tool(undefined)).tools.get('act')!;
	expect([{}, { x: 1 }].map((args) => input.check(args).ok)).toEqual([true, false]);
});

test('a pasted schema may have a byte order mark and Windows line ends', () => {
	const schema = { type: 'object', properties: { x: { type: 'string' } } };
	const pasted = `\uFEFF${JSON.stringify(schema, null, 2).replaceAll('\n', '\r\n')}\r\n`;
	const hash = (given) => compile(tool([], { argumentsSource: 'schema', schema: given })).hash;
	expect(hash(pasted)).toBe(hash(schema));
});

test.each([
	[[], 'No tool is listed'],
	[[tool([], { name: ' ' })], 'One tool has no name'],
	[[tool([]), tool([], { name: 'act ' })], 'The tool "act" is listed twice'],
	[[tool([field('text'), field('number')])], 'The argument "x" is listed twice'],
	[[tool([field('choice', { choices: ' , ' })])], 'has no choices'],
	[[tool([field('choice', { choices: '{{ $json.list }}' })])], 'is an n8n expression'],
	[[tool([field('money', { maximum: '1,000' })])], 'The maximum of "x" is "1,000"'],
	[[tool([field('number', { minimum: '5', maximum: '1' })])], 'above its maximum'],
	[[tool([], { argumentsSource: 'schema', schema: '{"type":"object",}' })], 'is not JSON'],
	[[tool([field('text', { name: 'orderId' })], { onceKey: 'orderid' })], '"orderId"'],
])('%j is refused', (forms, message) => {
	expect(() => compile(...forms)).toThrow(message);
});
