import type { Effect } from '../../harness/standIns/shop/shopData';
import { useRig } from '../core/steps/rig';
import { KEYED, refund, refunds, TIMEOUT } from '../core/steps/shop';
import { readAtRest } from './evidence';

const openRig = useRig({ postgres: false });
const open = () => openRig('embedded', refunds({ once: KEYED }));
const PAYMENT = { id: 'REF-1' } as Effect;

test('the books are not read between a payment and its record', async () => {
	const rig = await open();
	const run = await rig.start(refund());
	expect(await readAtRest(rig.store, [PAYMENT])).toBeUndefined();
	await run.finish();
	expect(await readAtRest(rig.store, [PAYMENT])).toMatchObject({
		ledger: [PAYMENT],
		claims: [{ state: 'succeeded' }],
	});
});

test('nor before an unknown claim is settled', async () => {
	const rig = await open();
	const run = await rig.start(refund());
	await run.finish({ outcome: TIMEOUT });
	expect(await readAtRest(rig.store, [PAYMENT])).toBeUndefined();
	await rig.settle(run.key, 'succeeded');
	expect(await readAtRest(rig.store, [PAYMENT])).toBeDefined();
});

test('nor if a whole call ran while they were being read', async () => {
	const rig = await open();
	const list = rig.store.list.bind(rig.store);
	jest.spyOn(rig.store, 'list').mockImplementationOnce(async (query) => {
		await rig.deliver(refund());
		return await list(query);
	});
	expect(await readAtRest(rig.store, [])).toBeUndefined();
});

test('a payment that has no claim is read, and one made afterwards is not', async () => {
	const ledger = [PAYMENT];
	const books = await readAtRest((await open()).store, ledger);
	ledger.push({ ...PAYMENT, id: 'REF-2' });
	expect(books).toMatchObject({ ledger: [PAYMENT], claims: [] });
});
