import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 15;
let busySince: number | undefined;

/** Whether the event loop has waited long. The first to ask in a turn starts the count. */
export function hasRunLong(): boolean {
	if (busySince !== undefined) return performance.now() - busySince >= SLICE_MS;
	busySince = performance.now();
	void setImmediate().then(() => (busySince = undefined));
	return false;
}

/** Lets the rest of the process run, if it has waited long. */
export async function giveWay(): Promise<void> {
	if (hasRunLong()) await setImmediate();
}

/** As `Array.map`, one at a time, and giving way. */
export async function mapInSlices<Item, Result>(
	items: Iterable<Item>,
	each: (item: Item, index: number) => Result | Promise<Result>,
): Promise<Result[]> {
	const results: Result[] = [];
	for (const item of items) {
		if (hasRunLong()) await setImmediate();
		const result = each(item, results.length);
		// In n8n, whose async hooks see every promise, one for each item would cost more than most work.
		results.push(result instanceof Promise ? await result : result);
	}
	return results;
}
