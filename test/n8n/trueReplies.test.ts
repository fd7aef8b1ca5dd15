import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { deliver, loadRefundFlow, refundRequest } from '../../demo/refundFlow';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { node, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import { TEMPLATE_FOLDER } from '../../harness/stage';
import { TEMPLATE_FILES } from '../support/templates';
import { setRefundStage, type RefundStage } from './refundStage';

let stage: RefundStage, secondTry: SavedWorkflow;
beforeAll(async () => {
	stage = await setRefundStage();
	secondTry = await stage.publish('second-try.json');
});
afterAll(() => stage.stop());

test('no two templates listen on one path, so all can be published together', () => {
	const addresses = TEMPLATE_FILES.flatMap((file) => {
		const { nodes }: WorkflowJson = JSON.parse(readFileSync(join(TEMPLATE_FOLDER, file), 'utf8'));
		return nodes.flatMap(({ parameters, webhookId }) =>
			[parameters.path ?? [], webhookId ?? []].flat(),
		);
	});
	expect(addresses).toContain('refund-approvals');
	expect(addresses.filter((address, i) => addresses.indexOf(address) !== i)).toEqual([]);
});

async function ledger(parameters: object) {
	const operation = node('Ledger', 'guard.guardLedger', 1, parameters as never);
	const flow = workflow('Operator').chain(node('Start', 'manualTrigger', 1), operation);
	return (await stage.n8n.run(flow)).outputs('Ledger')[0];
}

test.concurrent.each([
	'refund.json',
	'refund-one-node.json',
	'refund-sub-workflow.json',
	'approval-inbox.json',
])('%s never answers "not paid" for a paid refund whose result is not kept', async (file) => {
	const flow = await stage.n8n.publish(
		file.includes('sub-workflow') ? await loadRefundFlow(stage, 'subWorkflow') : stage.load(file),
	);
	const [resolved, erased] = [stage.refund(flow, 25), stage.refund(flow, 30)];

	stage.shop.faults.next(resolved.order.id, 'commitThenDrop');
	expect((await resolved.send()).status).toBe(502);
	const unknown = await ledger({
		resource: 'claim',
		operation: 'getAll',
		claimState: 'unknown',
		returnAll: true,
	});
	const { key } = unknown.find((claim) => JSON.stringify(claim).includes(resolved.order.id))!;
	await ledger({ resource: 'claim', operation: 'settle', key, outcome: 'succeeded', by: 'Kim' });
	expect(await resolved.send()).toMatchObject({ status: 200, decision: 'duplicate' });

	expect((await erased.send()).status).toBe(200);
	const claims = { ...erased.request.claims, sub: 'a colleague' };
	const colleague = await deliver(stage, flow, { ...erased.request, claims });
	await ledger({
		resource: 'call',
		operation: 'erase',
		user: erased.request.claims.sub,
		by: 'Kim',
	});
	for (const { status } of [colleague, await erased.send()]) expect([200, 409]).toContain(status);
	expect([resolved.paid(), erased.paid()]).toEqual([[25], [30]]);
});

/** Each try is the model's calls, as an order's place and an amount. */
test.concurrent.each<[string, number[][][], number, number[][], string[]]>([
	[
		'two refunds',
		[
			[
				[0, 5],
				[1, 6],
			],
		],
		200,
		[[5], [6]],
		['done', 'done'],
	],
	[
		'one that is corrected',
		[
			[
				[0, 5],
				[1, -6],
			],
			[[1, 6]],
		],
		200,
		[[5], [6]],
		['done', 'done'],
	],
	[
		'both sent again',
		[
			[
				[0, 5],
				[1, -6],
			],
			[
				[0, 5],
				[1, 6],
			],
		],
		200,
		[[5], [6]],
		['done', 'done'],
	],
	[
		'one that is given up',
		[
			[
				[0, 5],
				[1, 600],
			],
			[],
		],
		207,
		[[5], []],
		['done', 'notDone'],
	],
	[
		'two on one order',
		[
			[
				[0, 5],
				[0, 6],
			],
		],
		207,
		[[5], []],
		['done', 'notDone'],
	],
])('second-try.json tells the fate of each call: %s', async (_, tries, status, paid, outcomes) => {
	const orders = [stage.shop.addOrder(), stage.shop.addOrder()];
	const request = refundRequest(`Refund ${orders.map(({ id }) => id).join(' and ')}`);
	let tried = 0;
	stage.model.on(request.message, () => ({
		output: {
			calls: tries[tried++].map(([order, amount]) => ({
				tool: 'issue_refund',
				arguments: { orderId: orders[order].id, amount },
			})),
		},
	}));
	const reply = await deliver(stage, secondTry, request);
	expect(
		orders.map(({ id }) => stage.shop.effects({ orderId: id }).map(({ amount }) => amount)),
	).toEqual(paid);
	expect(reply).toMatchObject({ status, calls: outcomes.map((outcome) => ({ outcome })) });
});

test.concurrent(
	'second-try.json does not call a refund that may have been paid refused',
	async () => {
		const { id: orderId } = stage.shop.addOrder();
		const request = refundRequest(`Refund ${orderId}`);
		const calls = [{ tool: 'issue_refund', arguments: { orderId, amount: 5 } }];
		stage.model.on(request.message, { output: { calls } });
		stage.shop.faults.next(orderId, 'commitThenDrop');
		expect(await deliver(stage, secondTry, request)).toMatchObject({
			status: 502,
			decision: 'outcome_unknown',
		});
	},
);
