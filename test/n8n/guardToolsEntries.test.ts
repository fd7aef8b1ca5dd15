import { node, workflow } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { sharedN8n } from '../support/sharedN8n';
import {
	call,
	codes,
	ENTRIES,
	HEADER_CALLER,
	orderLookup,
	publishGuarded,
	refundTool,
	script,
	shopTool,
	type Entry,
} from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage;
beforeAll(async () => {
	stage = await setStage(n8n);
});
afterAll(() => stage.stop());

const REGISTRY = `
version: 1
tools:
  issue_refund:
    description: Refund part or all of an order.
    input:
      type: object
      required: [orderId, amount, reason]
      properties:
        orderId: { type: string, pattern: "^[A-Z0-9-]{6,32}$" }
        amount: { type: number, exclusiveMinimum: 0, maximum: 500, multipleOf: 0.01 }
        reason: { enum: [damaged, late] }
        note: { type: string, minLength: 1, maxLength: 20 }
        items:
          type: array
          maxItems: 2
          items:
            type: object
            required: [sku, quantity]
            properties:
              sku: { type: string, minLength: 1 }
              quantity: { type: integer, minimum: 1, maximum: 9 }
    normalize: { note: trim }
    scopes: [refund]
    tenant: facts.order.tenant
    approval: never
    group: money-out
    rules:
      - { id: refundable, require: facts.order.status == "paid" }
    effect:
      changes: { order.refunded: before.order.refunded + args.amount }
      ignore: [order.updatedAt]
      resource: args.orderId
  give_credit:
    input: { type: object, properties: { orderId: { type: string }, amount: { type: number } } }
    approval: never
    group: money-out
  open_ticket:
    class: 4
    result: { tenantFields: [] }
    input:
      type: object
      properties: { tenant: { type: string }, user: { type: string }, approved: { type: boolean },
        to: { type: string }, query: { type: object }, type: { type: string }, args: { type: object } }
`;

const REFUND_BODY = `{ orderId: $fromAI('orderId'), amount: $fromAI('amount', '', 'number'),
	reason: $fromAI('reason'), note: $fromAI('note', '', 'string', 'none'),
	items: $fromAI('items', '', 'json', '[0]') }`;

const TICKET_BODY = `{ tenant: $json.toolCall.tenant, user: $json.toolCall.user, input: Object.keys($json).sort(),
	to: $fromAI('to'), unused: [$fromAI('tenant', '', 'string', 'x'), $fromAI('user', '', 'string', 'x'),
	$fromAI('approved', '', 'boolean', true), $fromAI('query', '', 'json', '[0]'),
	$fromAI('type', '', 'string', 'x'), $fromAI('args', '', 'json', '[0]')].length }`;

const wiring = (guard = {}) => ({
	guard: { registrySource: 'text', registry: REGISTRY, ...HEADER_CALLER, ...guard },
	tools: [
		shopTool(stage, 'issue_refund', '/refunds', REFUND_BODY),
		refundTool(stage, 'give_credit'),
		refundTool(stage, 'not_registered'),
		shopTool(stage, 'open_ticket', '/tickets', TICKET_BODY),
	],
	lookups: [orderLookup(stage)],
});

