import { stringify } from 'yaml';
import type { Judgement } from '../../../core/checks/check';
import { rules as rulesCheck } from '../../../core/checks/rules';
import { policyAdditions } from '../../../core/forms/policyForm';
import { readCaller } from '../../../core/model/readCaller';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { documentWith } from '../../../core/registry/documentWith';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { checkAdditions, tighten } from '../../../core/registry/tighten';
import { numbersFromText } from '../../../core/schema/numbersFromText';

const text = { type: 'string' };
const input = (properties: object, required: string[] = []) => ({
	type: 'object',
	properties,
	required,
});
const registry = compileRegistry({
	tools: {
		book: {
			class: 4,
			dropEmpty: true,
			input: input({ start: text, note: text, guests: { type: 'number' } }, ['guests']),
		},
		list: { class: 1, input: input({}) },
	},
} as never);

function added(rules: object[], limits: object[] = []) {
	const form = { workflowId: 'w', timeZone: 'Europe/London', tools: [], scopes: '', tenant: '' };
	const additions = policyAdditions({ ...form, rules, limits } as never)!;
	checkAdditions(registry, additions);
	return additions;
}

/** It is 20:00 on a Monday in London. */
function decide(rule: object, { args = {}, facts = {}, user = 'workflow:w' }, tool = 'book') {
	const own = tighten(registry.tools.get(tool)!, added([{ action: 'deny', ...rule }]));
	const now = Date.parse('2030-06-03T19:00:00Z');
	const given = {
		args: { guests: 2, ...args },
		facts,
		caller: readCaller({ user }),
		now,
		timeZone: 'Europe/London',
	};
	const { denial, asks } = rulesCheck.examine(own.rules, given as never, own) as Judgement;
	return denial
		? `${denial.refusal.code}: ${denial.refusal.message}`
		: asks!.length > 0
			? 'ask'
			: 'allow';
}
const denies = (...given: Parameters<typeof decide>) => {
	const decision = decide(...given);
	expect(decision).not.toContain('rule_error');
	return decision !== 'allow';
};

test.each([
	['Mon-Fri 9:00-17:00, Sat 9-12', '2030-06-03 09:00', false],
	['Mon-Fri 9:00-17:00, Sat 9-12', '2030-06-03 17:00', true],
	['Mon-Fri 9:00-17:00, Sat 9-12', '2030-06-03T08:00:00Z', false],
	['Mon-Fri 9:00-17:00, Sat 9-12', '2030-06-08 11:59', false],
	['Mon-Fri 9:00-17:00, Sat 9-12', '2030-06-08 13:00', true],
	['Monday to Friday', '2030-06-09', true],
	['tue, Thurs and sat: 9am – 1pm, 2.30pm-12am', '2030-06-06 23:30', false],
	['tue, Thurs and sat: 9am – 1pm, 2.30pm-12am', '2030-06-04 14:00', true],
	['Fri-Mon', '2030-06-09', false],
	['08:30-18:00', '2030-06-09 08:29', true],
])('outside "%s": %s is %s', (hours, start, expected) => {
	expect(denies({ field: 'start', comparison: 'outsideHours', hours }, { args: { start } })).toBe(
		expected,
	);
});

test('hours can be those of the call itself', () => {
	const at = (hours: string) => denies({ field: 'Now', comparison: 'outsideHours', hours }, {});
	expect([at('9:00-19:30'), at('9:00-20:30')]).toEqual([true, false]);
});

test.each([
	'',
	'9-5',
	'9-5pm',
	'22:00-06:00',
	'9-17 Mon-Fri',
	'Mon-Fry',
	'T 9-17',
	'9:75-17',
	'9-25',
	'Mon 9',
])('the hours "%s" are an error', (hours) =>
	expect(() => added([{ field: 'start', comparison: 'withinHours', hours }])).toThrow(
		'not a clear list',
	),
);

