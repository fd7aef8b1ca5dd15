import { auditEntry } from '../../core/audit/entry';
import type { Store } from '../../core/model/store';
import {
	decideEach,
	decideInBatches,
	type DecisionTransaction,
} from '../../core/state/decisionTransaction';
import { newExecution } from '../chain';
import { longestBlock, type Measure } from '../measure';
import { newStore, STORE_KINDS } from '../stores';

const ids = (count: number): string[] => Array.from({ length: count }, () => crypto.randomUUID());
const wanted = (some: string[]) => ({
	records: some.map((id) => ({ kind: 'claim' as const, id })),
});

/** What a gate has the store do for one call, without the gate's own work. */
function record(characters: number): (txn: DecisionTransaction, id: string) => Promise<void> {
	const result = 'A line of an order. '.repeat(characters / 20);
	return async ({ tx }, id) => {
		await tx.get('claim', id);
		tx.put('claim', id, { result }, { state: 'succeeded', pruneAt: tx.now });
		tx.audit(
			auditEntry({
				event: 'verify',
				outcome: 'succeeded',
				trace_id: id,
				details: { result: result.slice(0, 4000) },
			}),
		);
	};
}

const JOBS: Record<string, (store: Store) => Promise<unknown>> = {
	'10,000 claims in one transaction': (store) => {
		const all = ids(10_000);
		return decideEach(newExecution(store), all, record(1000), wanted(all));
	},
	'300 results of 84 kB': (store) =>
		decideInBatches(newExecution(store), ids(300), record(84_000), wanted),
	'a result of 5 MB': (store) =>
		decideInBatches(newExecution(store), ids(1), record(5_000_000), wanted),
	'pruning them': (store) => store.prune().then(() => store.pruneAudit(Date.now() + 1000)),
};

export async function* storeStalls(): AsyncIterable<Measure> {
	for (const kind of STORE_KINDS) {
		await using opened = await newStore(kind);
		const { store } = opened;
		const blocks = new Map<string, number[]>();
		for (let round = 0; round < 5; round++) {
			for (const [name, job] of Object.entries(JOBS)) {
				const block = await longestBlock(() => job(store).then(() => store.auditBounds()));
				blocks.set(name, [...(blocks.get(name) ?? []), block]);
			}
		}
		const medians = [...blocks].map(([name, all]) => ({
			name,
			ms: all.toSorted((a, b) => a - b)[2],
		}));
		yield {
			name: `Longest block of the event loop by the store (${kind})`,
			value: Math.max(...medians.map(({ ms }) => ms)),
			unit: ' ms',
			target: { atMost: 100 },
			detail: medians.map(({ name, ms }) => `${ms.toFixed(0)} for ${name}`).join('; '),
		};
	}
}
