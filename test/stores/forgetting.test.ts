import { cpSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { verifyChain } from '../../core/audit/verifyChain';
import { carryOn } from '../../core/operations/storeCare';
import { moveStore } from '../../stores/moveStore';
import { openFolder } from '../../stores/sqlite/openFolder';
import { SecretFile } from '../../stores/sqlite/secretFile';
import { Rig, said } from '../core/steps/rig';
import { KEYED, refund, refunds } from '../core/steps/shop';
import { backUp, KINDS, runSql, useBackends } from './backends';

const backends = useBackends();
const ACCOUNT = { by: 'ana', reason: 'checked the bank' };
const pay = async (rig, request) => said(await rig.deliver(refund(5, request)));

/** A process on a machine of its own, unless it is given another's memory. */
async function start(
	place,
	witnessFile = typeof place === 'string' ? undefined : backends.folder(),
) {
	const rig = new Rig(place, (clock) => backends.open(place, clock, witnessFile));
	rig.setRegistry(refunds({ once: KEYED }));
	await rig.restart();
	return rig;
}

async function whileDown(rig, change) {
	await rig.store.close();
	await change();
	await rig.restart();
}

describe.each(KINDS)('%s', (kind) => {
	let place, rig;
	beforeEach(async () => {
		rig = await start((place = backends.place(kind)));
		await pay(rig, 'r1');
	});
	async function backup() {
		let restore;
		await whileDown(rig, async () => (restore = await backUp(place)));
		return restore;
	}
	const lose = () =>
		kind === 'embedded'
			? rmSync(place, { recursive: true })
			: runSql(place, `DROP SCHEMA "${place.schema}" CASCADE`);

	test('a lost store stops calls, also after a restart, until a person carries on', async () => {
		await whileDown(rig, lose);
		await expect(pay(rig, 'r1')).rejects.toThrow(/is empty.*To restore it.*afresh.*"Carry On"/);
		await whileDown(rig, () => {});
		await expect(pay(rig, 'r2')).rejects.toThrow('is empty');
		expect(rig.effects).toHaveLength(1);

		expect(await carryOn(rig.guard(), ACCOUNT)).toContain('is empty');
		expect(await carryOn(rig.guard(), ACCOUNT)).toBeUndefined();
		expect(await pay(rig, 'r2')).toBe('ran');
		await whileDown(rig, () => {});
		expect(await pay(rig, 'r2')).toBe('duplicate');
		expect(await rig.audit({ event: 'store' })).toMatchObject([
			{ outcome: 'carried_on', details: ACCOUNT },
		]);
	});

	test('an older copy stops every process, and the newest copy needs no more than a restore', async () => {
		const older = await backup();
		await pay(rig, 'r2');
		const newest = await backup();
		await whileDown(rig, older);
		await expect(pay(rig, 'r2')).rejects.toThrow('older copy');
		const stranger = await start(place, backends.folder());
		await expect(pay(stranger, 'r2')).rejects.toThrow('older copy');
		expect(await verifyChain(rig.store)).toMatchObject({ ok: true, rows: 4 });

		await stranger.store.close();
		await whileDown(rig, newest);
		expect([await pay(rig, 'r2'), rig.effects.length]).toEqual(['duplicate', 2]);
	});

	test('an older copy is noticed though another process has made it longer', async () => {
		const older = await backup();
		await pay(rig, 'r2');
		await whileDown(rig, async () => {
			await older();
			const stranger = await start(place, backends.folder());
			for (const request of ['r3', 'r4']) await pay(stranger, request);
			await stranger.store.close();
		});
		await expect(pay(rig, 'r2')).rejects.toThrow('older copy');

		// One person's word holds for all, and going back behind it is noticed in turn.
		const other = await start(place, backends.folder());
		await carryOn(other.guard(), ACCOUNT);
		expect(await pay(rig, 'r3')).toBe('duplicate');
		await other.store.close();
		await whileDown(rig, older);
		await expect(pay(rig, 'r3')).rejects.toThrow('older copy');
	});

	test('retention, a process that was away and a torn memory stop nothing', async () => {
		const memory = backends.folder();
		const away = await start(place, memory);
		await pay(away, 'r2');
		await pay(rig, 'r3');
		rig.advance('1h');
		expect(await rig.store.pruneAudit(rig.now)).toBe(12);
		expect(await pay(away, 'r3')).toBe('duplicate');
		await whileDown(away, () => writeFileSync(memory, '{"id":"'));
		expect(await pay(away, 'r4')).toBe('ran');
	});
});

test('PostgreSQL going back under a running process is noticed', async () => {
	const place = backends.settings();
	const rig = await start(place);
	await pay(rig, 'r1');
	await rig.audit();
	const older = await backUp(place);
	await pay(rig, 'r2');
	await rig.audit();
	await older();
	await expect(pay(rig, 'r2')).rejects.toThrow('older copy');
});

describe('the embedded store', () => {
	const FORMAT_1 = join(__dirname, '../fixtures/stores/format1');

	test.each([
		['deleted', rmSync],
		['emptied', (file) => writeFileSync(file, '')],
	])(
		'is lost if its database is %s and its secret is left, even that of 1.0.0',
		async (_, lose) => {
			const folder = backends.folder();
			cpSync(FORMAT_1, folder, { recursive: true });
			lose(join(folder, 'store.sqlite'));
			const rig = await start(folder);
			await expect(pay(rig, 'r1')).rejects.toThrow('is empty');
			await expect(
				moveStore(folder, backends.settings({ secret: `${rig.store.secret}` })),
			).rejects.toThrow('is empty');
			await whileDown(rig, () => cpSync(FORMAT_1, folder, { recursive: true }));
			expect(await pay(rig, 'r1')).toBe('ran');
		},
	);

	test('stops when its file is deleted under it', async () => {
		const rig = await start(backends.folder());
		await pay(rig, 'r1');
		rmSync(join(rig.place, 'store.sqlite'));
		await expect(pay(rig, 'r2')).rejects.toThrow('removed or replaced');
	});

	test('survives a first start that is cut short before or after its commit', async () => {
		const [before, after] = [backends.folder(), backends.folder()];
		const next = SecretFile.prototype.next;
		jest.spyOn(SecretFile.prototype, 'next').mockImplementationOnce(function () {
			next.call(this);
			throw new Error('power cut');
		});
		await expect(openFolder(before)).rejects.toThrow('power cut');
		(await openFolder(after)).connection.close();
		expect(readdirSync(after)).toContainEqual(expect.stringMatching(/^secret\..*\.new$/));
		for (const folder of [before, after]) {
			expect(await pay(await start(folder), 'r1')).toBe('ran');
			expect(existsSync(join(folder, 'secret'))).toBe(true);
		}
	});

	test('can be moved to another machine, even over a store that was tried there, and on to PostgreSQL', async () => {
		const [old, tried] = [await start(backends.folder()), await start(backends.folder())];
		await pay(old, 'r1');
		await old.store.close();
		for (const request of ['t1', 't2']) await pay(tried, request);
		await whileDown(tried, () => {
			rmSync(tried.place, { recursive: true });
			renameSync(old.place, tried.place);
		});
		expect(await pay(tried, 'r1')).toBe('duplicate');

		const target = await start(backends.settings({ secret: `${tried.store.secret}` }));
		await target.store.doubt();
		await whileDown(target, () => moveStore(tried.place, target.place));
		expect(await pay(target, 'r1')).toBe('duplicate');
	});
});
