import { clearInterval, setInterval } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sideBySide } from '../../../core/base/sideBySide';
import { TURN_LEASE_MS, withRecords } from '../../../core/turns/recordTurns';
import { useRig } from './rig';
import { refunds, times } from './shop';

const openRig = useRig();

/** Two connections to one store, as two workers have. */
async function workers() {
	const rig = await openRig('postgres', refunds());
	const first = rig.guard();
	await rig.restart();
	return { rig, guards: [first, rig.guard()] };
}

test('workers that share a record take turns, whatever order they name their records in', async () => {
	const { guards } = await workers();
	let [inside, most] = [0, 0];
	const work = async () => {
		most = Math.max(most, ++inside);
		await sleep(5);
		inside--;
	};
	const had = await Promise.all(
		times(12, (i) => withRecords(guards[i % 2], i % 3 ? ['a', 'b'] : ['b', 'a'], work)),
	);
	expect([most, had]).toEqual([1, times(12, () => true)]);
});

test('a holder that has died blocks its record until its lease ends, and no other', async () => {
	const { rig, guards } = await workers();
	let revive!: () => void;
	const held = Promise.withResolvers<void>();
	const dead = withRecords(guards[0], ['a'], () => {
		held.resolve();
		return new Promise((resolve) => (revive = resolve));
	});
	await held.promise;
	let ran = 0;
	const count = async () => void ran++;
	let looks = 0;
	const impatient = { ...guards[1], isCancelled: () => ++looks > 3 };
	expect([await withRecords(impatient, ['a'], count), ran]).toEqual([false, 0]);
	expect(await withRecords(guards[1], ['b'], count)).toBe(true);
	const waiting = withRecords(guards[1], ['a'], count);
	const clock = setInterval(() => rig.advance(TURN_LEASE_MS), 20);
	expect([await waiting, ran]).toEqual([true, 2]);
	clearInterval(clock);
	revive();
	await dead;
});

test('after a failure no more are started, and those under way end first', async () => {
	const log: string[] = [];
	const work = async (n: number) => {
		log.push(`start ${n}`);
		if (n === 1) throw new Error('Broken');
		await sleep(5);
		log.push(`end ${n}`);
	};
	await expect(sideBySide([0, 1, 2, 3], 2, work)).rejects.toThrow('Broken');
	expect(log).toEqual(['start 0', 'start 1', 'end 0']);
});
