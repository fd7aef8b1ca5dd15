import { groupBy, type Evidence } from './evidence';
import { owedBy } from './plan';
import { SHOP_FAULTS } from './strikes';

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

function landedFaults({ aimed, rows, ledger, shopRequests, hasDatabase }: Evidence): Counts {
	if (!aimed) return {};
	const paidTraces = new Set(ledger.map(({ request }) => request.traceId));
	/** Claimed, and never closed by its own execution. */
	const cutShort = (traces: string[], paid: boolean): number =>
		traces.filter((trace) => {
			const own = rows.filter(({ trace_id }) => trace_id === trace);
			const open =
				own.some(({ outcome }) => outcome === 'run') &&
				own.every(({ event }) => event !== 'verify');
			return open && paidTraces.has(trace) === paid;
		}).length;
	const resumed = aimed.killedDuringWait.filter((id) =>
		rows.some(({ execution_id, event }) => execution_id === id && event === 'execute'),
	);
	return {
		'killed before the effect': cutShort(aimed.killedBeforeEffect, false),
		'killed between effect and record': cutShort(aimed.killedAfterEffect, true),
		'killed during a wait, and resumed': resumed.length,
		...(hasDatabase && {
			'PostgreSQL down between effect and record': cutShort(aimed.storeDownAfterEffect, true),
		}),
		...Object.fromEntries(
			SHOP_FAULTS.map((kind) => [
				`shop: ${kind}`,
				shopRequests.filter(({ fault }) => fault === kind).length,
			]),
		),
	};
}

function situationsMet({ rows, aimed }: Evidence): Counts {
	const count = (event: string, outcome: string): number =>
		rows.filter((row) => row.event === event && row.outcome === outcome).length;
	const refused = groupBy(rows, (row) => row.refusal_code);
	return {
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
