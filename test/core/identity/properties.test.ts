import * as fc from 'fast-check';
import { said } from '../steps/rig';
import { REFUSED, TIMEOUT } from '../steps/shop';
import { delivery, openDesk } from './desk';

const of = fc.constantFrom;
const OUTCOMES = { ok: undefined, timeout: TIMEOUT, refused: REFUSED };
/** Names that an English word list would take for a record, an amount or prose, and others. */
const NAMES = ['orderId', 'amount', 'note', 'email', 'degrees', 'cents', 'x', '金額', 'request_id'];

const wishes = fc.array(
	fc.record({
		tool: of('keyed', 'once', 'once', 'bare', 'bare'),
		values: fc.tuple(of('A-1', 'A-2'), of<unknown>(5, 5, -5, 'paid', 'not paid')),
		outcome: of<keyof typeof OUTCOMES>('ok', 'ok', 'ok', 'ok', 'ok', 'timeout', 'refused'),
	}),
	{ minLength: 1, maxLength: 3 },
);
const deliveries = fc.array(
	fc.record({
		message: fc.record({
			request: of('', '', 'r1', 'r1', 'r2', 'r3'),
			session: of('', 'chat'),
			user: of('ann', 'ann', 'ann', 'bob'),
			input: of('a', 'a', 'b'),
		}),
		by: of('batch' as const, 'answer' as const),
		rounds: fc.array(wishes, { minLength: 1, maxLength: 2 }),
		minutesAfter: of(0, 0, 0, 11),
	}),
	{ minLength: 2, maxLength: 7 },
);
type Deliveries = typeof deliveries extends fc.Arbitrary<infer All> ? All : never;

/** Plays the deliveries with the two arguments under these names, and gives what became of each call. */
async function play(all: Deliveries, [first, second]: string[]) {
	const input = { type: 'object', properties: { [first]: {}, [second]: {} }, required: [first] };
	const rig = await openDesk({
		keyed: { input, once: { key: `args["${first}"]` } },
		once: { input },
		bare: { input, once: 'auto' },
	});
	const calls = [];
	for (const [number, { message, by, rounds, minutesAfter }] of all.entries()) {
		rig.advance(minutesAfter * 60_000);
		const execution = delivery(rig, message);
		for (const round of rounds) {
			const before = rig.effects.length;
			const answers = await execution[by](
				...round.map(({ tool, values, outcome }) => ({
					tool,
					args: { [first]: values[0], [second]: values[1] },
					outcome: OUTCOMES[outcome],
				})),
			);
			let effect = before;
			for (const [i, answer] of answers.entries()) {
				const sent = answer.status === 'finished' ? !answer.duplicate : answer['ran'];
				const took = sent && round[i].outcome !== 'refused' ? ++effect : undefined;
				const result = answer['result'];
				calls.push({
					...round[i],
					...message,
					number,
					at: rig.now,
					word: said(answer),
					took,
					result,
				});
			}
			expect(effect).toBe(rig.effects.length);
		}
	}
	await rig.store.close();
	return calls;
}
type Played = Awaited<ReturnType<typeof play>>[number];

/** The table in docs/running-once.md. */
function isTwin(first: Played, later: Played) {
	if (first.tool !== later.tool || first.word !== 'ran') return false;
	const isEqual = JSON.stringify(first.values) === JSON.stringify(later.values);
	const isRedelivery = first.number !== later.number && first.user === later.user;
	const sameRequest = isRedelivery && first.request !== '' && first.request === later.request;
	if (first.tool === 'keyed')
		return first.values[0] === later.values[0] && (isEqual || sameRequest);
	if (later.request) return sameRequest;
	const isSoon = later.at - first.at < 600_000 && !first.request && first.input === later.input;
	return first.tool === 'once' && isRedelivery && isEqual && isSoon;
}

const SEEDED = { seed: 20270101, numRuns: 150 };

test('renaming arguments never changes whether a call runs', async () => {
	const names = fc.shuffledSubarray(NAMES, { minLength: 2, maxLength: 2 });
	await fc.assert(
		fc.asyncProperty(deliveries, names, names, async (all, one, other) => {
			expect(await play(all, one)).toEqual(await play(all, other));
		}),
		SEEDED,
	);
});

test('no call is answered as done unless it or its twin ran, and no honest one is dropped', async () => {
	const seen = new Set<string>();
	await fc.assert(
		fc.asyncProperty(deliveries, async (all) => {
			const calls = await play(all, NAMES);
			for (const [i, call] of calls.entries()) {
				const before = calls.slice(0, i).filter(({ tool }) => tool === call.tool);
				seen.add(call.word);
				if (call.word === 'ran') expect(call.result).toBe(call.took);
				if (call.word === 'duplicate') {
					const twins = before.filter((first) => isTwin(first, call));
					const results = twins.map((twin) => (twin.user === call.user ? twin.took : null));
					expect(results).toContain(call.result);
				}
				const isFirstOfItsKind = before.every(
					({ values, outcome, number, request }) =>
						values[0] !== call.values[0] &&
						outcome !== 'timeout' &&
						(number === call.number || !request || request !== call.request),
				);
				if (isFirstOfItsKind && call.outcome === 'ok') expect(call.word).toBe('ran');
			}
			// However often a request comes, it has no more effects than one delivery asks for.
			for (const { tool, request, user } of calls.filter((one) => one.request)) {
				const own = calls.filter(
					(c) => c.tool === tool && c.request === request && c.user === user,
				);
				const most = Math.max(...own.map((a) => own.filter((b) => a.number === b.number).length));
				if (tool !== 'keyed')
					expect(own.filter(({ took }) => took).length).toBeLessThanOrEqual(most);
			}
		}),
		SEEDED,
	);
	expect([...seen].sort().join(' ')).toBe(
		'approval_required duplicate key_conflict outcome_unknown ran repeated_call tool_refused',
	);
});
