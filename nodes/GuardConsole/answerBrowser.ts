import { pipeline } from 'node:stream/promises';
import type { IWebhookFunctions } from 'n8n-workflow';
import { messageOf } from '../../core';
import { catchUp, metrics, releaseStopped } from '../../core/operations';
import { PAGE_HEADERS } from '../../pages/components/headers';
import { consoleMessage, serveConsole } from '../../pages/console/serveConsole';
import { mayPost, signIn } from '../../pages/console/signIn';
import { CONSOLE_POLICY } from '../../pages/console/styles';
import { openChosenStore } from '../shared/fields/store';
import { readLogins } from './logins';

const METRICS_WITHIN_MS = 3000;
const TURNED_AWAY = {
	401: consoleMessage(
		'Sign in',
		'Load the page again, and give the user and password of the Guard Console Login.',
	),
	403: consoleMessage(
		'Nothing was changed',
		'This login may only read, or the form did not come from the console.',
	),
	429: consoleMessage('Too many tries', 'Wait a moment, and load the page again.'),
};

async function answer(context: IWebhookFunctions): Promise<unknown> {
	const { method, query, headers, originalUrl } = context.getRequestObject();
	const response = context.getResponseObject().set(PAGE_HEADERS);
	// n8n lets any other site read its webhooks' answers.
	for (const name of response.getHeaderNames())
		if (name.startsWith('access-control-')) response.removeHeader(name);
	const isMetrics = context.getWebhookName() === 'setup';
	const { pathname, search } = new URL(originalUrl, 'http://n8n');
	const last = pathname.split('/').at(-1);
	// Without the slash, a browser would send the password to every other webhook too.
	if (last && !isMetrics) return response.redirect(308, `./${last}/${search}`);

	const logins = await readLogins(context);
	const guard = await openChosenStore(context);
	const signedIn = await signIn(guard.store.secret, logins, headers);
	if ('status' in signedIn) {
		if (signedIn.status === 401)
			response.set('WWW-Authenticate', 'Basic realm="Guard Console", charset="UTF-8"');
		return response.status(signedIn.status).send(TURNED_AWAY[signedIn.status]);
	}
	if (isMetrics) {
		const text = await metrics(guard.store, await catchUp(guard, METRICS_WITHIN_MS));
		return response.type('text/plain; version=0.0.4; charset=utf-8').send(text);
	}
	const { operator, cookie } = signedIn;
	const posted = method === 'POST' ? context.getBodyData() : undefined;
	if (posted && !mayPost(operator, posted, headers['sec-fetch-site']))
		return response.status(403).send(TURNED_AWAY[403]);

	response.set('Set-Cookie', `${cookie}; HttpOnly; SameSite=Lax`);
	const editorUrl = context.getInstanceBaseUrl().replace(/\/?$/, '/');
	const page = await serveConsole(guard, { operator, query, posted, editorUrl });
	if ('location' in page && posted?.action === 'start')
		await guard.wake?.(await releaseStopped(guard));
	if ('location' in page) return response.redirect(303, page.location);
	if ('html' in page)
		return response
			.status(page.status)
			.set('Content-Security-Policy', CONSOLE_POLICY)
			.send(page.html);
	return await pipeline(page.csv, response.attachment('calls.csv').type('text/csv; charset=utf-8'));
}

/** It never throws, and never starts the workflow. */
export async function answerBrowser(context: IWebhookFunctions): Promise<void> {
	try {
		await answer(context);
	} catch (error) {
		context.logger.error(`Guard Console could not serve a page: ${messageOf(error)}`);
		const response = context.getResponseObject();
		const page = consoleMessage(
			'The console is not available',
			"Check its credentials and its store. n8n's log has the cause.",
		);
		if (!response.headersSent) response.status(503).send(page);
	}
}
