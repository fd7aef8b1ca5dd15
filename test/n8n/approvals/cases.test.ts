import { node, webhook, workflow } from '../../../harness/n8n/workflow';
import { decide, verdictFields } from '../../../harness/reviewForm';
import { startMcpServer } from '../../../harness/standIns/mcpServer';
import { sharedN8n } from '../../support/sharedN8n';
import { gate, REFUND_REGISTRY, refundCall, validate } from '../gates';
import { entry, FINANCE, openOffice, pageText, type Office } from './office';

// No workflow here has an inbox, so every page is that of the gate itself.

const n8n = sharedN8n();
const [ANN, BOB, CY] = ['ann', 'bob', 'cy'].map((name) => `${name}@example.com`);
let office: Office, single, quorum, ledger;

beforeAll(async () => {
	office = await openOffice(n8n);
	const limited = `${REFUND_REGISTRY}    limits: [{ id: daily, per: caller.user, sum: args.amount, max: 1000, window: 1d }]\n`;
	const fromToken = {
		registry: REFUND_REGISTRY.replace('expires: 1h', 'expires: 1h, quorum: 2'),
		callerSource: 'jwt',
		claims: '={{ $json.body.claims ?? { sub: "customer", tenant: "acme" } }}',
	};
	const three = {
		approvers: `={{ $('Webhook').item.json.body.third ?? '${CY}' }}, ${ANN}, ${BOB}`,
	};
	const by = { resource: 'approval', by: 'operator', reason: 'A mistake' };
	const reopen = { ...by, operation: 'reopen', reopenId: '={{ $json.body.id }}' };
	[single, quorum, ledger] = await Promise.all(
		[
			office.refundFlow('One approver', {}, { registry: limited }),
			office.refundFlow('Two of three', three, fromToken),
			workflow('Reopen').chain(webhook(), node('Ledger', 'guard.guardLedger', 1, reopen)),
		].map((flow) => n8n.publish(flow)),
	);
});
afterAll(() => office.stop());

const request = (amounts: number[], body = {}) =>
	office.request(amounts, { user: crypto.randomUUID(), ...body });
const idsIn = (html) => verdictFields(html).map((field) => field.split(':')[1]);
const refusals = (execution) =>
	['Policy', 'Gate']
		.flatMap((name) => (execution.ran(name) ? execution.outputs(name)[0] : []))
		.map(({ refusal }) => refusal);

/** Opens a page now, to be sent later. */
async function openPage(link: string) {
	const html = await pageText(link);
	const [[field], [id]] = [verdictFields(html), idsIn(html)];
	return async (verdict: string, amount?: string) => {
		const body = new URLSearchParams({ [field]: verdict });
		if (amount) body.set(`edit:${id}:amount`, amount);
		return await (await fetch(link, { method: 'POST', body })).text();
	};
}

test.concurrent('a "no" holds against a smaller call, as typed, until it is reopened', async () => {
	const refund = request([700]);
	const waiting = await refund.deliver(single);
	const again = async (amount) => {
		refund.body.call = [refundCall(refund.orders[0].id, amount)];
		return refusals(await refund.deliver(single));
	};
	expect(await again(500)).toMatchObject([{ code: 'approval_pending' }]);

	const link = await refund.link();
	const [id] = idsIn(await pageText(link));
	const reason = 'Wrong password: 1️⃣ check failed ❤️ 👩‍👩‍👧 — “token: none”';
	await decide(link, ['reject'], { [`reason:${id}`]: reason });
	await office.ended(waiting);
	expect(await pageText(link)).toContain(reason);
	expect([await again(0.01), refund.paid()]).toMatchObject([
		[{ code: 'approval_rejected', message: expect.stringContaining(reason) }],
		[],
	]);

	await n8n.call(ledger, { id });
	expect([await again(500), refund.paid()]).toEqual([[], [500]]);
	expect(await pageText(link)).toMatch(/Reopened by.*operator.*A mistake/s);
});

