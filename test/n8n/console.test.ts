import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import type { Browser, Page } from 'playwright-core';
import { deliver, refundRequest } from '../../demo/refundFlow';
import { startN8n, type N8n } from '../../harness/n8n/startN8n';
import { node, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { CONSOLE_LOGIN, setStage, type Stage } from '../../harness/stage';
import { listen } from '../../harness/standIns/listen';
import { waitFor } from '../../harness/waitFor';
import { allStored, dropAuditTriggers, KINDS, runSql, useBackends } from '../stores/backends';
import { launchBrowser } from '../support/browser';
import { goodRefund } from './badRefunds';

const OPERATOR = { username: CONSOLE_LOGIN.user, password: CONSOLE_LOGIN.password };
const AUDITOR = { username: CONSOLE_LOGIN.readOnlyUser, password: CONSOLE_LOGIN.readOnlyPassword };
const MARKUP = '<img src=x onerror=alert(1)>';
// With this schedule, only n8n's start makes a trigger look.
const AT_START = { pollTimes: { item: [{ mode: 'custom', cronExpression: '0 0 0 29 2 *' }] } };
// A zone in which today is not the day that it is in UTC.
const ZONE = Date.now() % 86_400_000 > 37_800_000 ? 'Pacific/Kiritimati' : 'Pacific/Pago_Pago';
const backends = useBackends();

// An n8n of its own: these tests stop a tool for everyone, and restart it.
let n8n: N8n, stage: Stage, browser: Browser, page: Page, flow, url: string;
beforeAll(async () => {
	[n8n, browser] = await Promise.all([
		startN8n({ env: { GENERIC_TIMEZONE: ZONE } }),
		launchBrowser(),
	]);
	stage = await setStage(n8n);
	const parameters = { 'A Call Ended Unknown': AT_START };
	flow = await stage.publish('refund.json', { keepAlert: true, parameters });
	url = `${n8n.url}/webhook/${(await stage.publish('console.json')).nodes[0].parameters.path}`;
	page = await open(OPERATOR);
}, 240_000);
afterAll(() => Promise.all([browser.close(), stage.stop(), n8n.stop()]));

/** axe is injected past the page's policy. */
async function open(httpCredentials, bypassCSP = true) {
	const opened = await (await browser.newContext({ httpCredentials, bypassCSP })).newPage();
	await opened.goto(url);
	return opened;
}

function refund(
	amount: number,
	{ claims = {}, order = stage.shop.addOrder(), tool = 'issue_refund', words = '' } = {},
) {
	const request = refundRequest(`Please refund ${amount} on ${order.id}. ${words}`.trim(), claims);
	stage.model.on(request.message, { output: { tool, arguments: goodRefund(order.id, amount) } });
	return {
		order,
		user: String(request.claims.sub),
		deliver: () => deliver(stage, flow, request),
		link: async (to = 'finance@example.com') =>
			linkIn(
				await stage.mail.awaitMail((mail) => mail.text.includes(order.id) && mail.to.includes(to)),
			),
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

/** Checks the page at the widths of a desktop and a phone. SCREENSHOTS names a folder for pictures. */
async function look(name: string) {
	await expectAccessible();
	for (const width of [390, 1280]) {
		await page.setViewportSize({ width, height: 800 });
		expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
		const folder = process.env.SCREENSHOTS;
		if (folder)
			await page.screenshot({ path: join(folder, `console-${name}-${width}.png`), fullPage: true });
	}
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
	await go('Issue refund');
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
	await page.getByLabel('What should stop?').selectOption({ label: 'Issue refund' });
	await page.getByLabel('Why').fill('Odd refunds');
	await press('Stop');
	expect(await shown()).toMatch(/The tool Issue refund.*operator.*Odd refunds/s);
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
	expect(await ledger(theirs)).toEqual([]);
	const erased = { args: null, result: null, erased: true, user: expect.stringMatching(/^anon:/) };
	expect(await ledger({ ...theirs, filters: {}, limit: 2 })).toMatchObject([erased, erased]);
	expect([await call.send(), call.paid()]).toEqual(['paid', [40]]);
	expect(await ledger({ resource: 'audit', operation: 'verify' })).toMatchObject([{ ok: true }]);
});

test('nobody gets in, or acts, without the right', async () => {
	const bare = stage.load('console.json');
	delete bare.nodes[0].credentials;
	await expect(n8n.publish(bare)).rejects.toThrow(/credential/i);

	const auditor = await open(AUDITOR, false);
	expect(
		await auditor.evaluate('getComputedStyle(document.querySelector(".search")).display'),
	).toBe('flex');
	await go('Stop switch', auditor);
	expect(await auditor.locator('form').count()).toBe(0);
	await go('Stop switch');
	const token = (await page.locator('[name=token]').getAttribute('value'))!;
	const post = async (login, fields, headers = {}) => {
		const body = new URLSearchParams({
			action: 'stop',
			target: 'everything:',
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
});

/** Has the refund template compare the order after a refund with what was meant. */
function lookUpAfterwards({ nodes, connections }) {
	const named = (name: string) => nodes.find((one) => one.name === name);
	const after = { ...structuredClone(named('Look Up Order Again')), id: 'after', name: 'After' };
	after.parameters.url = after.parameters.url.replace('$json', "$('Idempotent Execute').item.json");
	nodes.push(after);
	connections.After = { main: [connections['Issue Refund'].main[0]] };
	connections['Issue Refund'].main[0] = [{ node: 'After', type: 'main', index: 0 }];
	named('Verify Result').parameters = {
		stateAfter: { values: [{ name: 'order', value: '={{ $json }}' }] },
		options: { resultNode: 'Issue Refund' },
	};
}

describe.each(KINDS)('an owner runs the day on the %s store', (kind) => {
	let place, onStore, useStore;
	beforeAll(async () => {
		place = kind === 'embedded' ? join(n8n.folder, '.n8n', 'tool-guard') : backends.settings();
		const data = kind === 'postgres' && { ...place, store: 'postgres', registrySource: 'none' };
		const credential = data && (await n8n.createCredential('toolGuardApi', data));
		useStore = (one) => {
			if (!credential) return;
			one.parameters.store = 'credential';
			one.credentials = {
				...one.credentials,
				toolGuardApi: { id: credential.id, name: credential.name },
			};
		};
		onStore = (file, values = {}, change?) => {
			const loaded = stage.load(file, values);
			change?.(loaded);
			loaded.nodes
				.filter(({ type }) => /\.(validateToolCall|\w+(Inbox|Console|Ledger)Trigger)$/.test(type))
				.forEach(useStore);
			return n8n.publish(loaded);
		};
		const effect =
			'effect: { resource: args.orderId, changes: { order.refunded: before.order.refunded + args.amount }, ignore: order.updatedAt }';
		const replace = {
			'      effect: The order is not looked up after the refund.': `    ${effect}`,
			'max: 25, window': 'max: 4, window',
		};
		flow = await onStore('refund.json', { replace }, lookUpAfterwards);
		url = `${n8n.url}/webhook/${(await onStore('console.json')).nodes[0].parameters.path}`;
		await waitFor('the console', async () => (await page.goto(url))!.ok());
	}, 120_000);

	async function search(words: string) {
		await go('Overview');
		await page.getByLabel('Find a call').fill(words);
		await press('Search');
		await page.waitForURL(/search=/);
		return await page.locator('tbody tr').allInnerTexts();
	}
	const overview = () => go('Overview').then(() => shown());
	const card = (words: string) => page.locator('article', { hasText: words });

	test('finds an order and its message, under the local day, and sums the file', async () => {
		const [first, other] = [refund(25, { words: 'The kettle leaks.' }), refund(60)];
		const second = refund(15, { order: first.order });
		for (const call of [first, other, second]) expect(await call.send()).toBe('paid');
		expect(await search(first.order.id.toLowerCase())).toEqual([
			expect.stringMatching(/Issue refund\s+Order ID: \S+ · Amount: 15/),
			expect.stringContaining('The kettle leaks.'),
		]);
		await look('calls');

		const at = new Date((await page.locator('tbody time').first().getAttribute('datetime'))!);
		const [day, clock] = at.toLocaleString('sv', { timeZone: ZONE }).split(' ');
		expect(await page.locator('tbody time').first().innerText()).toContain(clock.slice(0, 5));
		await page.getByText('Filters').click();
		for (const label of ['First day', 'Last day']) await page.getByLabel(label).fill(day);
		await press('Filter');
		await page.waitForURL(/from=\d/);
		expect(await shown()).toContain('Amount: 15');
		await look('filters');

		await search(first.order.id);
		const [download] = await Promise.all([page.waitForEvent('download'), go('Download as CSV')]);
		const lines = readFileSync(await download.path(), 'utf8')
			.trimEnd()
			.split('\r\n');
		const [header, ...rows] = lines.map((line) => line.match(/"(?:[^"]|"")*"|[^,]+/g)!);
		expect(rows.reduce((sum, row) => sum + Number(row[header.indexOf('args.amount')]), 0)).toBe(40);
	});

	test('sees who is awaited, asks someone else, and sees both amounts and the stop that holds it', async () => {
		const call = refund(900);
		await call.deliver();
		await call.link();
		expect(await overview()).toMatch(
			/1 request waits for finance@example.com. It expires on \d+ \w+ \d{4}, \d\d:\d\d/,
		);
		await go('1 request');
		expect(await card(call.order.id).innerText()).toMatch(
			/Waits for\s+finance@example.com\s+Until.*3 h 5\d min left/s,
		);
		await page.getByText('Ask someone else').click();
		await page.getByLabel('Who should decide?').fill('deputy@example.com');
		await page.getByLabel('Why?').fill('On holiday');
		await look('waiting');
		await press('Reassign');
		expect(await shown()).toMatch(
			/on its way to the new approver.*Waits for\s+deputy@example.com/s,
		);
		const link = await call.link('deputy@example.com');

		await go('Stop switch');
		await page.getByLabel('What should stop?').selectOption({ label: 'Issue refund' });
		await page.getByLabel('Why?').fill('Odd refunds');
		await press('Stop');
		await look('stops');
		const [, amount] = /name="(edit:[^"]+amount)"/.exec(await (await fetch(link)).text())!;
		await decide(link, ['approve'], { [amount]: '550' });
		expect(await overview()).toContain('1 approved call is held by a stop.');
		await go('1 approved call');
		await look('held');
		await go('Issue refund');
		expect(await shown()).toMatch(
			/Held by a Stop.*What was proposed.*900.*approver changed\s+Amount\s+from 900 to 550/is,
		);
		await look('story');
		expect(call.paid()).toEqual([]);

		await go('Waiting');
		await page.getByText('Call it off').click();
		await page.getByLabel('Why should it not run?').fill('Paid by hand');
		await press('Do not run it');
		expect(await shown()).toContain('No call is waiting.');
		await go('Stop switch');
		await press('Start again');
		expect([await call.send(), call.paid()]).toEqual(['approval_revoked', []]);
	});

	test('is told of a wrong amount, an unknown call and a lost alert, and of a lookup that failed', async () => {
		const onCall = `on-call-${kind}@example.com`;
		const parameters = { 'Something Needs a Person': { ...AT_START, events: ['unconfirmed'] } };
		let alerts = await onStore('alerts.json', {
			parameters,
			replace: { 'on-call@example.com': onCall },
		});
		// Publishing makes a trigger look.
		const poll = async (count: number) => {
			alerts.nodes[0].parameters.options = { burstRefusals: 10 + count };
			alerts = await n8n.republish(alerts);
			return (await n8n.awaitExecutions(alerts, count)).at(-1)!.status;
		};
		const [wrong, lost, unread] = [refund(20), refund(30), refund(35)];
		stage.shop.faults.next(wrong.order.id, 'wrongAmount');
		stage.shop.faults.next(lost.order.id, 'commitThenDrop');
		stage.shop.faults.next(`GET /orders/${unread.order.id}`, 'error', 'error', 'error');
		expect([await wrong.send(), wrong.paid(), await lost.send()]).toEqual([
			'effect_mismatch',
			[21],
			'outcome_unknown',
		]);
		await unread.deliver();
		await waitFor('its end', async () => (await search(unread.order.id))[0].includes('Not Run'));

		stage.mail.refused.push(onCall);
		expect(await poll(1)).toBe('error');
		await waitFor('the lost alert', async () =>
			(await overview()).includes('could not send 1 event'),
		);
		expect(await shown()).toMatch(
			new RegExp(
				`Issue refund ran, and failed a check. Order ID: ${wrong.order.id}.*1 call may or may not`,
				's',
			),
		);
		await look('overview');
		stage.mail.refused.pop();
		expect(await poll(2)).toBe('success');
		expect(stage.mail.mails.filter(({ to }) => to.includes(onCall))).toMatchObject([
			{ text: expect.stringContaining(wrong.user) },
		]);

		await go('Issue refund');
		await page.getByLabel('What did you find?').fill('Took 1 back');
		await look('unconfirmed');
		await press('Mark as checked');
		await go('Unknown calls');
		expect(await shown()).toMatch(
			/You can say that it had no effect from \d+ \w+ \d{4}, \d\d:\d\d/,
		);
		expect(await page.getByRole('button', { name: 'It had no effect' }).count()).toBe(0);
		await look('unknown');
		await page.getByLabel('How do you know?').fill('The shop shows it');
		await press('It took effect');
		await waitFor('the alert', async () => !(await overview()).includes('could not send'));
		expect(await shown()).toContain('Nothing needs a person now.');
	});

	test('a request of four hours reads well, and is reminded of once, near its end', async () => {
		const words = 'It cost 1\u202f200,00\u00a0€.';
		const call = refund(650, { words });
		await call.deliver();
		const link = await call.link();
		const mails = () => stage.mail.mails.filter(({ text }) => text.includes(call.order.id));
		for (const text of [mails()[0].text, await (await fetch(link)).text()])
			expect(text).toContain(words);

		const remind = { resource: 'approval', operation: 'remind', withinMinutes: 240 };
		const ledger = node('Ledger', 'guard.guardLedger', 1, remind);
		useStore(ledger);
		const reminders = async () => {
			const run = await n8n.run(
				workflow('Reminders').chain(node('Go', 'manualTrigger', 1), ledger),
			);
			expect(run.error).toBeUndefined();
			return run.outputs('Ledger')[0].filter(({ text }) => `${text}`.includes(call.order.id));
		};
		expect(await reminders()).toEqual([]);
		const pending = "key LIKE 'approval:%' AND state = 'pending'";
		for (const { key, body } of await runSql(place, `SELECT * FROM records WHERE ${pending}`)) {
			const { requestedAt, expiresAt } = JSON.parse(body);
			const earlier = (time: number) => time - 3.5 * 3_600_000;
			await runSql(
				place,
				`UPDATE records SET body = replace(replace(body, '"requestedAt":${requestedAt}', '"requestedAt":${earlier(requestedAt)}'),
					'"expiresAt":${expiresAt}', '"expiresAt":${earlier(expiresAt)}') WHERE key = '${key}'`,
			);
		}
		expect([await reminders(), await reminders()]).toMatchObject([
			[{ approver: 'finance@example.com' }],
			[],
		]);
		await decide(link, ['approve']);
		await waitFor('the refund', () => call.paid().length > 0);
		expect(call.paid()).toEqual([650]);
	});

	test('erases a person, of whom no byte stays', async () => {
		const claims = { sub: 'zoe.quill@example.com' };
		const [paid, rejected] = [
			refund(450, { claims, words: 'Sent from Quillhaven.' }),
			refund(600, { claims }),
		];
		expect(await paid.send()).toBe('paid');
		await rejected.deliver();
		await decide(await rejected.link(), ['reject'], { reason: 'Quill has asked twice' });
		const traces = async () =>
			(await allStored(place)).match(
				new RegExp(`quill|${paid.order.id}|${rejected.order.id}`, 'gi'),
			) ?? [];
		await waitFor('the executions', async () =>
			(await n8n.executions(flow)).every(({ status }) => status !== 'running'),
		);
		expect([(await search('quillhaven')).length, (await traces()).length > 3]).toEqual([1, true]);

		await go('Upkeep');
		await page.getByLabel('Who?').fill('Zoe.Quill@example.com');
		await press('Find');
		await page.getByLabel('Why?').fill('zoe.quill@example.com asked');
		await look('erase');
		await press('Erase for good');
		expect(await shown()).toContain('Erased, with 2 calls.');
		expect(await traces()).toEqual([]);
		for (const words of ['quillhaven', 'zoe', paid.order.id])
			expect(await search(words)).toEqual([]);
		await go('Calls');
		expect(await page.locator('tbody tr').first().innerText()).toContain('an erased person');
		expect([await paid.send(), paid.paid()]).toEqual(['paid', [450]]);
	});

	test('withdraws a "don\'t ask again"', async () => {
		const addresses = [
			{ kind: 'address', text: 'accounts@supplier.example', by: 'boss', at: Date.now() },
		];
		const list = { id: 'list', user: 'workflow:7/telegram:4711', tenant: 'acme', addresses };
		await runSql(
			place,
			`INSERT INTO records (key, body) VALUES ('allowedAddresses:list', '${JSON.stringify(list)}')`,
		);
		await go('Allowed addresses');
		expect(await shown()).toMatch(/accounts@supplier.example\s+telegram user 4711/i);
		await look('addresses');
		await press('Ask again');
		expect(await shown()).toContain('Nobody has allowed an address.');
	});

	test('is not shut out by a clock that was ahead, nor by a huge reason', async () => {
		const claims = { sub: 'early bird' };
		for (const amount of [5, 10, 15, 20])
			expect(await refund(amount, { claims }).send()).toBe('paid');
		await runSql(place, 'UPDATE spends SET expires_at = expires_at + 31 * 86400000.0');
		expect((await refund(25, { claims }).deliver()).refusal).toMatchObject({
			code: 'limit_exceeded',
			retryAfterSeconds: 3600,
		});

		await go('Stop switch');
		const token = (await page.locator('[name=token]').getAttribute('value'))!;
		const body = new URLSearchParams({
			token,
			action: 'stop',
			target: 'everything:',
			reason: 'x'.repeat(1e7),
		});
		const answer = await fetch(`${url}/?page=stops`, {
			method: 'POST',
			body,
			headers: basic(OPERATOR),
		});
		expect([answer.status, await answer.text()]).toEqual([
			422,
			expect.stringContaining('Nothing is stopped.'),
		]);
	});

	test("verifies the log, sees its damage, and sees the store's size", async () => {
		await go('Upkeep');
		await press('Verify the log');
		expect(await shown()).toMatch(/The log is sound: \d+ rows checked.*Size\s+[\d.]+ [kM]B/s);
		await look('upkeep');
		await dropAuditTriggers(place);
		await runSql(place, 'UPDATE audit SET time = time + 1 WHERE seq = 2');
		expect(await overview()).toContain('The log is damaged. Row 2 was changed');
		await go('The log is damaged.');
		await look('damaged');
	});
});

test('guesses at the password are slowed, and the operator is not', async () => {
	const guess = async (password) =>
		(await fetch(`${url}/`, { headers: basic({ ...OPERATOR, password }) })).status;
	expect(await guess('wrong')).toBe(401);
	const turnedAway = async (i) => expect(await guess(`wrong ${i}`)).toBe(429);
	await Promise.any(Array.from({ length: 40 }, (_, i) => turnedAway(i)));
	await go('Overview');
	expect(await shown()).toContain('Top refusals');
});
