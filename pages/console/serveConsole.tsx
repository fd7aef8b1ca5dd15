import { ConfigurationError, readStops, type GuardContext } from '../../core';
import { catchUp, checkMoreOfLog, exportCalls } from '../../core/operations';
import { Page, renderPage } from '../components/Page';
import { counted } from '../wording';
import { act, noticeOfDone } from './actions';
import { link, type Framed, type Operator } from './Frame';
import { callFilter, pageFor, pageName, type Visit } from './pageFor';

const CATCH_UP_WITHIN_MS = 1000;

export interface ConsoleRequest {
	operator: Operator;
	query: Record<string, unknown>;
	/** The form, if one was sent. */
	posted?: Record<string, unknown>;
	editorUrl: string;
}

export type ConsoleResponse =
	{ status: number; html: string } | { location: string } | { csv: AsyncIterable<string> };

function textsOf(fields: Record<string, unknown>): Record<string, string> {
	const texts = Object.entries(fields).map(([name, value]) => [
		name,
		typeof value === 'string' ? value.trim() : '',
	]);
	return Object.fromEntries(texts.filter(([, text]) => text));
}

/** Gives what the page should say if that could not be finished. */
async function bringUpToDate(
	guard: GuardContext,
	{ query, framed }: Visit,
): Promise<Framed['notice']> {
	const doubt = await guard.store.doubt();
	if (doubt) {
		const text = `No call can run. ${doubt} Restore the newest backup, or use Guard Ledger's Carry On.`;
		return { tone: 'bad', text };
	}
	const isExport = query.page === 'export';
	const behind = await catchUp(guard, isExport ? Infinity : CATCH_UP_WITHIN_MS, framed.now);
	if (!isExport && pageName(query) === 'overview') await checkMoreOfLog(guard.store);
	const text = `The newest ${counted(behind, 'row')} of the log are still being read. Load the page again to see more.`;
	return behind > 0 ? { tone: 'info', text } : undefined;
}

function noticeOf(error: unknown): Framed['notice'] {
	if (!(error instanceof ConfigurationError)) throw error;
	return { tone: 'bad', text: [error.message.replace(/\.?$/, '.'), error.help].join(' ').trim() };
}

/** Answers one request of an operator who has signed in, and whose form has been checked. */
export async function serveConsole(
	guard: GuardContext,
	{ operator, query: given, posted, editorUrl }: ConsoleRequest,
	now = Date.now(),
): Promise<ConsoleResponse> {
	const { store, timeZone = 'UTC' } = guard;
	const query = textsOf(given);
	const framed: Framed = { operator, stops: await readStops(store), now, timeZone };
	const visit = { store, query, framed, editorUrl };
	if (posted) {
		const form = textsOf(posted);
		try {
			return { location: link({ page: query.page, ...(await act(guard, operator.name, form)) }) };
		} catch (error) {
			Object.assign(framed, { notice: noticeOf(error), turnedDown: form });
		}
	}
	const trouble = await bringUpToDate(guard, visit);
	framed.notice ??= noticeOfDone(query) ?? trouble;
	framed.isUpToDate = trouble === undefined;
	try {
		if (query.page === 'export') return { csv: exportCalls(store, callFilter(visit), timeZone) };
		return { status: posted ? 422 : 200, html: renderPage(await pageFor(visit), timeZone) };
	} catch (error) {
		framed.notice = noticeOf(error);
		const page = await pageFor({ ...visit, query: { page: 'calls' } });
		return { status: 422, html: renderPage(page, timeZone) };
	}
}

export function consoleMessage(title: string, text: string): string {
	return renderPage(
		<Page title={title}>
			<p>{text}</p>
		</Page>,
	);
}
