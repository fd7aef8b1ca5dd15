import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import type { Execution } from '../../harness/n8n/execution';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import { calledBy, node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import type { RefundMode } from '../../demo/refundFlow';
import { setStage, type Stage } from '../../harness/stage';
import { waitFor } from '../../harness/waitFor';
import { sharedN8n } from '../support/sharedN8n';
import { execute, lookUp, pay, policy, refundCall, validate, verify } from './gates';
import { MODES, nodeOf, runPinned } from './refundStage';

const n8n = sharedN8n();
let stage: Stage;
const published = {} as Record<RefundMode, SavedWorkflow>;
beforeAll(async () => {
	stage = await setStage(n8n);
	for (const mode of MODES) published[mode] = await n8n.publish(await guarded(mode, [paying()]));
});
afterAll(() => stage.stop());

const registry = `
tools:
  issue_refund:
    input:
      type: object
      required: [orderId, amount]
      properties: { orderId: { type: string }, amount: { type: number, exclusiveMinimum: 0 } }
    approval: never
    limits: [{ id: calls, max: 3 }]
    once: { key: args.orderId }
`;

const setJson = (name: string, jsonOutput: string) =>
	node(name, 'set', 3.4, { mode: 'raw', jsonOutput });
const paying = (settings = {}) =>
	pay(stage.shop, stage.credentials['Shop: refunds only'], settings);
const runs = (value: string) => ({
	mode: 'subWorkflow',
	workflow: { __rl: true, mode: 'id', value },
});
const executing = (parameters = {}, settings = {}) =>
	execute({ facts: {}, options: { waitSeconds: 0 }, ...parameters }, settings);

/** One item for each of the body's `entries`, through the gates as far as `last`. */
function gatesTo(last: INode) {
	const split = node('Split', 'splitOut', 1, {
		fieldToSplitOut: 'body.entries',
		options: { includeBinary: true },
	});
	const checks = [
		// Each test run saves the workflow anew, and must still be the same policy.
		[validate({ registry: `${registry}\nname: ${randomUUID()}` }), 1],
		[policy({ facts: {} }), 1],
	] as Array<[INode, number]>;
	return workflow('Execute').chain(webhook({ options: { rawBody: true } }), split, ...checks, last);
}

/** The side effect in either mode. What is confirmed goes on to a node named Confirmed. */
async function guarded(mode: RefundMode, effect: INode[]) {
	const confirmed = setJson(
		'Confirmed',
		'={{ { tag: $("Split").item.json.tag, result: $json.result } }}',
	);
	if (mode === 'nextNodes') {
		const run = executing();
		return gatesTo(run).chain([run, 1], ...effect, [verify(), 1], confirmed);
	}
	const child = await n8n.publish(workflow('Effect').chain(calledBy(), ...effect));
	const run = executing(runs(child.id));
	return gatesTo(run).chain([run, 2], confirmed);
}

/** Entries for new orders of a new tenant, whose keys and limits are therefore unspent. */
function entriesFor(...amounts: number[]) {
	const tenant = randomUUID();
	const orders = amounts.map(() => stage.shop.addOrder({ tenant }));
	const entries = orders.map(({ id }, tag) => ({
		tag,
		body: { tenant, call: refundCall(id, amounts[tag]) },
	}));
	return { entries, orders, paid: () => orders.map(({ refunded }) => refunded) };
}

/** Gives the execution of these entries, which other tests' executions may have overtaken. */
async function send(flow: SavedWorkflow, entries: object[], child?: string): Promise<Execution> {
	const mark = randomUUID();
	await n8n.call(flow, { entries, mark, child });
	return await waitFor('the execution', async () => {
		for (const { id } of (await n8n.executions(flow)).reverse()) {
			const execution = await n8n.awaitExecution(id);
			if (JSON.stringify(execution.outputs('Webhook')).includes(mark)) return execution;
		}
	});
}

const testRun = (flow: WorkflowJson, entries: object[]) =>
	runPinned(flow, { Webhook: { body: { entries } } });

test.concurrent.each(MODES)('%s: items keep their fields, files and links', async (mode) => {
	const flow = published[mode];
	const { entries, orders, paid } = entriesFor(1, -2, 3, 4, 5);
	await send(flow, [entries[2]]);
	const execution = await send(flow, entries);
	expect(paid()).toEqual([1, 0, 3, 4, 0]);

	const last = mode === 'nextNodes' ? 'Verify' : 'Execute';
	const [refused] = execution.items('Execute');
	const finished = [
		...execution.items('Execute')[2],
		...(mode === 'nextNodes' ? execution.items(last)[1] : []),
	];
	const { binary } = execution.items('Webhook')[0][0];
	expect(binary!.data.mimeType).toBe('application/json');
	expect(refused).toMatchObject([
		{ json: { tag: 4, refusal: { code: 'limit_exceeded' } }, binary, pairedItem: { item: 3 } },
	]);
	expect(refused[0].json.toolCall).not.toHaveProperty('args');
	expect(finished.sort((a, b) => Number(a.json.tag) - Number(b.json.tag))).toMatchObject(
		[0, 2, 3].map((tag) => ({ json: { tag, duplicate: tag === 2 }, binary })),
	);
	expect(execution.outputs('Confirmed')[0]).toMatchObject(
		(mode === 'nextNodes' ? [0, 3] : [0, 2, 3]).map((tag) => ({
			tag,
			result: { orderId: orders[tag].id },
		})),
	);
});

test.concurrent.each(MODES)('%s: a call twice in one batch is paid once', async (mode) => {
	const flow = published[mode];
	const { entries, paid } = entriesFor(7);
	const outputs = (await testRun(flow, [entries[0], entries[0]])).outputs('Execute');
	expect(paid()).toEqual([7]);
	if (mode === 'nextNodes')
		expect(outputs[0]).toMatchObject([{ refusal: { code: 'in_progress' } }]);
	else expect(outputs[2]).toMatchObject([{ duplicate: false }, { duplicate: true }]);
});

test.concurrent.each(MODES)('%s: several items are one result, and none is none', async (mode) => {
	const parts = '={{ { parts: [{ n: 1 }, { n: 2 }, { n: 3 }].slice(0, $json.body.amount - 1) } }}';
	const split = node('Each Part', 'splitOut', 1, { fieldToSplitOut: 'parts' });
	const flow = await guarded(mode, [paying(), setJson('Parts', parts), split]);
	const { entries, paid } = entriesFor(3, 1, 4);
	const confirmed = (await testRun(flow, entries)).outputs('Confirmed')[0];
	expect(confirmed).toEqual([
		{ tag: 0, result: [{ n: 1 }, { n: 2 }] },
		{ tag: 2, result: [{ n: 1 }, { n: 2 }, { n: 3 }] },
	]);
	const [[again]] = (await testRun(flow, [entries[1]])).outputs('Execute');
	expect(again.refusal).toHaveProperty(
		'code',
		expect.stringMatching(/in_progress|outcome_unknown/),
	);
	expect(paid()).toEqual([3, 1, 4]);
});

test.concurrent('in a loop, each round pays its own call', async () => {
	const { shop, credentials } = stage;
	const loop = node('Loop', 'splitInBatches', 3, { batchSize: 1 });
	const split = node('Split', 'splitOut', 1, { fieldToSplitOut: 'body.entries' });
	const [validating, run] = [validate({ registry }), executing()];
	const order = lookUp('Order', shop, credentials['Shop: read only']);
	const flow = workflow('Loop')
		.chain(webhook(), split, [loop, 1], [validating, 1], order, [policy(), 1], run)
		.chain([run, 1], paying(), [verify(), 1], loop, node('Done', 'noOp', 1))
		.chain(validating, loop)
		.chain([run, 2], loop);
	const { entries, paid } = entriesFor(1, -2, 3);
	expect((await testRun(flow, [...entries, entries[0]])).outputs('Done')[0]).toMatchObject([
		{ result: { amount: 1 }, duplicate: false },
		{ refusal: { code: 'invalid_arguments' } },
		{ result: { amount: 3 }, duplicate: false },
		{ result: { amount: 1 }, duplicate: true },
	]);
	expect(paid()).toEqual([1, 0, 3]);
});

test.concurrent.each([
	['Retry On Fail', { retryOnFail: true }],
	['Execute Once', { executeOnce: true }],
])('%s on the side effect is refused before anything is claimed', async (setting, settings) => {
	const { entries, paid } = entriesFor(1, 2);
	const wrong = await guarded('nextNodes', [paying(settings)]);
	expect((await testRun(wrong, entries)).error).toContain(`"Pay" has ${setting} turned on`);
	expect(paid()).toEqual([0, 0]);
	await testRun(published.nextNodes, entries);
	expect(paid()).toEqual([1, 2]);
});

test.concurrent('Execute Once on the node itself leaves the other calls unclaimed', async () => {
	const flow = await guarded('nextNodes', [paying()]);
	nodeOf(flow, 'Execute').executeOnce = true;
	const { entries, paid } = entriesFor(1, 2);
	await testRun(flow, entries);
	expect(paid()).toEqual([1, 0]);
	await testRun(flow, [entries[1]]);
	expect(paid()).toEqual([1, 2]);
});

test.concurrent(
	'a sub-workflow that fails is unknown, whatever its error and Retry On Fail',
	async () => {
		const fail = node('Fail', 'stopAndError', 1, { errorMessage: 'Workflow does not exist.' });
		const flow = await guarded('subWorkflow', [paying(), fail]);
		nodeOf(flow, 'Execute').retryOnFail = true;
		const { entries, paid } = entriesFor(9);
		const unknown = [{ refusal: { code: 'outcome_unknown' } }];
		expect((await testRun(flow, entries)).outputs('Execute')[1]).toMatchObject(unknown);
		expect((await testRun(flow, entries)).outputs('Execute')[0]).toMatchObject(unknown);
		expect(paid()).toEqual([9]);
	},
);

test.concurrent('a sub-workflow that cannot start is an error, and spends nothing', async () => {
	const child = (settings = {}) => workflow('Effect', settings).chain(calledBy(), paying());
	const children = await Promise.all([
		{ id: 'missing' },
		n8n.createWorkflow(child()),
		n8n.publish(child({ callerPolicy: 'none' })),
	]);
	const flow = await n8n.publish(
		gatesTo(executing(runs('={{ $("Webhook").item.json.body.child }}'))),
	);
	const { entries, paid } = entriesFor(9);
	for (const { id } of children) {
		expect((await send(flow, entries, id)).error).toContain('The sub-workflow cannot be started');
	}
	expect(paid()).toEqual([0]);
	await send(published.subWorkflow, entries);
	expect(paid()).toEqual([9]);
});

test.concurrent(
	"a sub-workflow's file joins the item's own only if its result passes",
	async () => {
		const file = node('File', 'convertToFile', 1.1, {
			operation: 'toJson',
			mode: 'each',
			binaryPropertyName: 'receipt',
		});
		const value = '={{ $("Pay").item.json.body.amount }}';
		const assignments = [{ id: 'amount', name: 'amount', value, type: 'number' }];
		const result = node('Result', 'set', 3.4, {
			assignments: { assignments },
			includeOtherFields: true,
		});
		const flow = await guarded('subWorkflow', [paying(), file, result]);
		nodeOf(flow, 'Validate').parameters.registry =
			`${registry}    output: { type: object, properties: { amount: { type: number, maximum: 1 } } }`;
		const execution = await send(await n8n.publish(flow), entriesFor(1, 2).entries);
		const files = execution
			.items('Execute')
			.map((items) => items.map(({ binary }) => Object.keys(binary!)));
		expect(files).toEqual([[], [['data']], [['data', 'receipt']]]);
	},
);

test.concurrent('fields that a sub-workflow only passes on are not its result', async () => {
	const assignments = [{ id: 'done', name: 'done', value: true, type: 'boolean' }];
	const adds = node('Add', 'set', 3.4, { assignments: { assignments }, includeOtherFields: true });
	const flow = await guarded('subWorkflow', [adds]);
	const execution = await testRun(flow, entriesFor(1).entries);
	expect(execution.outputs('Confirmed')[0]).toEqual([{ tag: 0, result: { done: true } }]);
});

test.concurrent.each(MODES)(
	'%s: a test run sees production, spends none of its limits, and repeats no effect',
	async (mode) => {
		const production = published[mode];
		const { entries, paid } = entriesFor(1, 2, 3, 4);
		const hintsOf = ({ data }: Execution) => data.resultData.runData.Execute[0].hints ?? [];

		expect(hintsOf(await send(production, [entries[0]]))).toEqual([]);
		const first = await testRun(production, entries);
		expect(hintsOf(first)).toContainEqual(
			expect.objectContaining({ message: expect.stringContaining('This is a test run') }),
		);
		await testRun(production, entries);
		expect(paid()).toEqual([1, 2, 3, 0]);

		// The tests filled a limit of three. Production has spent one, and pays nothing twice.
		await send(production, entries);
		expect(paid()).toEqual([1, 2, 3, 4]);
	},
);
