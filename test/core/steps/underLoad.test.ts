import * as fc from 'fast-check';
import { normalizeText } from '../../../core/base/normalizeText';
import { advance } from '../../../core/chain';
import type { RunningHost } from '../../../core/host';
import type { Call } from '../../../core/model/call';
import { goingOn, itemFields } from '../../../core/state/itemFields';
import { openSeal, sealAll } from '../../../core/state/seal';
import { checkCalls } from '../../../core/steps/checkCalls';
import { claimCalls } from '../../../core/steps/claimCalls';
import { said, tally, useRig } from './rig';

const openRig = useRig({ postgres: false });
const REGISTRY = `
tools:
  pay:
    class: 4
    input: { type: object, properties: { n: { type: integer } } }
    rules: [{ id: open, require: 'facts.order.open' }]
    once: { key: [args.n] }
`;
const facts = { order: { open: true } };
const proposed = (count: number) =>
	Array.from({ length: count }, (_, n) => ({ tool: 'pay', args: { n } }));

async function allowed(rig, count: number, given: object = facts) {
	const execution = rig.execution();
	const answers = await execution.check(await execution.validate(proposed(count)), {
		facts: given,
	});
	return { guard: execution.guard, answers };
}

test.each(['a call runs', 'a call is claimed'])(
	'an execution that ends while %s starts no more, and leaves the others free',
	async (when) => {
		const rig = await openRig('embedded', REGISTRY);
		const ran: unknown[] = [];
		let cancelled = false;
		const host: RunningHost = {
			run({ call }) {
				cancelled = ran.push(call.arguments.n) === 2 && when === 'a call runs';
				return { classify: () => ({ kind: 'success', body: {} }) };
			},
			services() {
				cancelled = ran.length === 2;
				return [];
			},
		};
		const first = await allowed(rig, 5);
		const guard = { ...first.guard, isCancelled: () => cancelled };
		await expect(advance(guard, host, first.answers, { from: 'execute' })).rejects.toThrow(
			'stopped',
		);
		expect(ran).toEqual([0, 1]);

		const again = await allowed(rig, 5);
		const answers = await advance(again.guard, host, again.answers, { from: 'execute' });
		expect([tally(answers as never), ran]).toEqual([{ duplicate: 2, ran: 3 }, [0, 1, 2, 3, 4]]);
	},
);

test('a fact that is looked up again and not found is missing', async () => {
	const rig = await openRig('embedded', REGISTRY);
	const { guard, answers } = await allowed(rig, 3);
	const [a, b, c] = goingOn(answers);
	const gone = { facts: {}, sought: ['order'] };
	const other = { facts: {}, sought: ['vendor'] };
	const decided = [
		...(await checkCalls(guard, [{ call: a, ...gone }])),
		...(await claimCalls(
			guard,
			[
				{ call: b, ...gone },
				{ call: c, ...other },
			],
			0,
		)),
	];
	expect(decided.map(({ status }) => status)).toEqual(['refused', 'refused', 'passed']);
	expect(said(decided[1])).toBe(said(decided[0]));
});

test('many calls carry tickets, their large fact is kept once, and no ticket opens another call', async () => {
	const rig = await openRig('embedded', REGISTRY);
	const terms = Array.from({ length: 1000 }, () => crypto.randomUUID()).join();
	const made = await allowed(rig, 150, { ...facts, terms });
	const savedSeals = {};
	const gate = () => ({ ...made.guard, savedSeals });
	const seals = await sealAll(gate(), goingOn(made.answers));
	const items = made.answers.map(
		(answer) => itemFields(gate(), answer, seals).toolCall as Call & { seal: string },
	);
	const next = gate();
	const opened = items.map((item) => (openSeal(next, item) as { call: Call }).call);
	expect(opened).toEqual(goingOn(made.answers));
	await sealAll(next, opened);
	expect(JSON.stringify([savedSeals, items]).length).toBeLessThan(terms.length + 150 * 800);
	expect(JSON.stringify(savedSeals)).not.toContain(terms.slice(0, 36));

	const [one, two] = items;
	expect(openSeal(gate(), { ...one, seal: two.seal })).toHaveProperty('edited');
	expect(openSeal(gate(), { ...one, seal: one.seal.slice(0, -1) })).toBeUndefined();
	expect(openSeal(gate(), { ...one, seal: 'embedded:#__proto__' })).toBeUndefined();
	expect(openSeal({ ...gate(), executionId: 'another' }, one)).toBeUndefined();
	expect(openSeal(made.guard, one)).toBeUndefined();
});

test('text is normalized as Unicode has it, unless it stacks more than 30 marks', () => {
	const unit = fc.constantFrom(...'aeﬁ한\u1112\u1161\u0301\u0316\uFF9Eｶ');
	const property = fc.property(fc.string({ unit, maxLength: 30 }), (text) =>
		(['NFC', 'NFKC'] as const).every((form) => normalizeText(text, form) === text.normalize(form)),
	);
	fc.assert(property, { seed: 1 });
	const part = '\u0301\u0316'.repeat(15);
	expect(normalizeText(part.repeat(3), 'NFC')).toBe(part.normalize().repeat(3));
});
