import { allowOrders, newExecution, runOrders } from '../chain';
import { compare, perSecond, type Measure } from '../measure';
import { orderRegistry } from '../orderExample';
import { newStore, STORE_KINDS } from '../stores';

export async function* callers(): AsyncIterable<Measure> {
	const registry = orderRegistry();
	for (const kind of STORE_KINDS) {
		await using opened = await newStore(kind);
		const rate = (total: number, atOnce: number) => async (): Promise<number> => {
			const allowed = await allowOrders(newExecution(opened.store), registry, total);
			const runOne = (): Promise<unknown> =>
				runOrders(newExecution(opened.store), [allowed.pop()!]);
			return await perSecond(total, atOnce, runOne);
		};
		yield await compare({
			name: `Claim, close and audit with 32 callers, against 1 (${kind})`,
			target: { atLeast: 8 },
			subject: rate(1280, 32),
			against: rate(160, 1),
			unit: 'a second',
			rounds: 11,
		});
	}
}
