import { randomUUID } from 'node:crypto';
import { setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import { call, codes, publishGuarded, refund, refundTool } from './guardedAgent';

let stage: Stage;
beforeAll(async () => {
	stage = await setStage(sharedN8n());
});
afterAll(() => stage.stop());

const registry = (rule: string) => `
tools:
  issue_refund:
    input: { type: object, properties: { orderId: { type: string }, amount: { type: number, maximum: 8 } } }
    rules: [{ require: ${rule} }]
  other_refund:
    approval: never
    input: { type: object, properties: { orderId: { type: string }, amount: { type: number } } }
`;
const guard = (more: object) => ({ options: { policyName: randomUUID() }, ...more });
const another = (name: string, { id }, amount: number) => call(name, { orderId: id, amount });

test.concurrent.each(['Agent 3', 'Agent 2', 'MCP'] as const)(
	'under %s, watching lets through what would ask, be denied, be invalid or be unknown',
	async (entry) => {
		const order = stage.shop.addOrder();
		const { send } = await publishGuarded(stage, entry, {
			guard: guard({ watch: true, registrySource: 'text', registry: registry('args.amount < 2') }),
			tools: [refundTool(stage), refundTool(stage, 'unlisted')],
		});
		const calls = [
			refund(order, 1),
			refund(order, 4),
			refund(order, 9),
			another('unlisted', order, 20),
		];
		expect(codes(await send(calls.map((one) => [one])))).toEqual(['ran', 'ran', 'ran', 'ran']);
		expect(order.refunded).toBe(34);
	},
);

test.concurrent(
	'a typo stops its own tool, and the form limits the other by calendar month',
	async () => {
		const order = stage.shop.addOrder();
		const { send } = await publishGuarded(stage, 'Agent 3', {
			guard: guard({
				registrySource: 'text',
				registry: registry('args.ammount < 2'),
				limits: { limit: [{ measure: 'sum', field: 'amount', max: '5', window: 'month' }] },
			}),
			tools: [refundTool(stage), refundTool(stage, 'other_refund')],
		});
		const calls = [refund(order, 1), ...[3, 4].map((sum) => another('other_refund', order, sum))];
		const answers = await send(calls.map((one) => [one]));
		expect(codes(answers)).toEqual(['tool_disabled', 'ran', 'limit_exceeded']);
		expect(JSON.stringify(answers)).toMatch(/registry line 5.*retryAfterSeconds/);
		expect(order.refunded).toBe(3);
	},
);

test.concurrent('a limit on the form asks a person for the part that does not fit', async () => {
	const order = stage.shop.addOrder();
	const limit = { measure: 'sum', field: 'amount', max: '5', window: 'day', whenExceeded: 'ask' };
	const { start } = await publishGuarded(stage, 'Agent 2', {
		guard: guard({ limits: { limit: [limit] }, approvers: 'boss@acme.example' }),
		tools: [refundTool(stage)],
		notify: true,
	});
	const { answers, execution } = await start([[refund(order, 3)], [refund(order, 4)]]);
	expect([execution.status, ...codes(answers)]).toEqual(['waiting', 'ran', 'approval_pending']);
	expect(order.refunded).toBe(3);
});
