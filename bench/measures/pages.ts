import { indexCalls } from '../../core/operations/indexCalls';
import { pageOfCalls } from '../../core/operations/listCalls';
import { metrics } from '../../core/operations/metrics';
import type { Store } from '../../core/model/store';
import { serveConsole } from '../../pages/console/serveConsole';
import { newExecution, placeOrders, unansweredOrders } from '../chain';
import { compare, perSecond, type Measure } from '../measure';
import { oneCall } from '../oneCall';
import { ORDER_ARGUMENTS, ORDER_CALLER, orderRegistry } from '../orderExample';
import { newStore, STORE_KINDS } from '../stores';

const ROWS_A_CALL = 4;
const CALLS_A_RUN = 20;
const OLD_ORDER = 'Order 1042';
const registry = orderRegistry();

/** The calls in doubt are the oldest, so that a page which searches for them would show it. */
async function fill(store: Store, rows: number): Promise<void> {
	await oneCall(store, { args: { text: OLD_ORDER } });
	await unansweredOrders(store, registry, 60);
	await perSecond(rows / ROWS_A_CALL / CALLS_A_RUN, 20, () =>
		placeOrders(store, registry, CALLS_A_RUN),
	);
	await indexCalls(store);
}

async function openPage(store: Store, query: Record<string, string>): Promise<void> {
	const operator = { name: 'operator', mayAct: true, token: 'token' };
	const page = await serveConsole(newExecution(store), { operator, query, editorUrl: '/' });
	if (!('status' in page) || page.status !== 200) throw new Error('The page did not open');
}

const calls = (filter: Record<string, string>) => (store: Store) =>
	openPage(store, { page: 'calls', ...filter });
const today = new Date().toISOString().slice(0, 10);

const PAGES: Record<string, (store: Store) => Promise<unknown>> = {
	Overview: (store) => openPage(store, {}),
	'Overview of 30 days': (store) => openPage(store, { span: 'month' }),
	Calls: calls({}),
	'Calls of a tool and a user': calls({ tool: 'createOrder', user: ORDER_CALLER.user }),
	'Search for an old order': calls({ search: OLD_ORDER }),
	'Search for a word that every call has': calls({
		search: ORDER_ARGUMENTS.customer,
	}),
	'Search for what no call has': calls({ search: 'ORD-0' }),
	'Calls of a rare outcome': calls({ outcome: 'unknown' }),
	'Calls of a day': calls({ from: today, to: today }),
	'Calls of an approver who has none': calls({ approver: 'nobody' }),
	'Calls of an environment that has none': calls({ environment: 'staging' }),
	async "An old call's story"(store) {
		const [{ id }] = (await pageOfCalls(store, { outcome: 'unknown' }, 1)).calls;
		await openPage(store, { page: 'call', id });
	},
	'Unknown calls': (store) => openPage(store, { page: 'unknown' }),
	Waiting: (store) => openPage(store, { page: 'waiting' }),
	Upkeep: (store) => openPage(store, { page: 'upkeep' }),
	'Stop switch': (store) => openPage(store, { page: 'stops' }),
	Metrics: async (store) => metrics(store, await indexCalls(store)),
};

export async function* pages(): AsyncIterable<Measure> {
	for (const kind of STORE_KINDS) {
		await using large = await newStore(kind);
		await using small = await newStore(kind);
		await fill(large.store, 1_000_000);
		await fill(small.store, 10_000);
		for (const [name, open] of Object.entries(PAGES)) {
			const on = (store: Store) => async (): Promise<number> =>
				1000 / (await perSecond(5, 1, () => open(store)));
			yield await compare({
				name: `${name} with 1,000,000 rows, against 10,000 (${kind})`,
				target: { atMost: 2 },
				subject: on(large.store),
				against: on(small.store),
				unit: 'ms',
				rounds: 15,
			});
		}
	}
}
