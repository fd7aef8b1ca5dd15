import type { IExecuteFunctions, INodeExecutionData, IPollFunctions } from 'n8n-workflow';
import { fingerprint, type JsonObject, type Store } from '../../core';
import {
	startingPosition,
	sweep,
	watchLog,
	type LogEvent,
	type Position,
	type Watch,
} from '../../core/operations';
import { openChosenStore } from '../shared/fields/store';

/** Events that no execution has taken by then were lost with a process, and are offered again. */
const TAKEN_WITHIN_MS = 300_000;
const STARTED_AT = Date.now();
const SAMPLE_ROWS = 1000;

interface Reading {
	position: Position;
	offeredAt?: number;
}

/** The one item of a poll, which the node's own run unpacks. */
interface Offer {
	events: JsonObject[];
	from: string;
	position: Position;
}

type Context = IPollFunctions | IExecuteFunctions;

function watchOf(context: Context): Watch {
	const { events, options } = context.getNode().parameters as {
		events: LogEvent[];
		options?: Record<string, number>;
	};
	const { burstRefusals = 10, burstMinutes = 5, expiringMinutes = 30, ownCalls } = options ?? {};
	return {
		events,
		workflowId: ownCalls ? context.getWorkflow().id : undefined,
		burst: { refusals: burstRefusals, withinMs: burstMinutes * 60_000 },
		expiringWithinMs: expiringMinutes * 60_000,
	};
}

const readingId = (context: Context): string =>
	`trigger/${context.getWorkflow().id}/${context.getNode().id}`;

async function save(
	store: Store,
	id: string,
	from: string | undefined,
	reading: Reading,
): Promise<boolean> {
	return await store.transact(async (tx) => {
		const stored = (await tx.get('position', id)) as Reading | undefined;
		const isCurrent = (stored && fingerprint(stored.position)) === from;
		if (isCurrent) tx.put('position', id, reading);
		return isCurrent;
	});
}

export async function offerEvents(context: IPollFunctions): Promise<INodeExecutionData[][] | null> {
	const guard = await openChosenStore(context);
	const [{ store }, id, now] = [guard, readingId(context), Date.now()];
	await sweep(guard);
	const reading = (await store.read('position', id)) as Reading | undefined;
	if (!reading)
		return await save(store, id, undefined, { position: await startingPosition(store) }).then(
			() => null,
		);
	if ((reading.offeredAt ?? 0) > Math.max(STARTED_AT, now - TAKEN_WITHIN_MS)) return null;

	const from = fingerprint(reading.position);
	const { events, position } = await watchLog(store, watchOf(context), reading.position, now);
	if (events.length === 0) return await save(store, id, from, { position }).then(() => null);
	const offer: Offer = { events, from, position };
	return (await save(store, id, from, { ...reading, offeredAt: now }))
		? [[{ json: { offer }, pairedItem: 0 }]]
		: null;
}

/** In the editor, the latest events stand in as samples. */
async function samples(store: Store, watch: Watch): Promise<JsonObject[]> {
	const start = await startingPosition(store);
	const from = { ...start, head: { seq: Math.max(0, start.head.seq - SAMPLE_ROWS), mac: '' } };
	const events = watch.events.filter((event) => event !== 'brokenChain');
	return (await watchLog(store, { ...watch, events }, from, Date.now())).events.slice(-5);
}

export async function takeEvents(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const { store } = await openChosenStore(context);
	const offer = context.getInputData()[0]?.json.offer as Offer | undefined;
	if (offer) await save(store, readingId(context), offer.from, { position: offer.position });
	const events = offer?.events ?? (await samples(store, watchOf(context)));
	return [events.map((json) => ({ json, pairedItem: { item: 0 } }))];
}
