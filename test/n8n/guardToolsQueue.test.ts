import { randomBytes, randomUUID } from 'node:crypto';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, workflow, type Credential } from '../../harness/n8n/workflow';
import { decide } from '../../harness/reviewForm';
import { startPostgres } from '../../harness/services/postgres';
import { startRedis } from '../../harness/services/redis';
import { setStage, type Stage } from '../../harness/stage';
import type { Order } from '../../harness/standIns/shop/shopData';
import {
	codes,
	ENTRIES,
	HEADER_CALLER,
	linkFor,
	orderLookup,
	publishGuarded,
	refund,
	refundTool,
	type Entry,
} from './guardedAgent';

const REGISTRY = `
tools:
  issue_refund:
    input: { type: object, properties: { orderId: { type: string }, amount: { type: number } } }
    tenant: facts.order.tenant
    rules: [{ id: large, askWhen: args.amount > 100 }]
`;

const running: Array<{ stop(): Promise<void> }> = [];
let stage: Stage;
let credential: Credential;

async function kept<Service extends (typeof running)[number]>(starting: Promise<Service>) {
	running.unshift(await starting);
	return await starting;
}

beforeAll(async () => {
	const [postgres, redis] = [await kept(startPostgres()), await kept(startRedis())];
	const n8n = await kept(startN8n({ queue: { postgres, redis } }));
	await n8n.startWorker();
	stage = await kept(setStage(n8n));
	credential = await n8n.createCredential('toolGuardApi', {
		...postgres,
		store: 'postgres',
		tls: 'disable',
		secret: randomBytes(32).toString('hex'),
		registry: REGISTRY,
	});
	const settings = { credentials: [credential] };
	const inbox = node('Inbox', 'guard.approvalInboxTrigger', 1, { path: 'inbox' }, settings);
	await n8n.publish(workflow('Inbox').chain(inbox));
}, 900_000);

afterAll(async () => {
	for (const service of running) await service.stop();
});

const publish = (entry: Entry, guard = {}) =>
	publishGuarded(stage, entry, {
		credential,
		guard: {
			...HEADER_CALLER,
			registrySource: 'credential',
			approvers: 'finance@example.com',
			options: { inboxPath: 'inbox' },
			...guard,
		},
		tools: [refundTool(stage)],
		lookups: [orderLookup(stage)],
		notify: true,
	});

async function approve({ id }: Order) {
	expect((await decide(await linkFor(stage, id), ['approve'])).status).toBe(200);
}

test.each(ENTRIES)(
	'under %s, a worker refuses bad calls and runs a good one once',
	async (entry) => {
		const { send } = await publish(entry);
		const [own, foreign] = [stage.shop.addOrder(), stage.shop.addOrder({ tenant: 'globex' })];
		const calls = [refund(own, '5'), refund(foreign, 5), refund(own, 5)];
		expect(codes(await send([[...calls, refund(own, 5)]]))).toEqual([
			'invalid_arguments',
			'resource_not_found',
			'ran',
			entry === 'MCP' ? 'duplicate' : 'repeated_call',
		]);
		expect([own.refunded, foreign.refunded]).toEqual([5, 0]);
	},
);

test('a paused agent goes on after the main process has taken the approval', async () => {
	const { start } = await publish('Agent 3');
	const order = stage.shop.addOrder();
	const run = await start([[refund(order, 600)]]);
	expect([run.execution.status, order.refunded]).toEqual(['waiting', 0]);
	await approve(order);
	await stage.n8n.awaitExecution(run.execution.id, ['success', 'error']);
	expect([codes(run.answers), order.refunded]).toEqual([['ran'], 600]);
});

test('under MCP, a call is pending, and once approved it runs before any repeat', async () => {
	const { send } = await publish('MCP');
	const [order, caller] = [stage.shop.addOrder(), { user: randomUUID() }];
	const sent = async () => [codes(await send([[refund(order, 600)]], caller)), order.refunded];
	expect(await sent()).toEqual([['approval_pending'], 0]);
	await approve(order);
	expect(await sent()).toEqual([['duplicate'], 600]);
});

test('forms describe the tool, and add a rule and a limit', async () => {
	const argument = [{ name: 'orderId' }, { name: 'amount', type: 'money', maximum: '50' }];
	const { send } = await publish('Agent 3', {
		registrySource: 'fields',
		tools: { tool: [{ name: 'issue_refund', ask: 'rules', arguments: { argument } }] },
		rules: { rule: [{ when: 'expression', expression: 'facts.order.status != "paid"' }] },
		limits: { limit: [{ measure: 'sum', field: 'amount', max: '30' }] },
	});
	const [paid, cancelled] = [stage.shop.addOrder(), stage.shop.addOrder({ status: 'cancelled' })];
	const calls = [refund(paid, 50.01), refund(cancelled, 5), refund(paid, 20), refund(paid, 11)];
	expect(codes(await send([calls]))).toEqual([
		'invalid_arguments',
		'rule_denied',
		'ran',
		'limit_exceeded',
	]);
	expect([paid.refunded, cancelled.refunded]).toEqual([20, 0]);
});
