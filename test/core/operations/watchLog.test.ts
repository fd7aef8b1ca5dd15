import { LOG_EVENTS, startingPosition, watchLog } from '../../../core/operations/watchLog';
import { dropAuditTriggers, runSql } from '../../stores/backends';
import { useRig } from '../steps/rig';
import { KEYED, ORDER_TOTAL, refund, refunds, success, TIMEOUT, times } from '../steps/shop';

const openRig = useRig({ postgres: false });
const REGISTRY = refunds({
	once: KEYED,
	limits: [ORDER_TOTAL],
	rules: [{ askWhen: 'args.amount == 7' }],
	output: { type: 'object', required: ['n'], properties: { n: { type: 'number' } } },
});

async function watching(events = LOG_EVENTS.filter((event) => event !== 'row') as string[]) {
	const rig = await openRig('embedded', REGISTRY);
	const watch = { events, burst: { refusals: 10, withinMs: 300_000 }, expiringWithinMs: 1_800_000 };
	let position = await startingPosition(rig.store);
	const poll = async () => {
		await rig.restart();
		const found = await watchLog(
			rig.store,
			watch as never,
			JSON.parse(JSON.stringify(position)),
			rig.now,
		);
		({ position } = found);
		return found.events.map(({ event }) => event);
	};
	return { rig, poll };
}

test('each event fires once, and honest work fires none', async () => {
	const { rig, poll } = await watching();
	const refusals = (count) => rig.execution().validate(times(count, () => ({ tool: 'nothing' })));
	await rig.deliver(refund());
	await refusals(9);
	rig.advance('6m');
	await refusals(1);
	const { id } = await rig.wait(refund(7, 'asks'));
	expect(await poll()).toEqual([]);

	await refusals(9);
	await rig.deliver(refund(1, 'wrong', { outcome: success({ n: 'one' }) }));
	await rig.deliver(refund(600, 'much'));
	await rig.deliver(refund(2, 'lost', { outcome: TIMEOUT }));
	rig.now = (await rig.approval(id)).expiresAt - 60_000;
	expect(await poll()).toEqual(['burst', 'unconfirmed', 'limit', 'unknown', 'expiring']);
	expect(await poll()).toEqual([]);

	await dropAuditTriggers(rig.place);
	await runSql(rig.place, `UPDATE audit SET entry = replace(entry, 'acme', 'acne') WHERE seq = 2`);
	expect([await poll(), await poll()]).toEqual([['brokenChain'], []]);
});

test('every row is given once, however many there are', async () => {
	const { rig, poll } = await watching(['row']);
	await rig.execution().validate(times(5100, () => refund()));
	expect([(await poll()).length, (await poll()).length, await poll()]).toEqual([5000, 100, []]);
});
