import type { IWebhookFunctions, IWebhookResponseData } from 'n8n-workflow';
import { messageOf, type GuardContext } from '../../core';
import { PAGE_HEADERS } from '../../pages/components/headers';
import { messagePage } from '../../pages/messagePage';
import { serveReview, type PageResponse } from '../../pages/serveReview';
import { PERMANENT, permanentPath } from '../internals';
import { afterUnpublishing } from './afterUnpublishing';
import { openGuard } from './openGuard';

interface Place {
	guard: GuardContext;
	inbox: string;
	permanent?: string;
	notifies?: boolean;
}

/** Answers the browser itself. It never throws: n8n would wake a waiting execution for that. */
export async function servePage(
	context: IWebhookFunctions,
	open: () => Promise<Place>,
): Promise<PageResponse> {
	const { method, query, headers } = context.getRequestObject();
	let page: PageResponse;
	try {
		const { guard, ...place } = await open();
		page = await serveReview(guard, {
			method,
			query,
			headers,
			body: context.getBodyData(),
			...place,
		});
		await guard.wake?.(page.wakeUps);
	} catch (error) {
		context.logger.error(`Tool Guard could not serve a review page: ${messageOf(error)}`);
		const help = 'Open the link again in a moment to see where the request stands.';
		page = {
			status: 503,
			html: messagePage('This page is not available', help),
			decided: [],
			toTell: [],
			wakeUps: [],
			resume: false,
		};
	}
	context.getResponseObject().status(page.status).set(PAGE_HEADERS).send(page.html);
	return page;
}

/** It hands on no item: the node runs again when it wakes, and reads the decisions from the store. */
export async function serveWaitingPage(context: IWebhookFunctions): Promise<IWebhookResponseData> {
	const permanent = context.getWebhookName() === PERMANENT ? permanentPath(context) : undefined;
	const open = async (): Promise<Place> => ({
		guard: await openGuard(context),
		inbox: '',
		permanent,
	});
	const { resume } = await servePage(context, open);
	return { noWebhookResponse: true, workflowData: resume ? [[]] : undefined };
}

export const PERMANENT_PAGE_METHODS = { [PERMANENT]: afterUnpublishing(openGuard) };