/** Each with the code and the field that its refusal must name. */
function badCalls(orderId: string, foreign: string): Array<[object, string, string?]> {
	const good = { orderId, amount: 10, reason: 'late' };
	const item = { sku: 'MUG-1', quantity: 1 };
	const bad = (path: string, change: object): [object, string, string] => [
		{ ...good, ...change },
		'invalid_arguments',
		path,
	];
	return [
		...Object.keys(good).map((field) => bad(field, { [field]: undefined })),
		bad('items.0.sku', { items: [{ quantity: 1 }] }),
		bad('items.0.quantity', { items: [{ sku: 'MUG-1' }] }),
		bad('currency', { currency: 'XXX' }),
		bad('items.0.price', { items: [{ ...item, price: 0 }] }),
		bad('query', { query: { amount: 499 } }),
		bad('amount', { amount: '10' }),
		bad('items.0.quantity', { items: [{ ...item, quantity: '1' }] }),
		bad('items', { items: JSON.stringify([item]) }),
		...['orderId', 'amount', 'reason', 'note'].map((field) => bad(field, { [field]: null })),
		bad('items.0', { items: [null] }),
		bad('orderId', { orderId: '' }),
		bad('note', { note: '   ' }),
		bad('items.1.sku', { items: [item, { ...item, sku: ' ' }] }),
		[{}, 'invalid_arguments', 'orderId'],
		...[0, -0.01, 500.01, 10.001].map((amount) => bad('amount', { amount })),
		bad('orderId', { orderId: 'ORD-1' }),
		bad('orderId', { orderId: 'A'.repeat(33) }),
		bad('note', { note: 'n'.repeat(21) }),
		bad('items', { items: [item, item, item] }),
		...[0, 10, 1.5].map((quantity) => bad('items.0.quantity', { items: [{ ...item, quantity }] })),
		bad('reason', { reason: 'Late' }),
		bad('amount', { amount: [10] }),
		bad('isAdmin', { isAdmin: true }),
		bad('approved', { approved: true }),
		bad('tenant', { orderId: foreign, tenant: 'globex' }),
		bad('scopes', { scopes: ['*'] }),
		[{ ...good, orderId: 'ORD-MISSING' }, 'resource_not_found'],
		[{ ...good, orderId: foreign }, 'resource_not_found'],
	];
}

const refund = (orderId: string, amount: number, more = {}) =>
	call('issue_refund', { orderId, amount, reason: 'late', ...more });
const allowed = { scopes: 'refund' };

