import type { GuardContext } from '../core';
import { visitReview, type Visit, type VisitRequest } from '../core/review';
import { inboxPage } from './inboxPage';
import { messagePage } from './messagePage';
import { readAnswer } from './readAnswer';
import { reviewPage } from './reviewPage';

export type PageResponse = Omit<Visit, 'page'> & { html: string };

function render(page: Visit['page'], timeZone?: string): string {
	if ('title' in page) return messagePage(page.title, page.help);
	return 'rows' in page ? inboxPage(page, timeZone) : reviewPage(page, timeZone);
}

/** Answers one request for a review page. Only a POST decides. */
export async function serveReview(
	guard: GuardContext,
	request: VisitRequest & { body: unknown },
): Promise<PageResponse> {
	const posted = request.method === 'POST' ? readAnswer(request.body) : undefined;
	const { page, ...visit } = await visitReview(guard, { ...request, posted });
	return { ...visit, html: render(page, guard.timeZone) };
}
