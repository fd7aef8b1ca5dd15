import { entryFor, standingEntries } from '../../../core/agent';
import { refuse, type RefusalCode } from '../../../core/model/refusal';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { receiptLine } from '../../../pages/receiptText';
import { say } from '../../../pages/sentences';

const input = { type: 'object' };
const { tools } = loadRegistry(
	JSON.stringify({ tools: { act: { class: 4, input, redact: 'pin' }, look: { class: 1, input } } }),
);

/** `how` is `done`, or a refusal's code. With `paths`, the model may revise. */
function entry(round: number, how: string, args: object, paths?: string[], name = 'act') {
	const issues = (paths ?? []).map((path) => ({ path, rule: '', message: '' }));
	const refusal = refuse(how as RefusalCode, 'No', { mayRevise: paths !== undefined, issues });
	const answer =
		how === 'done'
			? { status: 'finished', call: {} }
			: { status: 'refused', refusal, ran: ['tool', 'result'].includes(refusal.category) };
	return entryFor(answer as never, {
		name,
		title: name,
		tool: tools.get(name),
		args: args as never,
		round,
	});
}
const line = (...entries) => receiptLine(standingEntries(entries), {});
const HALF = 'Only 1 of 2 went through: act.';

test.each<[string, [string, object, string[]?], object, string]>([
	['a corrected id', ['invalid_arguments', { id: 'x' }, ['id']], { id: 'A1' }, ''],
	[
		'a mail written again',
		['invalid_arguments', { to: 'a@b.c', subject: 'Hi you', body: '' }, ['body']],
		{ to: 'a@b.c', subject: 'Hello', body: 'Text' },
		'',
	],
	[
		'a mail to someone else',
		['invalid_arguments', { to: 'a@b.c', body: '' }, ['body']],
		{ to: 'd@b.c', body: 'Text' },
		HALF,
	],
	['the same call again', ['tool_unavailable', { id: 'A1' }], { id: 'A1' }, ''],
	['an unknown call that then works', ['outcome_unknown', { id: 'A1' }], { id: 'A1' }, ''],
	[
		'another slot',
		['tool_refused', { who: 'Ann', at: '2027-01-04T10:00' }, []],
		{ who: 'Ann', at: '2027-01-04T11:00' },
		'',
	],
	['a lower amount', ['rule_denied', { id: 'A1', amount: 500 }, []], { id: 'A1', amount: 100 }, ''],
	[
		'a lower amount after a final no',
		['rule_denied', { id: 'A1', amount: 500 }],
		{ id: 'A1', amount: 100 },
		HALF,
	],
	[
		'the next record',
		['tool_refused', { id: 'A1', state: 'shut' }, []],
		{ id: 'A2', state: 'shut' },
		HALF,
	],
	[
		'the next numbered record',
		['tool_refused', { id: 1, state: 'shut' }, []],
		{ id: 2, state: 'shut' },
		HALF,
	],
	['another task', ['tool_refused', { note: 'buy milk' }, []], { note: 'call Bo' }, HALF],
])('a refused call, and then %s', (_, [code, args, paths], later, expected) => {
	expect(line(entry(1, code, args, paths), entry(2, 'done', later))).toBe(expected);
});

test('a call corrects one call, and none that was proposed with it', () => {
	const bad = (id) => entry(1, 'invalid_arguments', { id }, ['id']);
	expect(line(bad('x'), entry(1, 'done', { id: 'A1' }))).toBe(HALF);
	expect(line(bad('x'), bad('y'), entry(2, 'done', { id: 'A1' }))).toBe(HALF);
});

test('a twin that was not run is told as that, unless the model sends it again', () => {
	const twins = [entry(1, 'done', { item: 'tea' }), entry(1, 'repeated_call', { item: 'tea' })];
	expect(line(...twins)).toBe('Done, but not repeated: act.');
	expect(line(...twins, entry(2, 'done', { item: 'tea' }))).toBe('');
});

test('a refusal never hides that a call may have gone through', () => {
	const [unknown, refused] = [entry(1, 'outcome_unknown', {}), entry(2, 'limit_exceeded', {})];
	expect(line(unknown, refused)).toContain('Not confirmed: act');
	expect(line(entry(1, 'invalid_output', {}))).toMatch(/^Not confirmed/);
	expect(line(entry(1, 'approval_pending', {}))).toMatch(/^Not done yet/);
});

test('a failed read gets no line, and private arguments stay out', () => {
	expect(line(entry(1, 'tool_refused', {}, [], 'look'))).toBe('');
	expect(entry(1, 'done', { pin: '1234', id: 1 }).args).toEqual({ pin: '[redacted]', id: 1 });
});

test('own words are filled in however the braces are typed, and a blank one is not used', () => {
	expect(say({ notDone: 'Nicht erledigt: { Tools }' }, 'notDone', { tools: '$& {tools}' })).toBe(
		'Nicht erledigt: $& {tools}',
	);
	expect(say({ notDone: ' ' }, 'notDone', { tools: 'Pay' })).toBe('Not done: Pay.');
});
