import { policyAdditions } from '../../../core/forms/policyForm';
import { tighten } from '../../../core/registry/tighten';
import { evaluatePolicy } from '../../../core/checks/evaluatePolicy';
import { withLocalExamples } from '../../../core/schema/localExamples';
import { argumentsDenial } from '../../../core/state/argumentsDenial';
import { judge, ruleInput, toolWith } from './ruleInputs';

const [NEW_YORK, LONDON] = ['America/New_York', 'Europe/London'];

test.each([
	[LONDON, 'timestamp("2030-06-03T08:00:00").getHours("Europe/London") == 8'],
	[LONDON, 'timestamp("2030-06-03 08:00") == timestamp("2030-06-03T07:00:00Z")'],
	[LONDON, 'timestamp("2030-01-03 08:00") == timestamp("2030-01-03T08:00:00Z")'],
	[LONDON, 'timestamp("2030-06-03T07:00:00Z").getHours() == 8'],
	[LONDON, 'timestamp("2030-06-03 08:00", "UTC").getHours() == 9'],
	[LONDON, 'timestamp("2030-06-03T08:00:00-04:00") == timestamp("2030-06-03 12:00:00 UTC")'],
	[LONDON, '"2030-06-03T08:00:00" < "2030-06-03T07:30:00Z"'],
	[
		NEW_YORK,
		'timestamp("2030-06-03").date() == "2030-06-03" && timestamp("2030-06-03").getDayOfWeek() == 1',
	],
	[NEW_YORK, 'timestamp("2030-03-10T02:30") == timestamp("2030-03-10T03:30:00-04:00")'],
	[NEW_YORK, 'timestamp("2030-03-10T03:30") == timestamp("2030-03-10T03:30:00-04:00")'],
	[NEW_YORK, 'timestamp("2030-11-03T01:30") == timestamp("2030-11-03T01:30:00-04:00")'],
	['Asia/Kathmandu', 'timestamp("20300603T080000") == timestamp("2030-06-03T02:15:00Z")'],
])('in %s, %s', (timeZone, require) => {
	expect(judge({ rules: { require } }, { timeZone }).outcome).toBe('allow');
});

function byForm(comparison: string, value: string, start: string, now: string) {
	const rules = [{ field: 'start', comparison, value, action: 'deny' }];
	const form = {
		workflowId: 'w',
		timeZone: NEW_YORK,
		tools: [],
		scopes: '',
		tenant: '',
		limits: [],
	};
	const tool = tighten(toolWith(), policyAdditions({ ...form, rules } as never)!);
	return evaluatePolicy(
		tool,
		ruleInput({ args: { start }, now: Date.parse(now), timeZone: NEW_YORK }),
	);
}

test('the form reads a local time in the zone, and its refusal says the date', () => {
	const now = '2030-06-03T09:00:00-04:00';
	expect(byForm('less', 'now', '2030-06-03T11:00:00', now).decision).toBe('allow');
	expect(byForm('less', 'today', '2030-06-03T00:30:00', now).decision).toBe('allow');
	expect(JSON.stringify(byForm('less', 'now', '2030-06-03T08:00:00', now))).toContain(
		'Today is Monday 2030-06-03, and it is 09:00 in America/New_York.',
	);
});

test('tomorrow is the next day also when today has 23 hours', () => {
	expect(byForm('less', 'tomorrow', '2030-03-11', '2030-03-10T12:00:00-04:00').decision).toBe(
		'allow',
	);
});

test("a refused time is shown the zone's offset, and today's date", () => {
	const time = { type: 'string', format: 'date-time' };
	const properties = { start: time, end: time, note: time, seats: { type: 'integer' } };
	const { input } = toolWith({ input: { type: 'object', properties } });
	const refusalOf = (args) => {
		const { refusal } = argumentsDenial(input.check(args) as never);
		return withLocalExamples(refusal, Date.parse('2030-01-01T03:00:00Z'), NEW_YORK, args);
	};
	const { message, issues } = refusalOf({
		start: '2030-06-03T08:00:00',
		end: '2030-12-03 08:00',
		note: 'soon',
	});
	const example = 'must be a valid date-time, such as "2029-12-31T14:30:00-05:00"';
	const inSummer = `${example} (on the day that you gave, the offset is -04:00)`;
	expect(issues.map((issue) => issue.message)).toEqual([inSummer, example, example]);
	expect(message).toContain(
		`start ${inSummer}; end ${example}; note ${example}. Today is Monday 2029-12-31`,
	);
	expect(refusalOf({ seats: 'two' }).message).not.toContain('Today');
});
