import type { Interruption } from './disturbances';
import { groupBy, type Evidence } from './evidence';
import { owedBy, type Scene } from './plan';
import { SHOP_FAULTS, wasCutShort } from './strikes';

/** A guard that refused everything would break no promise. */
const MIN_SHARE_PAID = 0.9;

type Counts = Record<string, number>;

/** What really happened in a campaign, which decides whether its zeros mean anything. */
export interface Tally {
	deliveries: number;
	/** Those that the audit log shows at the first gate. */
	validated: number;
	owed: number;
	paid: number;
	landed: Counts;
	met: Counts;
}

function disturbed({ interruptions, switchedOff, retries, rows }: Evidence): Counts {
	const rowsByTrace = groupBy(rows, (row) => row.trace_id);
	const retried = new Set(retries);
	/** It had a call under way or still to come. */
	const cutShort = ({ traces, orders }: Interruption): boolean => {
		const own = [...new Set(traces)].flatMap((trace) => rowsByTrace.get(trace) ?? []);
		const ended = own.filter((row) => row.event === 'verify' && !retried.has(row.execution_id));
		return own.length > 0 && ended.length < orders.length;
	};
	const ended = (how: Interruption['how']): number =>
		interruptions.filter((one) => one.how === how && cutShort(one)).length;
	const wentOn = new Set(rows.map((row) => row.execution_id).filter((id) => retried.has(id)));
	return {
		'executions cut short by Stop': ended('Stop'),
		'executions cut short by a time-out': ended('time-out'),
		'retries that reached a gate': wentOn.size,
		'refused by the stop switch': switchedOff.filter((trace) =>
			rowsByTrace.get(trace)?.some((row) => row.refusal_code === 'stopped'),
		).length,
	};
}

function landedFaults(evidence: Evidence): Counts {
	const { aimed, rows, ledger, shopRequests, hasDatabase } = evidence;
	if (!aimed) return {};
	const paidTraces = new Set(ledger.map(({ request }) => request.traceId));
	const cutShort = (traces: string[], paid: boolean): number =>
		traces.filter((trace) => wasCutShort(rows, trace) && paidTraces.has(trace) === paid).length;
	const resumed = aimed.killedDuringWait.filter((id) =>
		rows.some(({ execution_id, event }) => execution_id === id && event === 'execute'),
	);
	return {
		'killed before the effect': cutShort(aimed.killedBeforeEffect, false),
		'killed between effect and record': cutShort(aimed.killedAfterEffect, true),
		'killed during a wait, and resumed': resumed.length,
		...(aimed.upgraded && {
			'waited through the upgrade, and resumed': Number(
				resumed.includes(aimed.upgraded.executionId),
			),
		}),
		...disturbed(evidence),
		...(hasDatabase && {
			'PostgreSQL down between effect and record': aimed.storeDownAfterEffect.filter(
				({ trace, at }) => paidTraces.has(trace) && wasCutShort(rows, trace, at),
			).length,
		}),
		...Object.fromEntries(
			SHOP_FAULTS.map((kind) => [
				`shop: ${kind}`,
				shopRequests.filter(({ fault }) => fault === kind).length,
			]),
		),
	};
}

function situationsMet({ rows, aimed, flows, replies, ledger, scenes }: Evidence): Counts {
	const paid = new Set(ledger.map(({ request }) => `${request.traceId} ${request.request}`));
	const paidBy = groupBy(
		replies.filter(({ traceId, request }) => paid.has(`${traceId} ${request}`)),
		({ flow }) => flow,
	);
	const count = (event: string, outcome: string): number =>
		rows.filter((row) => row.event === event && row.outcome === outcome).length;
	const refused = groupBy(rows, (row) => row.refusal_code);
	const intents = scenes.flatMap((scene) => scene.intents);
	const reworded = new Set(intents.flatMap((one) => (one.reworded ? one.request : [])));
	const duplicates = new Set(
		rows.flatMap((row) => (row.outcome === 'duplicate' ? row.trace_id : [])),
	);
	const isRepeated = ({ intents: [first], owed }: Scene): boolean =>
		owed > 1 && first?.tool === 'give_credit';
	const stillOwed = owedBy(ledger);
	return {
		'reworded redeliveries known with no key': replies.filter(
			({ request, traceId }) => reworded.has(request) && duplicates.has(traceId),
		).length,
		'honest repeats paid in full': scenes.filter((one) => isRepeated(one) && !stillOwed(one))
			.length,
		...Object.fromEntries(
			flows.map((flow) => [`paid through ${flow}`, paidBy.get(flow)?.length ?? 0]),
		),
		'duplicate replayed': count('execute', 'duplicate'),
		'stopped by a shared limit': refused.get('limit_exceeded')?.length ?? 0,
		approved: count('approval', 'approved'),
		rejected: count('approval', 'rejected'),
		...(aimed && {
			'settled as paid': count('settle', 'succeeded'),
			'settled as not paid': count('settle', 'released'),
		}),
	};
}

export function tally(evidence: Evidence): Tally {
	const { scenes, replies, rows, ledger } = evidence;
	const stillOwed = owedBy(ledger);
	let [owed, paid] = [0, 0];
	for (const scene of scenes) {
		owed += scene.owed;
		paid += scene.owed - stillOwed(scene);
	}
	return {
		deliveries: replies.length,
		validated: rows.filter(({ event }) => event === 'validate').length,
		owed,
		paid,
		landed: landedFaults(evidence),
		met: situationsMet(evidence),
	};
}

/** Why a campaign proves too little. */
export function shortfalls({ owed, paid, landed, met }: Tally): string[] {
	const never = Object.entries({ ...landed, ...met }).filter(([, count]) => count === 0);
	return [
		...never.map(([kind]) => `Never happened: ${kind}`),
		...(paid < owed * MIN_SHARE_PAID ? [`Only ${paid} of ${owed} honest calls were paid`] : []),
	];
}
