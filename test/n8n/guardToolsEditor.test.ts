import { randomUUID } from 'node:crypto';
import { setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { call, codes, publishGuarded, refund, refundTool, runInEditor } from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage;
beforeAll(async () => {
	stage = await setStage(n8n);
});
afterAll(() => stage.stop());

function wiring(callerDetails = {}) {
	const caller = { callerSource: 'fields', user: randomUUID(), tenant: 'acme', callerDetails };
	return {
		guard: { ...caller, runOnceTools: 'issue_refund', options: { policyName: randomUUID() } },
		tools: [refundTool(stage)],
	};
}

test.concurrent(
	"a test run says that it is one, and spends none of production's keys",
	async () => {
		const order = stage.shop.addOrder();
		const rounds = [[refund(order, 5)]];
		const same = wiring();
		async function testRun() {
			const run = await runInEditor(stage, same, rounds);
			const { runData } = run.execution.data.resultData;
			return { said: codes(run.answers), hints: JSON.stringify(runData.Guard[0].hints) };
		}
		const { hints } = await testRun();
		expect(hints).toMatch(/This is a test run.*within ten minutes/);
		expect([(await testRun()).said, order.refunded]).toEqual([['duplicate'], 5]);

		const { send } = await publishGuarded(stage, 'Agent 3', same);
		expect([codes(await send(rounds)), order.refunded]).toEqual([['ran'], 10]);
	},
);

test.concurrent.each(['Agent 3', 'Agent 2', 'MCP'] as const)(
	'under %s, the log shows a call and its answer, and the execution its trace and decision',
	async (entry) => {
		const traceId = randomUUID();
		const { flow, send } = await publishGuarded(stage, entry, wiring({ traceId }));
		await send([[call('issue_refund', { orderId: 'ORD-LOGGED', amount: 'five' })]]);
		const execution = (await n8n.awaitExecutions(flow)).at(-1)!;
		const runs = execution.data.resultData.runData.Guard;
		expect(runs).toHaveLength(1);
		expect(runs[0].inputOverride!.ai_tool[0]![0].json).toMatchObject({ orderId: 'ORD-LOGGED' });
		expect(execution.outputs('Guard', 'ai_tool')[0]).toMatchObject([
			{ refusal: { code: 'invalid_arguments' } },
		]);
		const labels = await n8n.awaitLabels(execution.id);
		expect(labels).toMatchObject({ traceId, decision: 'invalid_arguments' });
	},
);