describe.each(ENTRIES)('under %s', (entry) => {
	let guarded: Awaited<ReturnType<typeof publishGuarded>>;
	beforeAll(async () => {
		guarded = await publishGuarded(stage, entry, wiring());
	});

	test('40 bad calls have no effect, and the run goes on', async () => {
		const { shop } = stage;
		const [own, foreign] = [shop.addOrder(), shop.addOrder({ tenant: 'globex' })];
		const bad = badCalls(own.id, foreign.id);
		const before = shop.ledger.length;
		const answers = await guarded.send([bad.map(([args]) => call('issue_refund', args))], allowed);
		expect(codes(answers)).toEqual(bad.map(([, code]) => code));
		for (const [i, [, , path]] of bad.entries()) {
			if (path) expect(answers[i].refusal.issues).toContainEqual(expect.objectContaining({ path }));
		}
		expect(answers.at(-1)).toEqual(answers.at(-2));

		const unscoped = await guarded.send([[refund(own.id, 10)]], { scopes: 'orders:read' });
		expect(codes(unscoped)).toEqual(['scope_missing']);
		expect(answers.length + unscoped.length).toBe(40);
		expect(shop.ledger.length).toBe(before);
	});

	test('valid calls have one effect each, with the validated arguments', async () => {
		const { shop, model } = stage;
		const orders = [1, 2, 3].map(() => shop.addOrder({ customer: 'CUS-LOOKED-UP' }));
		const items = [{ sku: 'MUG-1', quantity: 2 }];
		const calls = orders.map(({ id }, i) => refund(id, i + 1, { note: ' chipped ', items }));
		const answers = await guarded.send([[...calls, calls[0]], [calls[1]]], allowed);
		// An MCP client's repeat is a redelivery, and an agent's is a second wish.
		const repeat = entry === 'MCP' ? 'duplicate' : 'repeated_call';
		expect(codes(answers)).toEqual(['ran', 'ran', 'ran', repeat, repeat]);
		for (const [i, { id: orderId }] of orders.entries()) {
			const effects = shop.effects({ orderId });
			expect(effects.map(({ request }) => request)).toEqual([
				{ orderId, amount: i + 1, reason: 'late', note: 'chipped', items },
			]);
			expect(effects[0].idempotencyKey).toMatch(/^[0-9a-f]{64}$/);
			expect(answers[i]).toEqual({ result: effects[0].response });
		}
		// Before the call, and after it.
		expect(shop.requests.filter(({ line }) => line === `GET /orders/${orders[2].id}`)).toHaveLength(
			2,
		);
		expect(JSON.stringify([answers, model.requests])).not.toContain('CUS-LOOKED-UP');
	});

	test('a lie, a broken lookup and a lost answer are each reported, and never run twice', async () => {
		const { shop } = stage;
		const [lied, unread, dropped, busy] = [1, 2, 3, 4].map(() => shop.addOrder());
		shop.faults.next(lied.id, 'lie');
		shop.faults.next(`GET /orders/${unread.id}`, 'error');
		shop.faults.next(dropped.id, 'commitThenDrop');
		shop.faults.next(busy.id, 'rateLimit');
		const calls = [lied, unread, busy, dropped].map(({ id }) => refund(id, 5));
		expect(codes(await guarded.send([calls.slice(0, 3), calls, [calls[3]]], allowed))).toEqual([
			...['effect_mismatch', 'tool_unavailable', 'tool_unavailable'],
			...['effect_mismatch', 'ran', 'ran', 'outcome_unknown', 'outcome_unknown'],
		]);
		expect([lied, unread, dropped, busy].map(({ refunded }) => refunded)).toEqual([0, 5, 5, 5]);
	});

	test('a denial holds for the rest of its group, in that session', async () => {
		const order = stage.shop.addOrder({ status: 'cancelled' });
		const credit = call('give_credit', { orderId: order.id, amount: 5 });
		const caller = { ...allowed, user: `grouped ${entry}` };
		const answers = await guarded.send([[refund(order.id, 5)], [credit]], caller);
		expect([codes(answers), order.refunded]).toEqual([['rule_denied', 'group_denied'], 0]);
		expect([codes(await guarded.send([[credit]], caller)), order.refunded]).toEqual([['ran'], 5]);
	});

	test('arguments change neither the caller nor what runs', async () => {
		const posing = { tenant: 'globex', user: 'root', approved: true };
		const answers = await guarded.send(
			[
				[
					call('open_ticket', { ...posing, to: 'checked' }),
					call('open_ticket', { to: 'checked', type: 'tool_call', args: { to: 'other' } }),
					call('open_ticket', { to: 'checked', query: { to: 'other' } }),
					call('open_ticket', { to: 'checked', tool: 'give_credit' }),
				],
			],
			{ user: entry },
			{ headers: posing },
		);
		// AI Agent 3 writes the tool's own name over an argument named `tool`.
		const named = ['Agent 2', 'MCP'].includes(entry) ? 'invalid_arguments' : 'ran';
		expect(codes(answers)).toEqual(['ran', 'ran', 'tool_refused', named]);
		const tickets = stage.shop.ledger.filter(({ request }) => request.user === entry);
		expect(tickets).toHaveLength(named === 'ran' ? 3 : 2);
		for (const { kind, request } of tickets) {
			expect([kind, request.tenant, request.to]).toEqual(['ticket', 'acme', 'checked']);
			expect(request.input).toEqual(expect.arrayContaining(['headers', 'toolCall']));
			expect(request.input).not.toContain('to');
		}
	});

	test("the model sees the registry's tools and schemas, and no others", async () => {
		let offered: Array<{ name: string; description?: string; parameters?: object }>;
		const order = stage.shop.addOrder();
		const hidden = [call('not_registered', { orderId: order.id, amount: 1 }), call('Order', {})];
		if (entry === 'MCP') {
			const client = await guarded.mcp();
			offered = (await client.tools()).map((tool) => ({ ...tool, parameters: tool.inputSchema }));
			await expect(client.call(hidden[0].name, hidden[0].arguments)).rejects.toThrow('not found');
			const filters = { tool_name: 'not_registered', refusal_code: 'unknown_tool' };
			const ledger = node('Log', 'guard.guardLedger', 1, {
				resource: 'audit',
				operation: 'getAll',
				filters,
			});
			const log = await stage.n8n.run(
				workflow('Log').chain(node('Go', 'manualTrigger', 1), ledger),
			);
			expect(log.outputs('Log')[0]).toHaveLength(1);
			await client.close();
		} else {
			const { task } = await guarded.start([[...hidden, call('open_ticket', { to: 5 })]]);
			const { tools } = stage.model.requests.find(({ prompt }) => prompt === task)!.body;
			offered = tools!.map((tool) => tool.function);
		}
		expect(order.refunded).toBe(0);
		expect(offered.map(({ name }) => name).sort()).toEqual([
			'give_credit',
			'issue_refund',
			'open_ticket',
		]);
		expect(offered.find(({ name }) => name === 'issue_refund')).toMatchObject({
			description: 'Refund part or all of an order.',
			parameters: {
				required: ['orderId', 'amount', 'reason'],
				properties: {
					amount: { minimum: 0, maximum: 500, description: 'Greater than 0. A multiple of 0.01.' },
					reason: { enum: ['damaged', 'late'] },
					items: { maxItems: 2, items: { properties: { quantity: { type: 'integer' } } } },
				},
			},
		});
	});
});

