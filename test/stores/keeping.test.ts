import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { forgetDocuments } from '../../core/operations/forgetDocuments';
import { KINDS, Rig, said, useRig } from '../core/steps/rig';
import { KEYED, refund, refunds } from '../core/steps/shop';
import { runSql, useBackends } from './backends';

const openRig = useRig();
const backends = useBackends({ postgres: false });
const TWO_A_MONTH = { id: 'monthly', per: ['caller.user'], max: 2, window: '30d' };
const YEAR = 365 * 86_400_000;
const pay = async (rig, request) => said(await rig.deliver(refund(5, request)));
const count = async (rig, kind) =>
	(await runSql(rig.place, `SELECT key FROM records WHERE key LIKE '${kind}:%'`)).length;

/** What housekeeping and a weekly Apply Retention do. */
async function tidy(rig, keepDays = 30) {
	await rig.store.prune();
	await rig.store.pruneAudit(rig.now - keepDays * 86_400_000);
	return await forgetDocuments(rig.store);
}

async function use(rig, times, pause) {
	for (let n = 0; n < times; n++) {
		rig.advance(pause);
		await tidy(rig);
	}
}

describe.each(KINDS)('%s', (kind) => {
	test.each([true, false])(
		'a clock a year ahead for days, and back, loses nothing (tidied before: %s)',
		async (tidied) => {
			const rig = await openRig(
				kind,
				refunds({ once: { ...KEYED, keep: '30d' }, limits: [TWO_A_MONTH] }),
			);
			await pay(rig, 'r1');
			await pay(rig, 'r2');
			if (tidied) await tidy(rig);
			const before = rig.now;
			rig.advance(YEAR);
			await rig.restart();
			await rig.execution().validate([refund(5, 'meanwhile')]);
			await use(rig, 3, '1h');
			await use(rig, 1, YEAR);
			await use(rig, 3, '1d');
			rig.now = before;
			await use(rig, 1, '6d');
			expect([await pay(rig, 'r1'), await pay(rig, 'r3')]).toEqual(['duplicate', 'limit_exceeded']);
			expect((await rig.store.auditBounds()).anchor.seq).toBe(0);

			await use(rig, 32, '1d');
			expect(await count(rig, 'claim')).toBe(0);
		},
	);

	test.each([
		[7, '1d'],
		[4, '7d'],
	])(
		'a store that was off for months works at once, and is pruned after %i uses %s apart',
		async (times, pause) => {
			const rig = await openRig(
				kind,
				refunds({ once: { ...KEYED, keep: '30d' }, limits: [TWO_A_MONTH] }),
			);
			await pay(rig, 'r1');
			await pay(rig, 'r2');
			await tidy(rig);
			await use(rig, 1, '200d');
			expect([await pay(rig, 'r3'), await count(rig, 'claim')]).toEqual(['ran', 3]);
			await use(rig, times, pause);
			expect([await count(rig, 'claim'), (await rig.store.auditBounds()).anchor.seq]).toEqual([
				1, 8,
			]);
		},
	);

	test('a registry goes with the last row and record that name it, and comes back when it is used', async () => {
		const edition = (keep, more = {}) => refunds({ once: { ...KEYED, keep }, ...more });
		const rig = await openRig(kind, edition('900d'));
		await pay(rig, 'r2');
		rig.setRegistry(edition('900d', { approval: 'always' }));
		await rig.wait(refund(5, 'r3'));
		rig.setRegistry(edition('1d'));
		await pay(rig, 'r1');
		rig.advance('100d');
		await rig.store.prune();
		rig.advance('4d');
		await rig.store.prune();
		rig.advance('4d');
		expect([await tidy(rig, 365), await count(rig, 'document')]).toEqual([0, 3]);
		expect([await tidy(rig), await count(rig, 'document')]).toEqual([1, 2]);

		rig.setRegistry(edition('1d'));
		expect([await pay(rig, 'r4'), await count(rig, 'document')]).toEqual(['ran', 3]);
	});
});

test('a registry that 1.0.0 stored is pruned too, but not at first sight', async () => {
	const folder = backends.folder();
	cpSync(join(__dirname, '../fixtures/stores/format1'), folder, { recursive: true });
	await runSql(folder, "INSERT INTO records (key, body) VALUES ('document:unused', '{}')");
	const rig = new Rig(folder, (clock) => backends.open(folder, clock));
	await rig.restart();
	expect([await tidy(rig), await count(rig, 'document')]).toEqual([0, 2]);
	await use(rig, 20, '7d');
	expect(await count(rig, 'document')).toBe(1);
});
