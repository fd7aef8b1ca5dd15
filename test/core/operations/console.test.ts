import { currentAnswers } from '../../../core/approvals/collectDecisions';
import { catchUp } from '../../../core/operations/catchUp';
import { pageOfCalls } from '../../../core/operations/listCalls';
import { measureStore } from '../../../core/operations/storeSize';
import {
	eventsToOfferAgain,
	holdEvents,
	settleEvents,
} from '../../../core/operations/unsentEvents';
import { serveConsole } from '../../../pages/console/serveConsole';
import { dropAuditTriggers, runSql } from '../../stores/backends';
import { keyOf, KINDS, said, useRig, type Rig } from '../steps/rig';
import { KEYED, refund, refunds, success, TIMEOUT, times } from '../steps/shop';

const openRig = useRig();
const REGISTRY = refunds({
	once: KEYED,
	rules: [{ askWhen: 'args.amount > 500' }],
	approval: { expires: '4h', editable: ['amount'] },
	output: { type: 'object', properties: { n: { type: 'number' } } },
});
const OPERATOR = { name: 'operator', mayAct: true, token: 'token' };

async function visit(rig: Rig, query = {}, posted?: object, timeZone = 'Europe/Berlin') {
	const request = { operator: OPERATOR, query, posted: posted as never, editorUrl: '/' };
	const page = await serveConsole({ ...rig.guard(), timeZone }, request, rig.now);
	if ('location' in page)
		return await visit(rig, Object.fromEntries(new URLSearchParams(page.location)));
	if ('html' in page) return page.html;
	let csv = '';
	for await (const piece of page.csv) csv += piece;
	return csv;
}

const textOf = (html: string) =>
	html
		.replace(/<(style|script)>.*?<\/\1>/gs, '')
		.replace(/<\/?(?:bdi|span|a|time|code|strong)\b[^>]*>/g, '')
		.replace(/<[^>]+>/g, ' ')
		.replace(/\s+/g, ' ');
const read = async (...given: Parameters<typeof visit>) => textOf(await visit(...given));

async function outcomes(rig: Rig, guard = rig.guard()) {
	await catchUp(guard, Infinity, rig.now);
	return (await pageOfCalls(rig.store, {}, 99)).calls.reverse().map(({ outcome }) => outcome);
}

