import * as fc from 'fast-check';
import { judge } from './ruleInputs';

const outcome = (require, a, b?) =>
	judge({ rules: [{ id: 'r', require }] }, { facts: { a, b: b ?? null } });

test('amounts as text are ordered as amounts', () => {
	const cents = fc.integer({ min: -1e7, max: 1e7 });
	fc.assert(
		fc.property(cents, cents, (a, b) => {
			const [left, right] = [(a / 100).toFixed(2), String(b / 100)];
			const decided = [
				'facts.a <= facts.b',
				'max(facts.a, facts.b) == facts.b || facts.a >= facts.b && facts.a <= facts.b',
			].map((rule) => outcome(rule, left, right).outcome);
			expect(decided).toEqual(Array(2).fill(a <= b ? 'allow' : 'rule_denied'));
		}),
		{
			seed: 1,
			numRuns: 60,
			examples: [
				[100_000, 25_000],
				[900, 25_000],
				[900, 900],
			],
		},
	);
});

test.each([
	['2031-05-06T10:00:00+05:30', '2031-05-06T05:00:00Z', 'allow'],
	['2031-05-06T05:00:00Z', '2031-05-06T10:00:00+05:30', 'rule_denied'],
	['09:00', '17:00', 'allow'],
	['apple', 'pear', 'allow'],
	['9:00', '17:00', 'rule_error'],
	['1,000.00', '250.00', 'rule_error'],
	['$1000', '$250', 'rule_error'],
	['1e3', '250', 'rule_error'],
	['', '250', 'rule_error'],
	['١٠٠٠', '٢٥٠', 'rule_error'],
	['12/01/2031', '02/01/2032', 'rule_error'],
])('%j <= %j gives %s', (a, b, expected) => {
	expect(outcome('facts.a <= facts.b', a, b).outcome).toBe(expected);
});

test.each([
	['facts.a <= facts.b', 1000, '250.00'],
	['facts.a + facts.b <= "500"', '100', '20'],
])('%s on %j and %j says how to convert', (rule, a, b) => {
	expect(outcome(rule, a, b)).toMatchObject({
		outcome: 'rule_error',
		reasons: [expect.stringContaining('double()')],
	});
});

const SECONDS = Date.parse('2031-05-06T04:30:00Z') / 1000;

test.each([
	'2031-05-06T10:00:00+0530',
	'2031-05-06 06:30:00+02',
	'2031-05-06 04:30:00.000000',
	'2031-05-06T04:30:00.0000000Z',
	'2031-05-06t04:30z',
	'2031-05-06 04:30:00 UTC',
	'2031-05-06 06:30:00 +0200 CEST',
	'2031-05-06T06:30:00+02:00[Europe/Paris]',
	'20310506T043000Z',
	'Tue, 06 May 2031 04:30:00 GMT',
	'Tue, 6 May 2031 00:30:00 -0400 (EDT)',
	SECONDS,
	SECONDS * 1000,
	`${SECONDS}.000000`,
])('timestamp reads %j', (time) => {
	const rule = 'timestamp(facts.a) == timestamp("2031-05-06T04:30:00Z")';
	expect(outcome(rule, time).outcome).toBe('allow');
});

test.each([
	'05/06/2031',
	'20310506',
	20310506,
	'2031-05-06 10:00 IST',
	'31 Feb 2031 10:00',
	'6 Foo 2031 10:00',
	'',
])('timestamp does not guess at %j', (time) =>
	expect(outcome('timestamp(facts.a) > now', time).outcome).toBe('rule_error'),
);
