import { placeOrders } from '../chain';
import { compare, perSecond, type Measure } from '../measure';
import { orderRegistry } from '../orderExample';
import { newStore } from '../stores';

export async function* tools(): AsyncIterable<Measure> {
	await using opened = await newStore('embedded');
	const callWith = (size: number): (() => Promise<number>) => {
		const registry = orderRegistry(size);
		return async () => 1000 / (await perSecond(50, 1, () => placeOrders(opened.store, registry)));
	};
	yield await compare({
		name: 'A call with 1,000 tools, against 10',
		target: { atMost: 1.2 },
		subject: callWith(1000),
		against: callWith(10),
		unit: 'ms',
		rounds: 21,
	});
}
