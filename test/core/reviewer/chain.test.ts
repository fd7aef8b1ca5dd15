import { advance, type Answer, type RunningHost } from '../../../core';
import { indexCalls } from '../../../core/operations/indexCalls';
import { overview } from '../../../core/operations/overview';
import type { Reviewer } from '../../../core/reviewer';
import { said, useRig, type Delivery } from '../steps/rig';
import { KEYED, refund, refunds, success, TRANSIENT } from '../steps/shop';

const openRig = useRig({ postgres: false });

async function reviewed(verdict: string, settings: Partial<Reviewer> = {}) {
	const rig = await openRig('embedded', refunds({ once: KEYED }));
	const seen = { reviews: 0, runs: 0 };
	const reviewer: Reviewer = {
		...{ rules: '', watching: false, timeoutMs: 60_000, canBeOverruled: false },
		conversation: () => ({ messages: [] }),
		async ask() {
			seen.reviews++;
			const text = JSON.stringify({ verdict, reason: 'Too much.', arguments: { amount: 1 } });
			return { text, tokens: { read: 100, written: 10 } };
		},
		...settings,
	};
	const host: RunningHost = {
		reviewer,
		canAsk: () => reviewer.canBeOverruled,
		turns: async () => ({ lines: [], records: ['order'] }),
		run: () => (seen.runs++, { classify: () => success({ done: true }) }),
		rollBack: async () => {},
	};
	async function send(deliveries: Delivery[], until?: 'policy', by = host) {
		const execution = rig.execution();
		const validated = await execution.validate(deliveries);
		const answers = (await advance(execution.guard, by, validated, { until })) as Answer[];
		return { execution, answers, words: answers.map(said) };
	}
	return { rig, seen, host, send };
}

test('a call that passes runs as it was, and its duplicate is not reviewed', async () => {
	const { seen, send } = await reviewed('pass');
	const [first, again] = [await send([refund()]), await send([refund()])];
	expect([first.words, again.words, seen]).toEqual([
		['ran'],
		['duplicate'],
		{ reviews: 1, runs: 1 },
	]);
	expect(first.answers[0].call).toMatchObject({ arguments: { amount: 5 } });
});

test.each([
	[false, 'reviewer_needs_person'],
	[true, 'asking'],
])(
	'a tool has two tries in a request, however many calls each has',
	async (canBeOverruled, third) => {
		const { seen, send } = await reviewed('send_back', { canBeOverruled });
		const words: string[] = [];
		for (const calls of [
			[refund(1), refund(2), refund(3)],
			[refund(4)],
			[refund(5)],
			[refund(6, 'r2')],
		])
			words.push(...new Set((await send(calls)).words));
		expect(words).toEqual([
			'reviewer_sent_back',
			'reviewer_sent_back',
			third,
			'reviewer_sent_back',
		]);
		expect(seen.runs).toBe(0);
	},
);

test('a call that was left to a person does not run when the reviewer is asked again', async () => {
	const verdicts = ['send_back', 'send_back', 'send_back', 'pass', 'pass'];
	const ask = async () => ({ text: JSON.stringify({ verdict: verdicts.shift(), reason: 'No.' }) });
	const { seen, send } = await reviewed('', { ask });
	for (let i = 0; i < 3; i++) await send([refund(5)]);
	expect([(await send([refund(5)])).words, seen.runs]).toEqual([['reviewer_needs_person'], 0]);
	expect((await send([refund(2)])).words).toEqual(['ran']);
});

test('its question opens a request, and the call does not run without one', async () => {
	const { rig, send } = await reviewed('ask_person', { canBeOverruled: true });
	const { execution, answers } = await send([refund()], 'policy');
	expect((await execution.claim(answers)).map(said)).toEqual(['approval_required']);
	const requested = await execution.ask(answers, { approvers: ['boss'] });
	expect((await rig.approval(requested.ids[0])).asks[0].message).toContain('Too much.');
	await rig.vote(requested.ids[0]);
	expect((await execution.run(await execution.resume(requested))).map(said)).toEqual(['ran']);
});

test('a repeat does not run unread when its twin comes to nothing', async () => {
	const { rig, seen, send } = await reviewed('pass');
	const twin = await rig.start(refund());
	const { execution, answers } = await send([refund()], 'policy');
	await twin.finish({ outcome: TRANSIENT });
	expect((await execution.run(answers)).map(said)).toEqual(['reviewer_unavailable']);
	expect([seen.reviews, (await send([refund()])).words]).toEqual([0, ['ran']]);
});

test('a slow review holds neither the store nor the record', async () => {
	const [asked, answered] = [
		Promise.withResolvers<void>(),
		Promise.withResolvers<{ text: string }>(),
	];
	const { host, send } = await reviewed('', { ask: () => (asked.resolve(), answered.promise) });
	const slow = send([refund(5, 'slow')]);
	await asked.promise;
	const other = await send([refund(6, 'quick')], undefined, { ...host, reviewer: undefined });
	answered.resolve({ text: '{"verdict":"pass"}' });
	expect([other.words, (await slow).words]).toEqual([['ran'], ['ran']]);
});

test('watching stops nothing, and the overview has what it would have stopped', async () => {
	const { rig, send } = await reviewed('send_back', { watching: true });
	expect((await send([refund(1, 'a'), refund(2, 'b')])).words).toEqual(['ran', 'ran']);
	await indexCalls(rig.store);
	const { reviewer, wouldHave, periods } = await overview(rig.store, 'day', rig.now);
	expect(reviewer).toMatchObject({ reviews: 2, watched: 2, tokensRead: 200, tokensWritten: 20 });
	expect(reviewer!.latest.map(({ row }) => row.details.message)).toEqual([
		'Too much.',
		'Too much.',
	]);
	expect(wouldHave).toMatchObject([{ tool: 'refund', code: 'reviewer_sent_back', count: 2 }]);
	expect(periods.at(-1)!.outcomes.done).toBe(2);
});
