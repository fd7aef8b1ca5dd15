import * as fc from 'fast-check';
import { createServer } from 'node:http';
import { parse } from 'node:querystring';
import { text as readText } from 'node:stream/consumers';
import { editText } from '../../../core/review/editText';
import { PAGE_HEADERS } from '../../../pages/components/headers';
import { messagePage } from '../../../pages/messagePage';
import { readAnswer } from '../../../pages/readAnswer';
import { reviewPage } from '../../../pages/reviewPage';
import { listen } from '../../../harness/standIns/listen';
import { launchBrowser } from '../../support/browser';
import { awkwardText, batch, request, requestFullOf, review } from './pageViews';

const PATH = '/prefix/review?r=1&signature=a%2Bb';
const editable = [{ path: 'amount', value: 750 }];
let browser, listening, page, html, posts;
let answerAfterMs = 0;

const server = createServer(async (req, res) => {
	if (req.method === 'POST') {
		// The same call, and so the same limit on fields, as n8n's body parser.
		const body = parse(await readText(req), undefined, undefined, { maxKeys: 1000 });
		posts.push({ url: req.url, ...readAnswer(body) });
		await new Promise((resolve) => setTimeout(resolve, answerAfterMs));
	}
	res.writeHead(200, PAGE_HEADERS).end(req.method === 'POST' ? messagePage('Sent', '') : html);
});

beforeAll(async () => {
	listening = await listen(server);
	browser = await launchBrowser();
	page = await browser.newPage({ viewport: { width: 320, height: 640 } });
	page.setDefaultTimeout(240_000);
});

afterAll(async () => {
	await browser?.close();
	await listening.stop();
});

async function open(view) {
	html = reviewPage(view);
	posts = [];
	await page.goto(`http://127.0.0.1:${listening.port}${PATH}`);
}

async function sentBy(action) {
	await action;
	await page.locator('h1', { hasText: 'Sent' }).waitFor();
	expect(posts).toHaveLength(1);
	return posts[0];
}

const press = async (...keys) => {
	for (const key of keys) await page.keyboard.press(key);
};
const click = (label) => page.locator('button', { hasText: label }).click();

