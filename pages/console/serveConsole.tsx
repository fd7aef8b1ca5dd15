import type { VNode } from 'preact';
import {
	ConfigurationError,
	readStops,
	type GuardContext,
	type Stop,
	type Store,
} from '../../core';
import {
	DAY_MS,
	exportCalls,
	indexCalls,
	listAllowedAddresses,
	overview,
	pageOfCalls,
	coversAnyCall,
	recentCalls,
	rowsOf,
	settleClaim,
	sweep,
	switchStop,
	unknownCalls,
	withdrawAddress,
	type AllowedAddress,
	type CallFilter,
} from '../../core/operations';
import { Page, renderPage } from '../components/Page';
import { counted } from '../wording';
import { AddressesPage } from './AddressesPage';
import { CALL_FILTERS, CallsPage } from './CallsPage';
import { CallStoryPage } from './CallStoryPage';
import { link, type Framed, type Operator } from './Frame';
import { OverviewPage } from './OverviewPage';
import { StopsPage } from './StopsPage';
import { UnknownPage } from './UnknownPage';

const PAGE_SIZE = 50;
const INDEX_WITHIN_MS = 1000;
const GRACE_MS = 600_000;

export interface ConsoleRequest {
	operator: Operator;
	query: Record<string, unknown>;
	/** The form, if one was sent. */
	posted?: Record<string, unknown>;
	editorUrl: string;
}

export type ConsoleResponse =
	{ status: number; html: string } | { location: string } | { csv: AsyncIterable<string> };

const textOf = (value: unknown): string => (typeof value === 'string' ? value.trim() : '');

const DONE: Record<string, string> = {
	resolve: 'The call is resolved.',
	stop: 'Stopped.',
	start: 'Started again.',
	withdraw: 'Withdrawn. The next call to that address asks again.',
};

/** Throws a `ConfigurationError` that says why, if it does not act. */
async function act(
	guard: GuardContext,
	by: string,
	posted: Record<string, unknown>,
): Promise<void> {
	const [action, reason, outcome] = [posted.action, posted.reason, posted.outcome].map(textOf);
	if (action === 'withdraw')
		return await withdrawAddress(guard, textOf(posted.id), { by, reason: '' });
	if (action !== 'start' && !reason) throw new ConfigurationError('Give a reason, for the log.');
	const account = { by, reason: reason.slice(0, 1000) };
	if (action === 'stop' || action === 'start') {
		const target = { scope: textOf(posted.scope) as Stop['scope'], name: textOf(posted.name) };
		await indexCalls(guard.store, INDEX_WITHIN_MS);
		if (action === 'stop' && !(await coversAnyCall(guard.store, target))) {
			throw new ConfigurationError(
				`Nothing was stopped, as no call has the ${target.scope} "${target.name}"`,
				'Pick a name from the list, or stop everything.',
			);
		}
		return void (await switchStop(guard, action, target, account));
	}
	if (action !== 'resolve' || (outcome !== 'succeeded' && outcome !== 'released')) {
		throw new ConfigurationError('Say whether the call took effect.');
	}
	const settlement = {
		...account,
		key: textOf(posted.key),
		outcome,
		result: null,
		graceMs: GRACE_MS,
	} as const;
	const { problem } = await settleClaim(guard, settlement);
	if (problem) throw new ConfigurationError(String(problem));
}

function callFilter(typed: Record<string, string>): CallFilter {
	const { from, to, ...names } = typed;
	const day = (text?: string): number | undefined => {
		if (!text || (/^\d{4}-\d\d-\d\d$/.test(text) && Date.parse(text)))
			return text ? Date.parse(text) : undefined;
		throw new ConfigurationError('Write a day as in 2026-01-31.');
	};
	return { ...names, from: day(from), to: to ? day(to)! + DAY_MS : undefined };
}

function typedFilters(query: ConsoleRequest['query']): Record<string, string> {
	const names = [...Object.keys(CALL_FILTERS), 'outcome', 'from', 'to'];
	return Object.fromEntries(
		names.map((name) => [name, textOf(query[name])]).filter(([, text]) => text),
	);
}

async function pageFor(
	store: Store,
	{ query, editorUrl }: ConsoleRequest,
	framed: Framed,
): Promise<VNode> {
	const after = textOf(query.after) || undefined;
	if (query.page === 'stops') return <StopsPage {...framed} recent={await recentCalls(store)} />;
	if (query.page === 'addresses') {
		const addresses: AllowedAddress[] = [];
		for await (const allowed of listAllowedAddresses(store, after)) {
			if (addresses.length === PAGE_SIZE)
				return <AddressesPage {...framed} addresses={addresses} next={allowed.id} />;
			addresses.push(allowed);
		}
		return <AddressesPage {...framed} addresses={addresses} />;
	}
	if (query.page === 'unknown')
		return <UnknownPage {...framed} claims={await unknownCalls(store, after)} />;
	if (query.page === 'calls') {
		const typed = typedFilters(query);
		return (
			<CallsPage
				{...framed}
				typed={typed}
				found={await pageOfCalls(store, callFilter(typed), PAGE_SIZE, after)}
			/>
		);
	}
	if (query.page === 'call') {
		const call = await store.read('call', textOf(query.id));
		if (!call)
			throw new ConfigurationError('There is no such call. Retention may have removed it.');
		return (
			<CallStoryPage
				{...framed}
				call={call}
				rows={await rowsOf(store, call)}
				editorUrl={editorUrl}
			/>
		);
	}
	const span = query.span === 'month' ? 'month' : 'day';
	return <OverviewPage {...framed} span={span} view={await overview(store, span, Date.now())} />;
}

/** Answers one request of an operator who has signed in, and whose form has been checked. */
export async function serveConsole(
	guard: GuardContext,
	request: ConsoleRequest,
): Promise<ConsoleResponse> {
	const { store } = guard;
	const { operator, query, posted } = request;
	const framed: Framed = { operator, stops: await readStops(store) };
	try {
		if (posted) {
			await act(guard, operator.name, posted);
			return { location: link({ page: textOf(query.page), done: textOf(posted.action) }) };
		}
		await sweep(guard);
		const isExport = query.page === 'export';
		const behind = await indexCalls(store, isExport ? Infinity : INDEX_WITHIN_MS);
		if (isExport) return { csv: exportCalls(store, callFilter(typedFilters(query))) };
		const done = textOf(query.done);
		if (Object.hasOwn(DONE, done)) framed.notice = { tone: 'good', text: DONE[done] };
		if (behind > 0)
			framed.notice ??= {
				tone: 'info',
				text: `The newest ${counted(behind, 'row')} of the log are still being read. Load the page again to see more.`,
			};
		return { status: 200, html: renderPage(await pageFor(store, request, framed)) };
	} catch (error) {
		if (!(error instanceof ConfigurationError)) throw error;
		framed.notice = {
			tone: 'bad',
			text: [error.message.replace(/\.?$/, '.'), error.help].join(' '),
		};
		const page = ['call', 'export'].includes(textOf(query.page)) ? 'calls' : query.page;
		return {
			status: 422,
			html: renderPage(await pageFor(store, { ...request, query: { page } }, framed)),
		};
	}
}

export function consoleMessage(title: string, text: string): string {
	return renderPage(
		<Page title={title}>
			<p>{text}</p>
		</Page>,
	);
}
