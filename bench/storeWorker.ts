import { tidyUp } from '../core/operations/sweep';
import { openPostgresStore, type PostgresSettings } from '../stores/postgres/openPostgresStore';
import { newExecution, placeOrders } from './chain';
import { orderRegistry } from './orderExample';

/** What a process is told to do. */
export interface Shift {
	ms: number;
	sharedLimit: boolean;
}

const SHARED_LIMIT = { limits: [{ id: 'all', per: 'caller.tenant', max: 1e9, window: '1h' }] };

/** One of n8n's workers, as far as the store can tell: one execution after another, and housekeeping. */
async function work(settings: PostgresSettings): Promise<void> {
	const store = await openPostgresStore(settings);
	const [plain, limited] = [orderRegistry(), orderRegistry(1, 0, SHARED_LIMIT)];
	process.on('disconnect', () => void store.close());
	process.on('message', async ({ ms, sharedLimit }: Shift) => {
		const start = performance.now();
		const tidying: Array<Promise<void>> = [];
		let calls = 0;
		for (; performance.now() - start < ms; calls++) {
			tidying.push(tidyUp(newExecution(store)));
			// One user's equal orders are compared with each other, and so would take turns.
			await placeOrders(store, sharedLimit ? limited : plain, 1, () => crypto.randomUUID());
		}
		const perSecond = (calls / (performance.now() - start)) * 1000;
		await Promise.all(tidying);
		process.send!({ calls, perSecond });
	});
	process.send!('ready');
}

process.once('message', (settings: PostgresSettings) => void work(settings));
