import { chromium, type Browser } from 'playwright-core';
import type { Connection } from '../../harness/n8n/n8nClient';
import { findChromium } from '../../harness/programs';

export function launchBrowser() {
	const executablePath = findChromium();
	if (!executablePath) throw new Error('These tests need Chromium. Install it and put it on PATH.');
	return chromium.launch({
		executablePath,
		// No name resolves, so neither the browser nor a page reaches past loopback.
		args: [
			'--disable-background-networking',
			'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
		],
	});
}

/** Opens the editor as the owner. It reuses the client's session, because n8n limits sign-ins. */
export async function openEditor(browser: Browser, n8n: Connection, path = '/') {
	const context = await browser.newContext({
		viewport: { width: 1600, height: 900 },
		reducedMotion: 'reduce',
	});
	context.setDefaultTimeout(120_000);
	const [name, value] = n8n.cookie.split('=');
	await context.addCookies([{ name, value, url: n8n.url }]);
	const page = await context.newPage();
	await page.goto(n8n.url + path);
	return page;
}
