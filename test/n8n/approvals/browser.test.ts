import type { Browser } from 'playwright-core';
import { waitFor } from '../../../harness/waitFor';
import { launchBrowser } from '../../support/browser';
import { sharedN8n } from '../../support/sharedN8n';
import { REFUND_REGISTRY } from '../gates';
import { FINANCE, inboxTrigger, openOffice, type Office } from './office';

const n8n = sharedN8n();
const LEAD = 'lead@example.com';
let office: Office, browser: Browser, single, twoPeople;

beforeAll(async () => {
	[office, browser] = await Promise.all([openOffice(n8n), launchBrowser()]);
	const inboxPath = crypto.randomUUID();
	const registry = REFUND_REGISTRY.replace('expires: 1h', 'expires: 1h, quorum: 2');
	const gate = { approvers: `${FINANCE}, ${LEAD}`, options: { inboxPath } };
	[single, twoPeople] = await Promise.all([
		n8n.publish(office.refundFlow('Browser')),
		n8n.publish(office.refundFlow('Quorum', gate, { registry }).chain(inboxTrigger(inboxPath))),
	]);
});
afterAll(() => Promise.all([office.stop(), browser.close()]));

async function open(link: string) {
	const page = await browser.newPage({ javaScriptEnabled: false });
	page.setDefaultTimeout(120_000);
	await page.goto(link);
	return page;
}

test('approve and reject, in one batch', async () => {
	const refund = office.request([600, 700]);
	const waiting = await refund.deliver(single);
	const page = await open(await refund.link());
	const [first, second] = await page.getByRole('article').all();
	await first.getByRole('radio', { name: 'Approve' }).check();
	await second.getByRole('radio', { name: 'Reject' }).check();
	await second.getByLabel('Reason').fill('The sofa never came back');
	await page.getByRole('button', { name: 'Send decisions' }).click();
	await page.getByText('Rejected', { exact: true }).waitFor();

	const [refused] = (await office.ended(waiting)).outputs('Gate')[0];
	expect(refund.paid()).toEqual([600]);
	expect(JSON.stringify(refused.toolResult)).toContain('The sofa never came back');
});

test('an edit passes schema and policy again, and restarts the quorum', async () => {
	const refund = office.request([900]);
	const waiting = await refund.deliver(twoPeople);
	const finance = await open(await refund.link(FINANCE));
	await finance.getByRole('button', { name: 'Approve' }).click();
	await finance.getByText('1 of 2 approvals').waitFor();

	const lead = await open(await refund.link(LEAD));
	for (const [amount, said] of [
		['-5', 'amount must be'],
		['1200', 'The policy refuses these values'],
		['550.50', `set aside the approval of ${FINANCE}`],
	]) {
		await lead.getByLabel('amount').fill(amount);
		await lead.getByRole('button', { name: 'Approve' }).click();
		await lead.getByText(said).waitFor();
	}
	expect(refund.paid()).toEqual([]);

	await finance.goto(`${await refund.link(FINANCE)}&list=open`);
	expect(await finance.getByRole('row').last().innerText()).toMatch(
		/1 of 2.*Changed by.*900.*550\.5/s,
	);
	await finance.goto(await refund.link(FINANCE));
	await finance.getByRole('button', { name: 'Approve' }).click();
	await finance.getByText('Recorded decision').waitFor();
	await office.ended(waiting);
	expect(refund.paid()).toEqual([550.5]);
});

test('of thirty, no tick is lost by turning the page, and the count is true', async () => {
	const [inboxPath, approvers] = [crypto.randomUUID(), `${crypto.randomUUID()}@example.com`];
	const flow = office.refundFlow('Thirty', { approvers, options: { inboxPath } });
	const refund = office.request(Array(30).fill(600));
	await refund.deliver(await n8n.publish(flow.chain(inboxTrigger(inboxPath))));
	const page = await open(`${await refund.link(approvers)}&list=open`);
	const next = page.getByRole('link', { name: 'Next' });
	await page.getByText('Waiting for your answer: 30.').waitFor();
	expect(await next.isVisible()).toBe(true);
	for (const box of (await page.getByRole('checkbox').all()).slice(0, 3)) await box.check();
	await page.getByText('before you turn the page').waitFor();
	expect(await next.isVisible()).toBe(false);
	await page.getByRole('button', { name: 'Approve ticked' }).click();
	await page.getByText('Waiting for your answer: 27.').waitFor();
	await waitFor('the refunds', () => refund.paid().length === 3);

	await page.getByRole('link', { name: 'Past decisions' }).click();
	await page.getByRole('heading', { name: 'Past decisions' }).waitFor();
	expect(await page.getByText(`${approvers} approved`).count()).toBe(3);
});