describe.each(KINDS)('%s', (kind) => {
	test('just after midnight in Berlin, today has its call, in the list, the chart and the file', async () => {
		const rig = await openRig(kind, REGISTRY);
		rig.now = Date.parse('2030-03-01T22:50Z');
		await rig.deliver(refund(11, 'r1'));
		rig.advance('15m');
		await rig.deliver(refund(22, 'r2'));
		const ofDay = (day) => read(rig, { page: 'calls', from: day, to: day });
		expect((await ofDay('2030-03-02')).match(/\d+ Mar 2030, \S+|Amount: \d+/g)).toEqual([
			'2 Mar 2030, 00:05',
			'Amount: 22',
		]);
		expect((await ofDay('2030-03-01')).match(/Amount: \d+/g)).toEqual(['Amount: 11']);
		expect(await ofDay('2030-02-30')).toContain('Write a day as in');
		const bars = async (span, zone?) =>
			(await visit(rig, { span }, undefined, zone)).match(/(?<=<title>)[^<]*done/g);
		expect(await bars('month')).toEqual(['1 Mar: 1 done', '2 Mar: 1 done']);
		expect(await bars('day')).toEqual(['23:00: 1 done', '00:00: 1 done']);
		expect(await bars('day', 'Asia/Kathmandu')).toEqual(['04:00: 2 done']);
		expect(await visit(rig, { page: 'export' })).toContain('"2030-03-02 00:05:00","Europe/Berlin"');
	});

	test('"Needs a person" lists each thing that does, until it is dealt with', async () => {
		const rig = await openRig(kind, REGISTRY);
		const needs = async () => /Search (.*) Calls in the last/.exec(await read(rig))![1];
		expect(await needs()).toBe('Nothing needs a person now.');

		await rig.deliver(refund(5, 'wrong', { outcome: success({ n: 'six' }) }));
		expect(await needs()).toContain('Refund ran, and failed a check. Order ID: A1 · Amount: 5');
		const [{ id }] = (await pageOfCalls(rig.store, {}, 1)).calls;
		const checked = await read(
			rig,
			{ page: 'call', id },
			{ action: 'checked', id, reason: 'Took 1 back' },
		);
		expect(checked).toMatch(/Checked by a Person.*Checked by operator Took 1 back/);
		expect(said(await rig.deliver(refund(5, 'wrong')))).toBe('invalid_output');

		const asked = await rig.wait(refund(900, 'large'), ['away@example.com']);
		expect(await needs()).toBe(
			'Needs a person 1 request waits for away@example.com. It expires on 1 Mar 2030, 17:00.',
		);
		await rig.vote(asked.id, 'away@example.com', { edits: { amount: '550' } });
		await visit(rig, {}, { action: 'stop', target: 'tool:refund', reason: 'Odd' });
		expect(await needs()).toBe('Needs a person 1 approved call is held by a stop.');
		const { execution, requested } = asked;
		const tried = await execution.run(await currentAnswers(execution.guard, requested.parked));
		expect(tried.map(said)).toEqual(['stopped']);
		expect(await read(rig, { page: 'calls', search: '550' })).toContain('Approved, Held by a Stop');
		await visit(rig, {}, { action: 'start', target: 'tool:refund' });
		rig.advance('5m');
		expect(await needs()).toBe('Needs a person 1 approved call has not gone through.');
		await rig.deliver(refund(900, 'large'));
		expect([rig.effects.at(-1)!.args.amount, await needs()]).toEqual([
			550,
			'Nothing needs a person now.',
		]);
		const [ran] = (await pageOfCalls(rig.store, { outcome: 'done' }, 1)).calls;
		expect(await read(rig, { page: 'call', id: ran.id })).toMatch(
			/What was proposed Order ID \S+ Amount 900 What an approver changed Amount from 900 to 550/,
		);

		await dropAuditTriggers(rig.place);
		await runSql(rig.place, 'UPDATE audit SET time = time + 1 WHERE seq = 2');
		expect(await needs()).toContain('The log is damaged. Row 2 was changed');
		expect(await read(rig, { page: 'upkeep' }, { action: 'verify' })).not.toContain('sound');
		await runSql(rig.place, 'UPDATE audit SET time = time - 1 WHERE seq = 2');
		expect(await read(rig, { page: 'upkeep' }, { action: 'verify' })).toContain('The log is sound');
		expect(await needs()).toBe('Nothing needs a person now.');
	});

	test('no call stays under way, and one that goes on after all says so', async () => {
		const rig = await openRig(
			kind,
			refunds({ once: KEYED }, { tools: { look_up: { class: 1, input: { type: 'object' } } } }),
		);
		const [failed, slow] = [rig.execution(), rig.execution()];
		await failed.validate([refund(1, 'r1')]);
		const valid = await slow.validate([refund(2, 'r2')]);
		await rig.start({ tool: 'look_up' });
		const hasEnded = async (id) => id === failed.guard.executionId;
		expect(await outcomes(rig, { ...rig.guard(), hasEnded })).toEqual(['dropped', 'open', 'open']);
		rig.advance('61m');
		expect(await outcomes(rig)).toEqual(['dropped', 'dropped', 'unanswered']);
		await slow.run(await slow.check(valid));
		expect(await outcomes(rig)).toEqual(['dropped', 'done', 'unanswered']);
		expect(await read(rig)).toContain('1 done 0 refused 2 failed or unknown 0 waiting');
	});

	test('events of a failed execution are offered again, less and less often, and apart from a bad one', async () => {
		const rig = await openRig(kind, REGISTRY);
		await rig.deliver(refund(5, 'r1', { caller: { user: 'ann@example.com' } }));
		await rig.store.auditBounds();
		const events = ['bad', 'good'].map((summary) => ({
			summary,
			seq: 1,
			tool: 'refund',
			user: 'ann@example.com',
		}));
		const offer = (hasEnded = true) =>
			eventsToOfferAgain({ ...rig.guard(), hasEnded: async () => hasEnded }, 'trigger', rig.now);
		const id = await holdEvents(rig.guard(), 'trigger', events);
		expect(JSON.stringify(await rig.store.read('unsentEvents', id))).not.toContain('ann@');
		expect(await offer()).toBeUndefined();
		rig.advance('6m');
		expect([await offer(false), await offer()]).toEqual([undefined, { id, events }]);

		await settleEvents(rig.store, id, false);
		expect(await read(rig)).toContain('could not send 2 events');
		const tries: string[] = [];
		for (let minute = 0; minute < 12; minute++, rig.advance('1m')) {
			for (let due; (due = await offer());) {
				const summaries = due.events.map(({ summary }) => summary);
				tries.push(`${minute} ${summaries}`);
				await holdEvents(rig.guard(), 'trigger', due.events, due.id);
				await settleEvents(rig.store, due.id, !summaries.includes('bad'));
			}
		}
		expect(tries.sort()).toEqual(['0 bad,good', '1 bad', '1 good', '11 bad', '4 bad']);
	});

	test("the store's growth is known after a day", async () => {
		const rig = await openRig(kind, REGISTRY);
		const { bytes } = await measureStore(rig.store, rig.now);
		expect(await read(rig, { page: 'upkeep' })).toContain('Known after a day');
		await rig.execution().validate(times(200, (i) => refund(i)));
		rig.advance('2d');
		const later = await measureStore(rig.store, rig.now);
		expect(later.growth!.bytesADay).toBe((later.bytes - bytes) / 2);
		expect(await read(rig, { page: 'upkeep' })).toMatch(
			/Size [\d.]+ [kM]B Growth [\d.]+ kB a day since 1 Mar 2030/,
		);
	});
});

