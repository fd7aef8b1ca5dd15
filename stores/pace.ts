import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 15;

/** Lets the event loop turn during long work, whose awaits all resolve at once. */
export class Pace {
	readonly #start = performance.now();
	#since = this.#start;

	get isLong(): boolean {
		return performance.now() - this.#start >= SLICE_MS;
	}

	get isDue(): boolean {
		return performance.now() - this.#since >= SLICE_MS;
	}

	async pause(): Promise<void> {
		if (!this.isDue) return;
		await setImmediate();
		this.#since = performance.now();
	}
}
