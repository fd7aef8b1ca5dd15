import { startN8n, type N8n } from '../../../harness/n8n/startN8n';
import { node, webhook, workflow } from '../../../harness/n8n/workflow';
import { decide, linkIn } from '../../../harness/reviewForm';
import { startMailSink } from '../../../harness/standIns/mailSink';
import { waitFor } from '../../../harness/waitFor';
import { launchBrowser } from '../../support/browser';
import { startService } from '../anyService';
import { mailApprover, REFUND_REGISTRY } from '../gates';
import { FINANCE, inboxTrigger, openOffice, pageText, type Office } from './office';
import { IDENTITY_HEADER, startProxy } from './proxy';

const LEAD = 'lead@example.com';
let n8n: N8n, office: Office, proxy, flows, before, batch;

/** Run Tool Call, on one call that runs at once and one that waits. */
async function startBatch() {
	const [service, sink] = await Promise.all([startService(), startMailSink()]);
	const { url, received } = service.endpoint();
	const run = node('Run', 'guard.runToolCall', 1, {
		rules: { rule: [{ field: 'amount', value: '500', action: 'ask' }] },
		approvers: FINANCE,
		options: { inputField: 'body' },
	});
	const pay = node('Pay', 'httpRequestTool', 4.3, {
		method: 'POST',
		url: `=${url}/{{ $fromAI('amount', '', 'number') }}`,
	});
	const flow = await n8n.publish(
		workflow('Batch')
			.chain(webhook({ responseMode: 'onReceived' }), run)
			.attach(pay, 'ai_tool', run)
			.attach(mailApprover(await n8n.createCredential('smtp', sink.credential)), 'ai_tool', run, 2),
	);
	await n8n.call(
		flow,
		[600, 5].map((amount) => ({ tool: 'Pay', arguments: { amount } })),
	);
	const [{ id }] = await n8n.awaitExecutions(flow, 1, ['waiting']);
	const stop = () => Promise.all([service.stop(), sink.stop()]);
	return { id, received, link: linkIn(await sink.awaitMail()), stop };
}

/** Requests are opened, and n8n is then restarted behind a proxy. */
beforeAll(async () => {
	n8n = await startN8n();
	[office, proxy] = await Promise.all([openOffice(n8n), startProxy(n8n.url)]);

	const registry = REFUND_REGISTRY.replace('expires: 1h', 'expires: 1h, quorum: 2');
	const quorum = office.refundFlow('Quorum', { approvers: `${FINANCE}, ${LEAD}` }, { registry });
	const plain = office.refundFlow('Then a Wait node');
	// No path can hold this ID, so the gate has only the execution's own page.
	plain.nodes.find(({ name }) => name === 'Gate')!.id = 'the gate';
	const verifying = plain.nodes.find(({ name }) => name === 'Verify')!;
	plain.chain([verifying, 1], node('Wait', 'wait', 1.1, { resume: 'webhook' }));
	const options = { identityHeader: IDENTITY_HEADER, inboxPath: 'approvals' };
	const sso = office.refundFlow('SSO', { options }).chain(inboxTrigger('approvals'));
	flows = {};
	for (const [name, flow] of Object.entries({ quorum, plain, sso })) {
		flows[name] = await n8n.publish(flow);
	}

	const refund = office.request([600]);
	before = { refund, waiting: await refund.deliver(flows.quorum) };
	await decide(await refund.link(FINANCE), ['approve']);
	batch = await startBatch();
	await n8n.restart({ N8N_WEBHOOK_URL: proxy.url });
	await Promise.all([n8n.untilLive(flows.plain), n8n.untilLive(flows.sso)]);
}, 900_000);
afterAll(() => Promise.all([n8n?.stop(), office?.stop(), proxy?.stop(), batch?.stop()]));

test('a wait, its links and its votes survive a restart', async () => {
	const { refund, waiting } = before;
	expect(refund.paid()).toEqual([]);
	expect(await pageText(await refund.link(LEAD))).toContain('1 of 2 approvals');
	await decide(await refund.link(LEAD), ['approve']);
	expect((await office.ended(waiting)).status).toBe('success');
	expect([refund.paid(), refund.mails().length]).toEqual([[600], 2]);
});

test("Run Tool Call's waiting call survives it too, and the other is not repeated", async () => {
	await decide(batch.link, ['approve']);
	expect((await n8n.awaitExecution(batch.id, ['success', 'error'])).status).toBe('success');
	expect(batch.received.map(({ path }) => path)).toEqual(['5', '600']);
});

test('a link works under a path prefix, and later wakes no other node', async () => {
	const refund = office.request([600]);
	const { id } = await refund.deliver(flows.plain);
	const link = await refund.link();
	expect(link.startsWith(proxy.url)).toBe(true);
	await decide(link, ['approve']);
	await waitFor('the Wait node', async () => {
		const execution = await n8n.execution(id);
		return execution.status === 'waiting' && execution.ran('Wait');
	});
	expect(refund.paid()).toEqual([600]);
	expect((await fetch(link)).status).toBe(404);
});

test("behind SSO a link is not enough, and the browser's form carries the sign-in", async () => {
	const refund = office.request([600]);
	const waiting = await refund.deliver(flows.sso);
	const link = await refund.link();
	for (const headers of [{ [IDENTITY_HEADER]: FINANCE }, { cookie: `signedIn=${LEAD}` }]) {
		expect((await fetch(link, { headers })).status).toBe(403);
	}

	const browser = await launchBrowser();
	try {
		const context = await browser.newContext();
		context.setDefaultTimeout(120_000);
		await context.addCookies([
			{ name: 'signedIn', value: FINANCE, url: proxy.url, sameSite: 'Lax' },
		]);
		const page = await context.newPage();
		await page.goto(link);
		await page.getByRole('button', { name: 'Approve' }).click();
		await page.getByText(/Recorded decision|not for you/).waitFor();
		expect(await page.content()).toContain('Identified by single sign-on');
	} finally {
		await browser.close();
	}
	await office.ended(waiting);
	expect(refund.paid()).toEqual([600]);
});

test('a link follows N8N_ENDPOINT_WEBHOOK, under a path prefix too', async () => {
	await n8n.restart({ N8N_WEBHOOK_URL: proxy.url, N8N_ENDPOINT_WEBHOOK: 'hooks/live' });
	const refund = office.request([600]);
	const { path } = flows.quorum.nodes.find(({ name }) => name === 'Webhook').parameters;
	const post = {
		method: 'POST',
		headers: { 'content-type': 'application/json' },
		body: JSON.stringify(refund.body),
	};
	await waitFor('the webhook', async () => (await fetch(`${n8n.url}/hooks/live/${path}`, post)).ok);
	for (const name of [FINANCE, LEAD]) await decide(await refund.link(name), ['approve']);
	const link = await refund.link();
	await waitFor('the outcome', async () => (await pageText(link)).includes('Approved and done'));
	expect([link.startsWith(proxy.url), refund.paid()]).toEqual([true, [600]]);
});
