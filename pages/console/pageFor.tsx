import type { VNode } from 'preact';
import { ConfigurationError, type Store } from '../../core';
import {
	approvedNotRun,
	calledTools,
	callsWithRefs,
	callWithId,
	describeApproval,
	listAllowedAddresses,
	logHealth,
	measureStore,
	overview,
	pageOfCalls,
	stopChoices,
	unknownCalls,
	type AllowedAddress,
	type Approval,
	type CallFilter,
} from '../../core/operations';
import { boundsOfDay } from '../times';
import { AddressesPage } from './AddressesPage';
import { CALL_FILTERS, CallsPage } from './CallsPage';
import { CallStoryPage } from './CallStoryPage';
import { ErasePage } from './ErasePage';
import type { Framed } from './Frame';
import { OverviewPage } from './OverviewPage';
import { StopsPage } from './StopsPage';
import { UnknownPage } from './UnknownPage';
import { UpkeepPage } from './UpkeepPage';
import { WaitingPage, type OpenRequest } from './WaitingPage';

const PAGE_SIZE = 50;
const CALLS_OF_NAMESAKES = 200;

export interface Visit {
	store: Store;
	/** Only what has a value. */
	query: Record<string, string>;
	framed: Framed;
	editorUrl: string;
}

function typedFilters({ query }: Visit): Record<string, string> {
	return Object.fromEntries(Object.entries(query).filter(([name]) => CALL_FILTERS.includes(name)));
}

export function callFilter(visit: Visit): CallFilter {
	const { from, to, ...names } = typedFilters(visit);
	const bounds = (day: string): [number, number] => {
		const found = boundsOfDay(day, visit.framed.timeZone);
		if (!found) throw new ConfigurationError('Write a day as in 2026-01-31.');
		return found;
	};
	return { ...names, from: from ? bounds(from)[0] : undefined, to: to ? bounds(to)[1] : undefined };
}

const PAGES: Record<string, (visit: Visit) => Promise<VNode>> = {
	async overview({ store, query, framed }) {
		const span = query.span === 'month' ? 'month' : 'day';
		const view = await overview(store, span, framed.now, framed.timeZone);
		return <OverviewPage {...framed} span={span} view={view} />;
	},

	async calls(visit) {
		const { store, query, framed } = visit;
		const found = await pageOfCalls(store, callFilter(visit), PAGE_SIZE, query.after);
		const tools = await calledTools(store);
		return <CallsPage {...framed} typed={typedFilters(visit)} found={found} tools={tools} />;
	},

	async call({ store, query: { id = '', ref }, framed, editorUrl }) {
		const call = ref ? (await callsWithRefs(store, [ref]))[0] : await callWithId(store, id);
		if (!call)
			throw new ConfigurationError('There is no such call. Retention may have removed it.');
		return <CallStoryPage {...framed} call={call} editorUrl={editorUrl} />;
	},

	async waiting({ store, query: { after: cursor }, framed }) {
		const pending = await store.list({
			kind: 'approval',
			state: 'pending',
			cursor,
			limit: PAGE_SIZE,
		});
		const next = pending.length === PAGE_SIZE ? pending.at(-1)!.id : undefined;
		const lists = { ...(!cursor && (await approvedNotRun(store, framed.now))), pending };
		const requests: OpenRequest[] = [];
		for (const [standing, list] of Object.entries(lists) as Array<
			[OpenRequest['standing'], Approval[]]
		>) {
			for (const approval of list.toSorted((a, b) => a.expiresAt - b.expiresAt))
				requests.push({ approval, standing, args: (await describeApproval(store, approval)).args });
		}
		return <WaitingPage {...framed} requests={requests} next={next} />;
	},

	async unknown({ store, query, framed }) {
		return <UnknownPage {...framed} claims={await unknownCalls(store, query.after)} />;
	},

	async addresses({ store, query, framed }) {
		const addresses: AllowedAddress[] = [];
		for await (const allowed of listAllowedAddresses(store, query.after)) {
			if (addresses.length === PAGE_SIZE)
				return <AddressesPage {...framed} addresses={addresses} next={allowed.id} />;
			addresses.push(allowed);
		}
		return <AddressesPage {...framed} addresses={addresses} />;
	},

	async stops({ store, query, framed }) {
		return <StopsPage {...framed} choices={await stopChoices(store)} user={query.user} />;
	},

	async upkeep({ store, framed }) {
		const { head, anchor } = await store.auditBounds();
		const [oldest] = await store.queryAudit({ limit: 1 });
		return (
			<UpkeepPage
				{...framed}
				size={await measureStore(store, framed.now)}
				kind={store.kind}
				rows={head.seq - anchor.seq}
				oldestRowAt={Date.parse(oldest?.timestamp) || undefined}
				health={await logHealth(store)}
			/>
		);
	},

	async erase({ store, query: { user = '' }, framed }) {
		const { calls } = user ? await pageOfCalls(store, { user }, CALLS_OF_NAMESAKES) : { calls: [] };
		const latest = calls.filter(
			(call, i) => calls.findIndex((one) => one.user === call.user) === i,
		);
		return <ErasePage {...framed} typed={user} latest={latest} />;
	},
};

export function pageName({ page }: Visit['query']): string {
	return Object.hasOwn(PAGES, page) ? page : 'overview';
}

/** Throws a `ConfigurationError` if the query asks for what is not there. */
export function pageFor(visit: Visit): Promise<VNode> {
	return PAGES[pageName(visit.query)](visit);
}