describe('the review form in Chromium', () => {
	it('edits and approves by keyboard, posting to its own URL', async () => {
		await open(review([request({ editable, revision: 2 })]));
		await press('Tab', '6', '0', 'Tab', 'a', 'Enter', 'b', 'Tab', 'Tab');
		expect(await sentBy(press('Enter'))).toEqual({
			url: PATH,
			name: '',
			choices: [
				{ id: 'r1', revision: 2, verdict: 'approve', reason: 'a\nb', edits: { amount: '60' } },
			],
		});
	});

	it('sends nothing without a name, or on Enter in a field', async () => {
		await open(review([request({ editable })], { approver: undefined }));
		await click('Approve');
		await page.getByLabel('Your name').fill('Zoë');
		await page.getByLabel('Your name').press('Enter');
		await page.getByLabel('amount').press('Enter');
		await page.getByLabel('Reason').fill('Too much');
		expect(await sentBy(click('Reject'))).toMatchObject({
			name: 'Zoë',
			choices: [{ verdict: 'reject', reason: 'Too much' }],
		});
	});

	it('takes a choice for each call of a batch by keyboard, and none by default', async () => {
		await open(review(batch(4, { editable })));
		await press('Tab', 'Tab', 'Tab', 'Space', 'Enter');
		await press('Tab', 'Enter', 'Tab', 'n', 'Tab', 'ArrowRight');
		await press('Tab', 'Tab', 'Tab', 'Space', 'ArrowRight', 'ArrowRight');
		await press('Tab', 'Tab', 'Tab', 'Tab');
		expect((await sentBy(press('Enter'))).choices).toMatchObject([
			{ id: 'r0', verdict: 'approve', reason: '' },
			{ id: 'r1', verdict: 'reject', reason: 'n' },
		]);
	});

	it('gives back untouched fields exactly, and omits those that it cannot', async () => {
		const texts = await fc.sample(awkwardText, { seed: 4, numRuns: 150 });
		const values = [
			undefined,
			null,
			5,
			'5',
			'',
			'\nx\n',
			...texts,
			...texts.map((text) => `\n${text}`),
			...texts.map((text) => [text]),
		];
		const fields = values.map((value, i) => ({ path: `${i}.${texts[i % texts.length]}`, value }));
		await open(review([request({ editable: fields })]));
		const { edits } = (await sentBy(click('Approve'))).choices[0];
		const surviving = fields.filter(
			({ value }) =>
				typeof value !== 'string' ||
				(value.isWellFormed() && !value.includes('\r') && !value.includes('\0')),
		);
		expect(surviving.length).toBeLessThan(fields.length);
		expect(edits).toEqual(
			Object.fromEntries(surviving.map(({ path, value }) => [path, editText(value)])),
		);
	});

	it.each([
		[332, 332, 332],
		[600, 600, 398],
		[1100, 998, 0],
	])('loses no field in a batch of %i', async (size, decided, edited) => {
		await open(review(batch(size, { editable }), { approver: undefined }));
		await page
			.locator('[value=approve]')
			.evaluateAll((radios) => radios.forEach((radio) => (radio.checked = true)));
		await page.locator('[name=name]').fill('A');
		await page.locator('textarea').last().fill('Fine');
		const { name, choices } = await sentBy(click('Send decisions'));
		expect([name, choices.length, choices.at(-1).reason]).toEqual(['A', decided, 'Fine']);
		expect(choices.filter(({ edits }) => edits.amount === '750')).toHaveLength(edited);
	});

	it('follows the link to the inbox from within its sandbox', async () => {
		await open(review([request()], { inboxLink: '?inbox=1&signature=x' }));
		await page.getByRole('link').click();
		await page.waitForURL(/inbox/);
		expect(page.url()).toContain('/prefix/review?inbox=1&signature=x');
	});

	it('looks again for an outcome, and runs no script but its own', async () => {
		await open(review([request({ state: 'approved' })], { reload: true }));
		html = messagePage('Done', '').replace('<h1>', '<script>document.title = "ran"</script><h1>');
		await page.locator('h1', { hasText: 'Done' }).waitFor({ timeout: 30_000 });
		expect(await page.title()).toBe('Done · Tool Guard');
	});

	it('sends a double tap once', async () => {
		await open(review([request()]));
		const tapTwice = async (button) => {
			button.click();
			await new Promise((resolve) => setTimeout(resolve, 150));
			button.click();
		};
		answerAfterMs = 1000;
		await sentBy(page.locator('button', { hasText: 'Approve' }).evaluate(tapTwice));
		answerAfterMs = 0;
	});

	it('unfolds a long value by keyboard', async () => {
		await open(review([request({ arguments: { body: `${'x'.repeat(2000)}END` } })]));
		expect(await page.innerText('main')).not.toContain('xEND');
		await press('Tab', 'Enter');
		expect(await page.innerText('main')).toContain('xEND');
	});

	it.each(['light', 'dark'])(
		'fits a phone, with labels and contrast, in %s',
		async (colorScheme) => {
			await page.emulateMedia({ colorScheme });
			const full = {
				...requestFullOf(`${'W'.repeat(90)}\u202e${' '.repeat(90)}`),
				editable,
				testRun: true,
			};
			await open(review([full, request({ state: 'approved' })], { approver: undefined }));
			const found = await page.evaluate(() => {
				const luminance = (colour) =>
					colour
						.match(/\d+/g)
						.slice(0, 3)
						.map((part) =>
							part / 255 <= 0.04045 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4,
						)
						.reduce((sum, part, i) => sum + part * [0.2126, 0.7152, 0.0722][i], 0.05);
				const backdrop = (element) => {
					const colour = getComputedStyle(element).backgroundColor;
					return colour === 'rgba(0, 0, 0, 0)' ? backdrop(element.parentElement) : colour;
				};
				const elements = [...document.querySelectorAll('main *')].filter(
					(element) => element.textContent,
				);
				const contrasts = elements.map((element) => {
					const ratio = luminance(getComputedStyle(element).color) / luminance(backdrop(element));
					return Math.max(ratio, 1 / ratio);
				});
				return {
					dark: luminance(backdrop(document.body)) < 0.5,
					contrast: Math.min(...contrasts),
					cutOff: [...document.querySelectorAll('html, article')].filter(
						(box) => box.scrollWidth > box.clientWidth,
					).length,
					unlabelled: [...document.querySelectorAll('input, textarea')].filter(
						(input) => !input.closest('label'),
					).length,
				};
			});
			expect(found).toMatchObject({ dark: colorScheme === 'dark', cutOff: 0, unlabelled: 0 });
			expect(found.contrast).toBeGreaterThanOrEqual(4.5);
		},
	);
});
