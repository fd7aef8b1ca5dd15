import { KINDS, refusalOf, said, useRig } from './rig';

const openRig = useRig();
const REGISTRY = `
tools:
  refund:
    input: { type: object, properties: { amount: { type: number } } }
    rules: [{ id: large, askWhen: args.amount > 500 }]
`;

describe.each(KINDS)('%s', (kind) => {
	test('a call runs once, with or without a person', async () => {
		const rig = await openRig(kind, REGISTRY);
		expect(said(await rig.deliver({ args: { amount: 5 } }))).toBe('ran');
		expect(said(await rig.deliver({ args: { amount: 5 } }))).toBe('duplicate');

		const waiting = await rig.wait({ args: { amount: 600 } });
		await rig.vote(waiting.id);
		expect(said(await waiting.resume())).toBe('ran');

		const pending = await rig.deliver({ args: { amount: 700 } });
		await rig.vote(refusalOf(pending).approvalId!);
		expect(said(await rig.deliver({ args: { amount: 700 } }))).toBe('ran');
		expect(rig.effects.map(({ args }) => args.amount)).toEqual([5, 600, 700]);
	});
});
