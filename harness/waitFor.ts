import { setTimeout as sleep } from 'node:timers/promises';

type Nothing = undefined | null | false;

/** Polls until `probe` gives a value. `what` completes the sentence "Timed out waiting for …". */
export async function waitFor<T>(
	what: string,
	probe: () => T | Nothing | Promise<T | Nothing>,
	timeoutMs = 120_000,
): Promise<T> {
	const deadline = Date.now() + timeoutMs;
	for (let pause = 25; ; pause = Math.min(pause * 1.5, 500)) {
		const value = await probe();
		if (value !== undefined && value !== null && value !== false) return value;
		if (Date.now() > deadline) throw new Error(`Timed out waiting for ${what}`);
		await sleep(pause);
	}
}
