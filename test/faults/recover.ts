import type { N8nClient, SavedWorkflow } from '../../harness/n8n/n8nClient';
import type { ShopData } from '../../harness/standIns/shop/shopData';
import { waitFor } from '../../harness/waitFor';
import type { Approver } from './approver';
import type { Disturbances } from './disturbances';
import { readAtRest, type Books } from './evidence';
import { owedBy, type Plan } from './plan';
import type { Site } from './site';
import type { Traffic } from './traffic';
import { refundFlows, type Workflows } from './workflows';

const ROUNDS = 3;

interface Parties {
	plan: Plan;
	shop: ShopData;
	traffic: Traffic;
	approver: Approver;
	disturbances: Disturbances;
}

/** Sub-workflows are left out: n8n goes on listing those of a dead worker as running. */
async function untilIdle(n8n: N8nClient, workflows: Workflows): Promise<void> {
	for (const { id: workflowId, name } of refundFlows(workflows)) {
		const filter = JSON.stringify({ workflowId, status: ['new', 'running'] });
		await waitFor(`every execution of "${name}" to end or wait`, async () => {
			const path = `/executions?${new URLSearchParams({ filter })}`;
			return (await n8n.rest<{ results: unknown[] }>('GET', path)).results.length === 0;
		});
	}
}

/** A webhook's answer says only that there was an error. */
async function failureOf(n8n: N8nClient, flow: SavedWorkflow): Promise<Error> {
	const { id } = (await n8n.executions(flow)).at(-1)!;
	const { status, data } = await n8n.awaitExecution(id);
	const { error, lastNodeExecuted } = data?.resultData ?? {};
	const why = [error?.message, error?.description].filter(Boolean).join(': ');
	return new Error(`Reconciliation ended as "${status}" at ${lastNodeExecuted}: ${why}`);
}

/** Runs the workflow until it finds no claim in doubt. Gives the orders of those it settled. */
async function reconcile(n8n: N8nClient, flow: SavedWorkflow): Promise<string[]> {
	const orders: string[] = [];
	for (const state of ['running', 'unknown']) {
		await waitFor(`no claim to be ${state}`, async () => {
			const { body } = await n8n.call(flow, { state });
			if (!Array.isArray(body)) throw await failureOf(n8n, flow);
			orders.push(...body.filter(({ settled }) => settled).map(({ args }) => args.orderId));
			return body.length === 0;
		});
	}
	return orders;
}

/**
 * What an operator and the callers do afterwards: press Retry, settle what is unknown, then send again whatever
 * was settled or is still owed. A settlement that was wrong would now pay twice.
 */
export async function recover(
	n8n: N8nClient,
	workflows: Workflows,
	{ plan, shop, traffic, approver, disturbances }: Parties,
): Promise<void> {
	for (let round = 0; ; round++) {
		await untilIdle(n8n, workflows);
		await disturbances.retryFailed();
		await approver.catchUp();
		await untilIdle(n8n, workflows);
		const settled = new Set(await reconcile(n8n, workflows.reconcile!));
		const stillOwed = owedBy(shop.ledger);
		const again = plan.scenes.flatMap((scene) =>
			scene.intents.filter(({ orderId }) => stillOwed(scene) > 0 || settled.has(orderId)),
		);
		if (again.length === 0 || round === ROUNDS) return;
		await traffic.send(again.map((intent) => plan.deliveries(intent, 1)));
	}
}

/** An execution that was approved last may resume at any time, so this settles until nothing moves. */
export async function closeBooks(site: Site, workflows: Workflows, shop: ShopData): Promise<Books> {
	const store = await site.openStore();
	return await waitFor('the store to come to rest', async () => {
		await untilIdle(site.n8n, workflows);
		await reconcile(site.n8n, workflows.reconcile!);
		return await readAtRest(store, shop.ledger);
	}).finally(() => store.close());
}