test('"It had no effect" says from when, and a form that comes too early keeps its note', async () => {
	const rig = await openRig('embedded', REGISTRY);
	const key = keyOf(await rig.deliver(refund(5, 'r1', { outcome: TIMEOUT })));
	const form = { action: 'resolve', key, outcome: 'released', reason: 'Not in the shop' };
	const early = await visit(rig, { page: 'unknown' }, form);
	expect(textOf(early)).toMatch(
		/no effect from 1 Mar 2030, 13:15 Berlin time.*You can say that it had no effect from 1 Mar 2030, 13:15\./,
	);
	expect([early.includes('value="Not in the shop"'), early.includes('value="released"')]).toEqual([
		true,
		false,
	]);
	rig.advance('15m');
	expect(await visit(rig, { page: 'unknown' })).toContain('value="released"');
	expect(await read(rig, { page: 'unknown' }, form)).toContain("Every call's outcome is known");
});

test('a form that names nothing, or is too long, changes nothing and says why', async () => {
	const rig = await openRig('embedded', REGISTRY);
	await rig.deliver(refund());
	for (const [form, words] of [
		[{ action: 'stop', target: 'tool:refunds', reason: 'x' }, 'no call has the tool'],
		[{ action: 'stop', reason: 'x' }, 'Pick what should stop'],
		[{ action: 'stop', target: 'everything:', reason: 'x'.repeat(1e7) }, 'at most 2000'],
		[{ action: 'erase', user: 'nobody', reason: 'x' }, 'knows no user'],
		[{ action: 'erase', user: 'ann' }, 'Give a reason'],
		[{ action: 'checked', id: '1', reason: 'x' }, 'needs no checking'],
		[{ action: 'constructor' }, 'not understood'],
	] as const)
		expect(await read(rig, { page: 'stops' }, form)).toContain(words);
	expect((await rig.audit()).map(({ event }) => event)).toEqual([
		'validate',
		'policy',
		'execute',
		'verify',
	]);
});

test('the file has a column of numbers for each amount, and its text stays text', async () => {
	const rig = await openRig(
		'embedded',
		refunds({ input: { type: 'object', additionalProperties: true } }),
	);
	for (const args of [
		{ amount: 12.5, orderId: '00123', to: { name: '=cmd|calc' } },
		{ amount: -3, orderId: '12345678901234567', '=x,y': 'a' },
	])
		await rig.deliver({ args });
	const [header, ...lines] = (await visit(rig, { page: 'export' })).trimEnd().split('\r\n');
	expect(header).toMatch(/,id,args\.amount,args\.orderId,"args\.=x,y",args\.to\.name,result\.n$/);
	expect(lines.map((line) => line.replace(/.*"'\d{16}",(?=-?\d)/, ''))).toEqual([
		`-3,"'12345678901234567","a","",2`,
		`12.5,"'00123","","'=cmd|calc",1`,
	]);
});