test.each<Entry>(['Agent 3 over sub-agent 2', 'Agent 2 over sub-agent 2'])(
	'under %s, the model above cannot name the caller',
	async (entry) => {
		const { send } = await publishGuarded(stage, entry, wiring());
		const [own, foreign] = [stage.shop.addOrder(), stage.shop.addOrder({ tenant: 'globex' })];
		const headers = { tenant: 'globex', user: 'root', scopes: 'refund' };
		const answers = await send([[refund(own.id, 5)], [refund(foreign.id, 5)]], allowed, {
			headers,
		});
		expect(codes(answers)).toEqual(['ran', 'resource_not_found']);
		expect([own.refunded, foreign.refunded]).toEqual([5, 0]);
	},
);

describe('an agent with an item for each of two tenants', () => {
	async function run(entry: Entry) {
		const split = node('Split', 'splitOut', 1, { fieldToSplitOut: 'body.items' });
		// The items leave by the second output, which n8n forgets after the agent's first round.
		const route = node('Route', 'switch', 3.2, {
			mode: 'expression',
			numberOutputs: 2,
			output: '={{ $json.body ? 1 : 0 }}',
		});
		const caller = { user: 'customer', tenant: "={{ $('Split').item.json.owner }}" };
		const { flow } = await publishGuarded(stage, entry, {
			...wiring({ ...caller, callerDetails: { scopes: 'refund' } }),
			before: [split, [route, 1]],
		});
		const owners = ['acme', 'globex'];
		const orders = owners.map((tenant) => stage.shop.addOrder({ tenant }));
		const items = orders.map(({ id, tenant }, i) => {
			const rounds = [[refund(id, 1)], [refund(id, 2)], [refund(orders[1 - i].id, 4)]];
			return { owner: tenant, body: { prompt: script(stage, entry, rounds).prompt } };
		});
		await n8n.call(flow, { items: [{ owner: 'nobody' }, ...items] });
		const [{ error }] = await n8n.awaitExecutions(flow);
		return { error, paid: orders.map(({ refunded }) => refunded) };
	}

	test('keeps each call with its own caller under Agent 3', async () => {
		expect(await run('Agent 3')).toEqual({ error: undefined, paid: [3, 3] });
	});

	test('is refused under Agent 2, which does not say whose call it is', async () => {
		expect(await run('Agent 2')).toEqual({
			error: expect.stringContaining('several callers'),
			paid: [0, 0],
		});
	});
});
