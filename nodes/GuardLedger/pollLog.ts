import type { IExecuteFunctions, INodeExecutionData, IPollFunctions } from 'n8n-workflow';
import { fingerprint, messageOf, type GuardContext, type JsonObject, type Store } from '../../core';
import {
	eventsToOfferAgain,
	holdEvents,
	noteDamage,
	settleEvents,
	startingPosition,
	sweep,
	watchLog,
	type LogEvent,
	type Position,
	type Watch,
} from '../../core/operations';
import { onExecutionEnd } from '../internals';
import { openChosenStore } from '../shared/fields/store';

/** Events that no execution has taken by then were lost with a process, and are offered again. */
const TAKEN_WITHIN_MS = 300_000;
const STARTED_AT = Date.now();
const SAMPLE_ROWS = 1000;

interface Reading {
	position: Position;
	offeredAt?: number;
	/** The last poll offered unsent events, so it is the new ones' turn. */
	offeredAgain?: boolean;
}

/** The one item of a poll, which the node's own run unpacks. */
type Offer = { events: JsonObject[] } & (
	{ from: string; position: Position } | { unsentId: string }
);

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

const asPoll = (offer: Offer): INodeExecutionData[][] => [[{ json: { offer }, pairedItem: 0 }]];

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
	const unsent = !reading.offeredAgain && (await eventsToOfferAgain(guard, id, now));
	if (unsent) {
		await save(store, id, from, { ...reading, offeredAgain: true });
		return asPoll({ events: unsent.events, unsentId: unsent.id });
	}
	const { events, position } = await watchLog(store, watchOf(context), reading.position, now);
	const damage = events.find(({ event }) => event === 'brokenChain');
	if (damage) await noteDamage(store, String(damage.problem));
	if (events.length === 0) return await save(store, id, from, { position }).then(() => null);
	const isOurs = await save(store, id, from, { ...reading, offeredAt: now });
	return isOurs ? asPoll({ events, from, position }) : null;
}

/** In the editor, the latest events stand in as samples. */
async function samples(store: Store, watch: Watch): Promise<JsonObject[]> {
	const start = await startingPosition(store);
	const from = { ...start, head: { seq: Math.max(0, start.head.seq - SAMPLE_ROWS), mac: '' } };
	const events = watch.events.filter((event) => event !== 'brokenChain');
	return (await watchLog(store, { ...watch, events }, from, Date.now())).events.slice(-5);
}

/** Has the events offered again if this execution fails. If n8n will not say how it ends, they count as sent. */
async function keepUntilSent(
	context: IExecuteFunctions,
	guard: GuardContext,
	offer: Offer,
): Promise<void> {
	const { store } = guard;
	const unsentId = 'unsentId' in offer ? offer.unsentId : undefined;
	const id = await holdEvents(guard, readingId(context), offer.events, unsentId);
	const ended = (hasFailed: boolean): Promise<void> =>
		settleEvents(store, id, !hasFailed).catch((error) =>
			context.logger.warn(
				`Tool Guard could not note whether its events were sent: ${messageOf(error)}`,
			),
		);
	if (!onExecutionEnd(context, ended)) await ended(false);
}

export async function takeEvents(context: IExecuteFunctions): Promise<INodeExecutionData[][]> {
	const guard = await openChosenStore(context);
	const { store } = guard;
	const offer = context.getInputData()[0]?.json.offer as Offer | undefined;
	if (offer) await keepUntilSent(context, guard, offer);
	if (offer && 'position' in offer)
		await save(store, readingId(context), offer.from, { position: offer.position });
	const events = offer?.events ?? (await samples(store, watchOf(context)));
	return [events.map((json) => ({ json, pairedItem: { item: 0 } }))];
}
