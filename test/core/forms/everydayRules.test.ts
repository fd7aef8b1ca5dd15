import { policyAdditions } from '../../../core/forms/policyForm';
import { inFormWords, toolsDocument } from '../../../core/forms/toolsForm';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { checkAdditions, tighten } from '../../../core/registry/tighten';

const tool = (name: string, argument: object[], more = {}) => ({
	name,
	class: 4,
	argumentsSource: 'fields',
	arguments: { argument: argument.map((one) => ({ type: 'text', required: false, ...one })) },
	...more,
});
const booking = [
	{ name: 'room', type: 'choice', choices: 'Big Hall, Attic', required: true },
	{ name: 'note' },
	{ name: 'day' },
];
const registryOf = (...tools: object[]) => compileRegistry(toolsDocument(tools as never));
const registry = registryOf(
	tool('Book_Room', booking),
	tool('pay', [{ name: 'amount', type: 'money' }]),
);

function tightened(name: string, rules: object[], limits: object[] = [], tools: unknown = []) {
	const form = { workflowId: 'w', timeZone: 'America/New_York', tools, scopes: '', tenant: '' };
	const additions = policyAdditions({ ...form, rules, limits } as never)!;
	checkAdditions(registry, additions);
	return tighten(registry.tools.get(name)!, additions);
}

/** It is the evening of 1 May in New York. */
function fires(rule: object, args: object) {
	const [{ when }] = tightened('Book_Room', [{ action: 'ask', ...rule }]).rules;
	return when.evaluate({ args, now: Date.parse('2030-05-02T01:00:00Z') } as never);
}

test.each([
	['note', 'contains', 'party', { note: 'A Party' }, true],
	['note', 'contains', 'party', {}, false],
	['note', 'notContains', 'work', {}, true],
	['note', 'equals', 'null', {}, true],
	['day', 'less', 'today', { day: '2030-05-01' }, false],
	['day', 'less', 'Today', { day: '2030-04-30' }, true],
	['day', 'less', 'today', { day: '2030-05-01T02:00:00Z' }, true],
	['day', 'atLeast', 'tomorrow', { day: '2030-05-02' }, true],
	['day', 'atMost', 'yesterday', { day: '2030-05-01' }, false],
	['day', 'greater', 'now', { day: '2030-05-02T01:01:00Z' }, true],
	['room', 'equals', 'big hall', { room: 'Big Hall' }, true],
])('%s %s %s, on %j', (field, comparison, value, args, expected) => {
	expect(fires({ field, comparison, value }, args)).toBe(expected);
});

test.each([
	[{ field: 'room', comparison: 'equals', value: 'Big Hal' }, 'Did you mean "Big Hall"'],
	[{ field: 'colour', value: '1' }, 'rule 1: args.colour is not in the input'],
	[
		{ field: 'amount', value: '1', tools: 'Book Room' },
		'args.amount is not in the input of Book_Room',
	],
	[{ field: 'amount', value: '1', tools: 'pya' }, 'no tool "pya"'],
])('%j is an error', (rule, message) => expect(() => tightened('pay', [rule])).toThrow(message));

test('a rule applies to the tools that it names, or else to those that have its argument', () => {
	const rules = [
		{ field: 'amount', value: '5' },
		{ field: 'caller.user', comparison: 'equals', value: 'bob', tools: 'book room' },
	];
	const ids = (name: string) => tightened(name, rules).rules.map(({ id }) => id.split(' ')[0]);
	expect([ids('pay'), ids('Book_Room')]).toEqual([['amount'], ['caller.user']]);
});

test('a limit still counts what it spent before its tool was picked, or unpicked', () => {
	const limit = { measure: 'count', max: '3', per: 'user', window: '24h' };
	const [forAll] = tightened('pay', [], [limit]).limits;
	const [forOne] = tightened('pay', [], [limit], ['pay']).limits;
	expect([forOne.formerIds, forAll.formerIds]).toEqual([[forAll.id], [forOne.id]]);
	const both = tightened('pay', [], [limit, { ...limit, tools: ['pay'] }]).limits;
	expect(both.map(({ formerIds }) => formerIds)).toEqual([[], []]);
});

test('an optional argument that is null or empty is not given, unless that is turned off', () => {
	const args = { room: 'Attic', note: '', day: null };
	const check = (more: object, given: object = args) =>
		registryOf(tool('b', booking, more))
			.tools.get('b')!
			.input.check(given as never);
	expect(check({})).toEqual({ ok: true, value: { room: 'Attic' } });
	expect([check({ emptyIsAbsent: false }).ok, check({}, { room: '' }).ok]).toEqual([false, false]);
});

test("a key may be each user's, and an error in it is in the form's words", () => {
	const keyed = (more: object) => registryOf(tool('b', booking, more)).tools.get('b')!;
	expect(keyed({ onceKey: 'room', keyFor: 'user' }).once.key.map(({ source }) => source)).toEqual([
		'args.room',
		'caller.user',
	]);
	let message = '';
	try {
		keyed({ onceKey: 'room, dya' });
	} catch (error) {
		message = inFormWords((error as Error).message);
	}
	expect(message).toMatch(/^Tool "b", Same Call If These Match: "dya" is not one of its arguments/);
});