test.concurrent('a double tap, a reload and a late answer each show the outcome', async () => {
	const refund = request([700]);
	const waiting = await refund.deliver(quorum);
	const links = await Promise.all([ANN, BOB, CY].map((name) => refund.link(name)));
	const [ann, bob, cy] = await Promise.all(links.map(openPage));
	await ann('approve');
	for (const html of await Promise.all([bob('approve'), bob('approve')]))
		expect(html).toMatch(/Approved(, not run yet|, running now| and done)/);
	await office.ended(waiting);

	const pages = [await ann('approve'), await pageText(links[2]), await cy('reject')];
	pages.push(await bob('approve', '400'));
	expect(pages.map((html) => [/Approved and done/.test(html), /too late/.test(html)])).toEqual([
		[true, false],
		[true, false],
		[true, true],
		[true, true],
	]);
	expect(refund.paid()).toEqual([700]);
});

test.concurrent.each([
	['the shop answers 500', 'outcome not known', (id) => office.shop.faults.next(id, 'error')],
	['the shop is busy', 'but not done', (id) => office.shop.faults.next(id, 'rateLimit')],
	[
		'the second lookup is cut off',
		'but not done',
		(id) => office.shop.faults.next(`GET /orders/${id}`, 'drop'),
	],
])('the page tells the truth when %s', async (_, words, spoil) => {
	const refund = request([600]);
	const waiting = await refund.deliver(single);
	spoil(refund.orders[0].id);
	await decide(await refund.link(), ['approve']);
	await office.ended(waiting);
	expect([/Approved[^<]*/.exec(await pageText(await refund.link()))![0], refund.paid()]).toEqual([
		`Approved, ${words}`,
		[],
	]);
});

test.concurrent('a batch keeps what was typed, and says which call a limit stopped', async () => {
	const user = crypto.randomUUID();
	const [refund, other] = [request([600, 700], { user }), request([450], { user })];
	const link = () => refund.link();
	const waiting = await refund.deliver(single);
	const [first, second] = idsIn(await pageText(await link()));
	const typed = { [`edit:${first}:amount`]: '520', [`edit:${second}:amount`]: 'ten' };
	expect((await decide(await link(), ['later', 'approve'], typed)).html).toMatch(
		/value="520".*value="ten"/s,
	);

	await other.deliver(single);
	await decide(await link(), ['approve', 'approve'], { [`edit:${first}:amount`]: '520' });
	await office.ended(waiting);
	expect([other.paid(), refund.paid()]).toEqual([[450], [520]]);
	expect(await pageText(await link())).toMatch(/Approved and done.*Approved, but not done.*limit/s);
});

test.concurrent(
	'a failed mail leaves two to decide, and no mail holds a live address',
	async () => {
		const user = '[me](http://a.example) ann.lee@shop.example';
		const refund = request([600], {
			third: 'gone@example.com',
			claims: { sub: user, tenant: 'acme' },
		});
		office.sink.refused.push('gone@example.com');
		const waiting = await refund.deliver(quorum);
		const [{ text, html }, ...others] = refund.mails();
		expect([others.length, text.match(/https?:|@|\]\(/g), html.match(/href=/g)]).toEqual([
			1,
			['http:'],
			['href='],
		]);
		expect(text).not.toMatch(/\(at\)|\(\.\)|args\b/);
		for (const name of [ANN, BOB]) await decide(await refund.link(name), ['approve']);
		await office.ended(waiting);
		expect(refund.paid()).toEqual([600]);
	},
);

test.concurrent("an approver whose token asks gets no link, whatever its 'sub'", async () => {
	const claims = { sub: 'auth0|7', tenant: 'acme', email: 'Ann@Example.com' };
	const refund = request([600], { claims });
	await refund.deliver(quorum);
	expect(refund.mails().flatMap(({ to }) => to)).toEqual([CY, BOB]);
});

