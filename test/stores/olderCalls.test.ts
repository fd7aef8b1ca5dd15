import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Rig, said } from '../core/steps/rig';
import { credit, UNKEYED } from '../fixtures/stores/unkeyed';
import { useBackends } from './backends';

const backends = useBackends({ postgres: false });

describe.each([1, 2])('calls with no key, in a store of format %i', (format) => {
	let rig: Rig;
	beforeEach(async () => {
		const folder = backends.folder();
		cpSync(join(__dirname, '../fixtures/stores', `unkeyed${format}`), folder, { recursive: true });
		rig = new Rig(folder, (clock) => backends.open(folder, clock));
		rig.credentialId = undefined;
		rig.advance('1m');
		rig.setRegistry(UNKEYED);
		await rig.restart();
	});
	const send = async (...call: Parameters<typeof credit>) =>
		said(await rig.deliver(credit(...call)));

	test('stay paid and spent', async () => {
		rig.advance('1d');
		expect(await send('with ID', 'r1', 400)).toBe('duplicate');
		expect(await send('with ID', 'r3', 1601)).toBe('limit_exceeded');
		// Format 1 does not say which policy a call was in, so it is listed in no request.
		if (format > 1) expect(await send('with ID', 'r1', 400, 'In other words')).toBe('duplicate');
		expect(rig.effects).toEqual([]);
	});

	test('are found by a message that now has its trigger’s ID, for as long as they would have been', async () => {
		expect(await send('no ID', 'update 7')).toBe('duplicate');
		rig.advance('10m');
		expect(await send('no ID', 'update 8')).toBe('ran');
		rig.advance('100d');
		expect([await send('unknown', 'update 9'), rig.effects.length]).toEqual(['outcome_unknown', 1]);
	});

	test('keep their requests, and what a person decided', async () => {
		expect(await send('rejected', 'update 1', 600)).toBe('approval_rejected');
		const pending = await rig.deliver(credit('pending', 'update 2', 600));
		expect([said(pending), rig.notifications]).toEqual(['approval_pending', []]);
		await rig.vote(pending.approval!.id);
		expect(await send('pending', 'update 2', 600)).toBe('ran');
		expect(await send('pending', 'update 2', 600)).toBe('duplicate');
		expect(await send('approved', 'r2', 600)).toBe('ran');
		expect([await send('approved', 'r2', 600), rig.effects.length]).toEqual(['duplicate', 2]);
	});
});
