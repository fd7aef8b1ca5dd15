import { queryObjects } from 'node:v8';
import { placeOrders } from '../chain';
import { perSecond, type Measure } from '../measure';
import { orderRegistry } from '../orderExample';
import { newStore } from '../stores';

function liveMegabytes(): number {
	// It collects all garbage before it counts.
	queryObjects(class {});
	return process.memoryUsage().heapUsed / 1e6;
}

export async function* heap(): AsyncIterable<Measure> {
	await using opened = await newStore('embedded');
	const place = (calls: number, edition: number): Promise<number> => {
		const registry = orderRegistry(10, edition);
		return perSecond(calls, 30, () => placeOrders(opened.store, registry));
	};
	await place(10_000, 0);
	const early = liveMegabytes();
	for (let edition = 1; edition <= 1000; edition++) await place(90, edition);
	const late = liveMegabytes();
	yield {
		name: 'Heap after 100,000 calls and 1,000 registry edits, over that after 10,000 calls',
		value: late - early,
		unit: ' MB',
		target: { atMost: 20 },
		detail: `${late.toFixed(1)} against ${early.toFixed(1)} MB`,
	};
}