test.each([
	[{ comparison: 'empty' }, undefined, true],
	[{ comparison: 'empty' }, ' ', true],
	[{ comparison: 'empty' }, '0', false],
	[{ comparison: 'notEmpty' }, undefined, false],
	[{ comparison: 'notEmpty' }, 'x', true],
	[{ comparison: 'notPattern', pattern: 'INV-####' }, 'inv-0042', false],
	[{ comparison: 'notPattern', pattern: 'INV-####' }, 'INV-00421', true],
	[{ comparison: 'notPattern', pattern: 'INV-####' }, undefined, false],
	[{ comparison: 'pattern', pattern: '+44 (*)?.' }, '+44 (20)7.', true],
	[{ comparison: 'pattern', pattern: 'a.c' }, 'abc', false],
	[{ comparison: 'pattern', pattern: '/^\\d{3}$/' }, '123', true],
	[
		{
			comparison: 'contains',
			value: 'party',
			and: { condition: [{ field: 'guests', value: '1' }] },
		},
		'party',
		true,
	],
	[
		{
			comparison: 'contains',
			value: 'party',
			and: { condition: [{ field: 'guests', value: '2' }] },
		},
		'party',
		false,
	],
	[
		{
			comparison: 'contains',
			value: 'party',
			and: { condition: [{ field: 'guests', value: '1' }] },
		},
		undefined,
		false,
	],
])('%j on the note %j', (rule, note, expected) => {
	expect(denies({ field: 'note', ...rule }, { args: note === undefined ? {} : { note } })).toBe(
		expected,
	);
	expect(denies({ field: 'note', ...rule }, {}, 'list')).toBe(false);
});

test.each(['^\\d+$', '/(?=a)/'])('the pattern %s is an error', (pattern) => {
	expect(() => added([{ field: 'note', comparison: 'pattern', pattern }])).toThrow(
		/regular expression|not a pattern/,
	);
});

test.each([
	['workflow:w/telegram:123', 123, false],
	['workflow:w/telegram:123', 1234, true],
	['workflow:w/whatsapp:447700900456', '+44 7700 900456', false],
	['workflow:w/mail:ann@example.com', 'Ann@Example.com', false],
	['workflow:w/mail:ann@example.com', 'a.nn@example.com', true],
	['u7', 'u7', false],
	['workflow:w', '', true],
	['workflow:w/telegram:123', null, true],
])("for %s, a record of %j is someone else's: %s", (user, owner, expected) => {
	expect(
		denies(
			{ field: 'facts.visit.owner', comparison: 'notSender' },
			{ user, facts: { visit: { owner } } },
		),
	).toBe(expected);
});

test('a record that is missing makes a rule ask, or deny in its own words', () => {
	const rule = {
		field: 'note',
		comparison: 'notEquals',
		value: 'facts.supplier.iban',
		message: 'Unknown account.',
	};
	const given = { args: { note: 'DE1' } };
	expect(decide({ ...rule, action: 'ask' }, given)).toBe('ask');
	expect(decide({ ...rule, action: 'ask' }, { ...given, facts: { supplier: null } })).toBe('ask');
	expect(decide(rule, given)).toContain('rule_denied: Unknown account.');
	expect(decide({ ...rule, action: 'ask' }, { ...given, facts: { supplier: {} } })).toMatch(
		/^rule_error/,
	);
	expect(denies({ field: 'facts.supplier.iban', comparison: 'empty' }, {})).toBe(true);
	expect(
		denies(
			{ field: 'facts.supplier.iban', comparison: 'empty' },
			{ facts: { supplier: { iban: 'x' } } },
		),
	).toBe(false);
});

test('an export has a rule as the form has it, and only for the tools that it applies to', () => {
	const limit = { measure: 'sum', field: 'guests', max: '9', per: 'user', window: '1h' };
	const document = documentWith(registry, [
		added([{ field: 'guests', value: '8', action: 'deny' }], [limit]),
	]);
	expect(document.rules).toMatchObject([{ denyWhen: 'double(args.guests) > 8', tools: ['book'] }]);
	const counts = [...loadRegistry(stringify(document)).tools.values()].map(({ rules, limits }) => [
		rules.length,
		limits.length,
	]);
	expect(counts).toEqual([
		[1, 1],
		[0, 0],
	]);
});

test('an empty optional text is not given, and only a plain number is read from text', () => {
	const { input: contract } = registry.tools.get('book')!;
	expect(contract.check({ guests: 1, note: '', start: null })).toEqual({
		ok: true,
		value: { guests: 1 },
	});
	const read = (guests: string) => numbersFromText(contract.schema, { guests, note: '12' });
	expect(read('-12.5')).toEqual({ guests: -12.5, note: '12' });
	for (const guests of ['1,200', '012', '1e3', '', '12345678901234567'])
		expect(read(guests)).toEqual({ guests, note: '12' });
});
