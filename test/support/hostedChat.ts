import { basename, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { cachedFolder, runStep } from '../../harness/services/cachedFolder';
import { waitFor } from '../../harness/waitFor';

const VERSION = '1.37.0';

/** The files that n8n's hosted chat page takes from a CDN. */
function chatFiles() {
	return cachedFolder(`n8n-chat-${VERSION}`, async (folder) => {
		await runStep("Fetching n8n's chat", ['npm', 'pack', `@n8n/chat@${VERSION}`], folder);
		const tarball = `n8n-chat-${VERSION}.tgz`;
		await runStep('Unpacking', ['tar', '-xzf', tarball, '--strip-components=2'], folder);
	});
}

/** Opens a Chat Trigger's own page, on a phone. Set SCREENSHOTS to a folder to look at it. */
export async function openChat(browser: Browser, url: string) {
	const files = await chatFiles();
	const page = await browser.newPage({ viewport: { width: 390, height: 900 } });
	page.setDefaultTimeout(120_000);
	await page.route('https://cdn.jsdelivr.net/npm/@n8n/chat/dist/*', (route) =>
		route.fulfill({
			path: join(files, basename(route.request().url())),
			headers: { 'access-control-allow-origin': '*' },
		}),
	);
	await waitFor('the chat', async () => (await fetch(url)).ok);
	const load = () => page.goto(url, { waitUntil: 'networkidle' });
	await load();
	const replies = page.locator('.chat-message-from-bot:not(.chat-message-typing)');

	/** Gives all that the chat showed in reply. */
	async function say(text: string) {
		await page.getByRole('textbox').fill(text);
		const before = await replies.count();
		const [response] = await Promise.all([
			page.waitForResponse((one) => /sendMessage/.test(one.request().postData() ?? '')),
			page.keyboard.press('Enter'),
		]);
		await response.finished();
		await replies.nth(before).waitFor();
		await page.locator('.chat-message-typing').waitFor({ state: 'detached' });
		return (await replies.allInnerTexts()).slice(before).join('\n');
	}

	async function photograph(name: string) {
		const folder = process.env.SCREENSHOTS;
		if (folder) await page.screenshot({ path: join(folder, `chat-${name}.png`) });
	}

	return { replies, say, reload: load, photograph };
}
