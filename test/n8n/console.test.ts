import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { Browser, Page } from 'playwright-core';
import { deliver, refundRequest } from '../../demo/refundFlow';
import { startN8n, type N8n } from '../../harness/n8n/startN8n';
import { node, workflow } from '../../harness/n8n/workflow';
import { CONSOLE_LOGIN, setStage, type Stage } from '../../harness/stage';
import { listen } from '../../harness/standIns/listen';
import { waitFor } from '../../harness/waitFor';
import { launchBrowser } from '../support/browser';
import { goodRefund } from './badRefunds';

const OPERATOR = { username: CONSOLE_LOGIN.user, password: CONSOLE_LOGIN.password };
const AUDITOR = { username: CONSOLE_LOGIN.readOnlyUser, password: CONSOLE_LOGIN.readOnlyPassword };
const MARKUP = '<img src=x onerror=alert(1)>';
// With this schedule, only n8n's start makes a trigger look.
const AT_START = { pollTimes: { item: [{ mode: 'custom', cronExpression: '0 0 0 29 2 *' }] } };

// An n8n of its own: these tests stop a tool for everyone, and restart it.
let n8n: N8n, stage: Stage, browser: Browser, page: Page, flow, url: string;
beforeAll(async () => {
	[n8n, browser] = await Promise.all([startN8n(), launchBrowser()]);
	stage = await setStage(n8n);
	const parameters = { 'A Call Ended Unknown': AT_START };
	flow = await stage.publish('refund.json', { keepAlert: true, parameters });
	url = `${n8n.url}/webhook/${(await stage.publish('console.json')).nodes[0].parameters.path}`;
	page = await open(OPERATOR);
}, 240_000);
afterAll(() => Promise.all([browser.close(), stage.stop(), n8n.stop()]));

async function open(httpCredentials) {
	const opened = await (await browser.newContext({ httpCredentials, bypassCSP: true })).newPage();
	await opened.goto(url);
	return opened;
}

function refund(
	amount: number,
	{ claims = {}, order = stage.shop.addOrder(), tool = 'issue_refund' } = {},
) {
	const request = refundRequest(`${order.id} ${amount}`, claims);
	stage.model.on(request.message, { output: { tool, arguments: goodRefund(order.id, amount) } });
	return {
		order,
		user: String(request.claims.sub),
		send: async () => (await deliver(stage, flow, request)).refusal?.code ?? 'paid',
		paid: () => stage.shop.effects({ orderId: order.id }).map((effect) => effect.amount),
	};
}

const go = (name: string, on = page) => on.getByRole('link', { name, exact: true }).first().click();
const press = (name: string) => page.getByRole('button', { name, exact: true }).click();
const shown = (on = page) => on.locator('main').innerText();
const basic = ({ username, password }) => ({
	authorization: `Basic ${btoa(`${username}:${password}`)}`,
});

async function expectAccessible() {
	await page.evaluate(readFileSync(require.resolve('axe-core'), 'utf8'));
	const found = await page.evaluate(
		'axe.run().then(({ violations }) => violations.map(({ id }) => id))',
	);
	expect(found).toEqual([]);
}

test('an operator finds why a call was refused, and markup stays text', async () => {
	const tooMuch = refund(400, {
		claims: { sub: MARKUP },
		order: stage.shop.addOrder({ total: 100 }),
	});
	expect([await refund(25).send(), await tooMuch.send(), tooMuch.paid()]).toEqual([
		'paid',
		'rule_denied',
		[],
	]);
	await go('Overview');
	expect(await shown()).toMatch(/1 done\s+1 refused/);
	await expectAccessible();
	await go('issue_refund');
	await expectAccessible();
	expect(await page.locator('tbody tr').count()).toBe(1);
	const [download] = await Promise.all([page.waitForEvent('download'), go('Download as CSV')]);
	expect(
		readFileSync(await download.path(), 'utf8')
			.trimEnd()
			.split('\r\n'),
	).toHaveLength(2);

	await page.locator('tbody a').click();
	const story = await shown();
	for (const words of [MARKUP, tooMuch.order.id, 'a rule said no', 'The rule '])
		expect(story).toContain(words);
	expect(await page.locator('main img').count()).toBe(0);
	const [, id] = /executions\/(\d+)$/.exec(
		(await page.getByText(/^Execution/).getAttribute('href'))!,
	)!;
	expect((await n8n.execution(id)).outputs('Policy Check')[0]).toMatchObject([
		{ toolCall: { user: MARKUP } },
	]);
	await expectAccessible();
});

test('an operator stops a tool and starts it again', async () => {
	const call = refund(30);
	await go('Stop switch');
	await page.getByLabel('Name').fill('Issue Refund');
	await page.getByLabel('Why').fill('Odd refunds');
	await press('Stop');
	expect(await shown()).toMatch(/The tool Issue Refund.*operator.*Odd refunds/s);
	await expectAccessible();
	expect([await call.send(), call.paid()]).toEqual(['stopped', []]);
	await press('Start again');
	expect(await shown()).toContain('Nothing is stopped.');
	expect([await call.send(), call.paid()]).toEqual(['paid', [30]]);
});

