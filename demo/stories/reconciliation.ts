import { setTimeout as sleep } from 'node:timers/promises';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { deliver, loadRefundFlow, refundRequest } from '../refundFlow';
import type { Stage } from '../../harness/stage';
import type { Fault } from '../../harness/standIns/shop/faults';
import type { Played, Scene, Story } from '../story';

const LEASE_MS = 1000;

/** The store is shared, and this shop knows nothing of other workflows' calls. */
async function reconciler(
	stage: Stage,
	refunds: SavedWorkflow,
	graceMinutes: number,
): Promise<SavedWorkflow> {
	const parameters = {
		'Get Unknown Calls': { filters: { tools: 'issue_refund', workflowId: refunds.id } },
		'Resolve as Not Done': { options: { graceMinutes } },
	};
	return await stage.n8n.createWorkflow(stage.load('reconciliation.json', { parameters }));
}

async function scenes(stage: Stage, refunds: SavedWorkflow): Promise<Scene[]> {
	const { shop, model, n8n } = stage;
	const patient = await reconciler(stage, refunds, 10);
	const hasty = await reconciler(stage, refunds, 0);

	/** The decision is what the customer gets on asking again after the reconciliation. */
	async function play(fault: Fault, flow: SavedWorkflow, lookupFault?: Fault): Promise<Played> {
		const order = shop.addOrder();
		const request = refundRequest(`Order ${order.id}: it never came. Please refund 30.`);
		const args = { orderId: order.id, amount: 30, reason: 'customer_request' };
		model.on(request.message, { output: { tool: 'issue_refund', arguments: args } });
		shop.faults.next(order.id, fault);
		await deliver(stage, refunds, request);
		const sent = shop.requests.find(({ body }) => body.orderId === order.id);
		if (lookupFault) shop.faults.next(`GET /effects/${sent?.idempotencyKey}`, lookupFault);

		await sleep(LEASE_MS);
		const { error } = await n8n.run(flow);
		if (error) throw new Error(error);
		const { decision } = await deliver(stage, refunds, request);
		return { proposal: `issue_refund ${JSON.stringify(args)}`, decision };
	}

	return [
		{
			title: 'The shop paid and dropped the line, so the refund is settled as done',
			expected: { decision: 'duplicate', effects: ['refund 30'] },
			play: () => play('commitThenDrop', patient),
		},
		{
			title: 'The shop did not pay, but the request could still be on its way',
			expected: { decision: 'outcome_unknown', effects: [] },
			play: () => play('drop', patient),
		},
		{
			title: 'The shop cannot say whether it paid',
			expected: { decision: 'outcome_unknown', effects: ['refund 30'] },
			play: () => play('commitThenDrop', hasty, 'error'),
		},
		{
			title: 'The shop did not pay and the grace period is over, so the refund runs again',
			expected: { decision: 'confirmed', effects: ['refund 30'] },
			play: () => play('drop', hasty),
		},
	];
}

export const reconciliation: Story = {
	title: 'Calls in doubt are settled',
	async setUp(stage) {
		const replace = { 'once: { ': `once: { lease: ${LEASE_MS}ms, ` };
		const refunds = await stage.n8n.publish(await loadRefundFlow(stage, 'nextNodes', { replace }));
		return await scenes(stage, refunds);
	},
};