test.concurrent('an MCP tool on Notify that fails is a failed notification', async () => {
	const inputSchema = { type: 'object' as const, properties: { text: { type: 'string' } } };
	const server = await startMcpServer([{ name: 'post', inputSchema }]);
	server.failure.text = 'No such channel';
	try {
		const [flow, approval] = [workflow('MCP notifies'), gate({ approvers: FINANCE })];
		const client = { endpointUrl: server.url, serverTransport: 'httpStreamable' };
		flow
			.chain([office.check(flow, entry()), 2], approval)
			.attach(node('Chat', 'ai.mcpClientTool', 1.4, client), 'ai_tool', approval);
		office.payOut(flow, [approval, 1]);
		const { error } = await request([600]).deliver(await n8n.publish(flow));
		expect([error, server.calls.length]).toEqual([expect.stringContaining('No such channel'), 1]);
	} finally {
		await server.stop();
	}
});

test.concurrent('small payments on the same order leave an open request good', async () => {
	const refund = request([600]);
	const waiting = await refund.deliver(single);
	for (const amount of [5, 6]) {
		await request([], { call: refundCall(refund.orders[0].id, amount) }).deliver(single);
	}
	await decide(await refund.link(), ['approve']);
	await office.ended(waiting);
	expect(refund.paid()).toEqual([5, 6, 600]);
});

test.concurrent(
	"a gate's page outlasts a new version, and serves no other gate's link",
	async () => {
		const saved = await n8n.publish(office.refundFlow('Published twice'));
		const [refund, other] = [request([600]), request([600])];
		const [waiting] = await Promise.all([refund.deliver(saved), other.deliver(single)]);
		const link = await refund.link();
		const borrowed = new URL(new URL(await other.link()).search, link);
		expect((await fetch(borrowed)).status).toBe(404);

		const renamed = JSON.parse(JSON.stringify(saved).replaceAll('"Gate"', '"Ask"'));
		renamed.nodes.find(({ name }) => name === 'Ask').parameters.approvers = ANN;
		await n8n.republish(renamed);
		// Nobody has to open the old link for the new approver to be asked.
		await refund.link(ANN);
		expect(await pageText(link)).toContain('no longer yours');
		expect(refund.paid()).toEqual([]);
		expect((await decide(await refund.link(ANN), ['approve'])).status).toBe(200);
		await office.ended(waiting);
		expect(refund.paid()).toEqual([600]);
	},
);

test.concurrent('someone who is taken out of the registry loses their link', async () => {
	const naming = (people) =>
		REFUND_REGISTRY.replace('expires:', `approvers: [${people}], expires:`);
	const data = { registrySource: 'text', registry: naming([ANN, BOB]), store: 'embedded' };
	const credential = await n8n.createCredential('toolGuardApi', data);
	const flow = office.refundFlow('In the registry', {}, { registrySource: 'credential' });
	// The later gates have no credential of their own, as in the editor.
	Object.assign(
		flow.nodes.find(({ name }) => name === 'Validate')!,
		validate({ registrySource: 'credential' }, { credentials: [credential] }),
	);
	const refund = request([600]);
	const waiting = await refund.deliver(await n8n.publish(flow));
	const ann = await openPage(await refund.link(ANN));
	const changed = { ...credential, data: { ...data, registry: naming([BOB]) } };
	await n8n.rest('PATCH', `/credentials/${credential.id}`, changed);
	for (const verdict of ['approve', 'reject'])
		expect(await ann(verdict)).toContain('no longer yours');
	await decide(await refund.link(BOB), ['approve']);
	await office.ended(waiting);
	expect(refund.paid()).toEqual([600]);
});

test.concurrent("the editor does not stop to listen at a published gate's page", async () => {
	const flow = office.refundFlow('Also run by hand');
	const start = node('Start', 'scheduleTrigger', 1.2, {
		rule: { interval: [{ field: 'months' }] },
	});
	Object.assign(flow.nodes[0], { ...start, name: flow.nodes[0].name });
	const { id } = await n8n.publish(flow);
	const destinationNode = { nodeName: 'Gate', mode: 'inclusive' };
	expect(await n8n.rest('POST', `/workflows/${id}/run`, { destinationNode })).toEqual({
		executionId: expect.any(String),
	});
});