test('an unknown call is told of across a crash, and resolved in the console', async () => {
	const batches: Array<Array<{ seq: number }>> = [];
	const logs = await listen(
		createServer(async (request, response) => {
			batches.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
			response.end('{}');
		}),
	);
	await stage.publish('alerts.json', { parameters: { 'Something Needs a Person': AT_START } });
	const replace = { 'https://logs.example.com': `http://127.0.0.1:${logs.port}` };
	await stage.publish('log-shipping.json', { replace, parameters: { 'Every Row': AT_START } });
	const call = refund(35);
	stage.shop.faults.next(call.order.id, 'commitThenDrop');
	expect([await call.send(), stage.mail.mails]).toEqual(['outcome_unknown', []]);

	await n8n.kill();
	await n8n.restart();
	for (const ending of ['resolve the call in Guard Console', 'has the whole story']) {
		const { text } = await stage.mail.awaitMail((mail) => mail.text.includes(ending));
		expect(text).toContain('Nobody knows whether a call of issue_refund took effect.');
		expect(text).toContain(call.user);
	}
	await waitFor('the rows', async () => batches.length > 0).finally(() => logs.stop());
	expect(batches).toMatchObject([
		['validate', 'policy', 'execute', 'verify'].map((event) => ({ event })),
	]);

	await n8n.untilLive(flow);
	await waitFor('the console', async () => (await fetch(url)).status === 401);
	await go('Overview');
	await go('1 call');
	await expectAccessible();
	await page.getByLabel('How do you know?').fill('The shop shows it');
	await press('It took effect');
	expect(await shown()).toContain("Every call's outcome is known.");
	expect([await call.send(), call.paid()]).toEqual(['paid', [35]]);
	await page.goto(`${url}/?page=calls&outcome=done&user=${call.user}`);
	await page.locator('tbody a').click();
	expect(await shown()).toMatch(/Resolved: it took effect by operator\s+The shop shows it/);
}, 240_000);

test('Guard Ledger gives calls, stops a user and erases them', async () => {
	const call = refund(40);
	const ledger = async (parameters) => {
		const run = await n8n.run(
			workflow('Ledger').chain(
				node('Go', 'manualTrigger', 1),
				node('Ledger', 'guard.guardLedger', 1, parameters),
			),
		);
		return run.error ?? run.outputs('Ledger')[0];
	};
	const theirs = {
		resource: 'call',
		operation: 'getAll',
		filters: { user: call.user, tool: 'Issue Refund' },
	};
	const stop = { resource: 'stop', scope: 'user', name: call.user };
	await ledger({ ...stop, operation: 'stop' });
	expect(await call.send()).toBe('stopped');
	await ledger({ ...stop, operation: 'start' });
	expect(await ledger({ ...stop, operation: 'start' })).toContain('no such stop');
	await call.send();
	expect(await ledger(theirs)).toMatchObject([
		{ outcome: 'done', args: { amount: 40 } },
		{ code: 'stopped' },
	]);
	await ledger({ resource: 'call', operation: 'erase', user: call.user });
	expect(await ledger(theirs)).toMatchObject([{ args: null, result: null }, { erased: true }]);
	expect([await call.send(), call.paid()]).toEqual(['paid', [40]]);
	expect(await ledger({ resource: 'audit', operation: 'verify' })).toMatchObject([{ ok: true }]);
});

test('nobody gets in, or acts, without the right', async () => {
	const bare = stage.load('console.json');
	delete bare.nodes[0].credentials;
	await expect(n8n.publish(bare)).rejects.toThrow(/credential/i);

	const auditor = await open(AUDITOR);
	await go('Stop switch', auditor);
	expect(await auditor.locator('form').count()).toBe(0);
	await go('Stop switch');
	const token = (await page.locator('[name=token]').getAttribute('value'))!;
	const post = async (login, fields, headers = {}) => {
		const body = new URLSearchParams({
			action: 'stop',
			scope: 'everything',
			reason: 'x',
			...fields,
		});
		return (
			await fetch(`${url}/`, { method: 'POST', body, headers: { ...basic(login), ...headers } })
		).status;
	};
	expect([
		await post(AUDITOR, { token }),
		await post(OPERATOR, {}),
		await post(OPERATOR, { token }, { 'sec-fetch-site': 'cross-site' }),
	]).toEqual([403, 403, 403]);
	const call = refund(45);
	expect([await call.send(), call.paid()]).toEqual(['paid', [45]]);

	const metrics = await fetch(`${url}/metrics`, {
		headers: { ...basic(AUDITOR), origin: 'http://other.example' },
	});
	expect(metrics.headers.get('access-control-allow-origin')).toBeNull();
	expect(await metrics.text()).toContain(
		'tool_guard_calls_total{tool="issue_refund",outcome="done"} 5',
	);
	expect((await fetch(`${url}/metrics`)).status).toBe(401);

	const guess = async (password) =>
		(await fetch(`${url}/`, { headers: basic({ ...OPERATOR, password }) })).status;
	expect(await guess('wrong')).toBe(401);
	const turnedAway = async (i) => expect(await guess(`wrong ${i}`)).toBe(429);
	await Promise.any(Array.from({ length: 40 }, (_, i) => turnedAway(i)));
	await go('Overview');
	expect(await shown()).toContain('Top refusals');
});
