import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Browser } from 'playwright-core';
import type { Connection } from '../../harness/n8n/n8nClient';

export function launchBrowser() {
	const folders = (process.env.PATH ?? '').split(delimiter);
	const executablePath = ['chromium', 'chromium-browser', 'google-chrome']
		.flatMap((name) => folders.map((folder) => join(folder, name)))
		.find((path) => existsSync(path));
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
