import { compare, type Findings } from './compare';
import type { Evidence } from './evidence';
import { owedBy } from './plan';
import { shortfalls, tally } from './tally';

const SHOWN = 5;

/** Where each delivery of a call that is still owed came to a stop. */
function unpaid({ scenes, ledger, replies, rows }: Evidence): string[] {
	const lastRows = new Map(rows.map((row) => [row.trace_id, row]));
	return scenes
		.filter(owedBy(ledger))
		.slice(0, SHOWN)
		.map(({ intents }) => {
			const requests = intents.map(({ request }) => request);
			const stops = replies
				.filter(({ request }) => requests.includes(request))
				.map(({ traceId }) => lastRows.get(traceId))
				.map((row) => (row ? row.refusal_code || row.outcome : 'never arrived'));
			return `  unpaid: ${requests.join(', ')} (${stops.join(', ')})`;
		});
}

/** What one campaign did, and the first few of each kind of problem. */
export function details(evidence: Evidence): string[] {
	const counted = tally(evidence);
	const { deliveries, validated, owed, paid, landed, met } = counted;
	const counts = {
		'deliveries sent': deliveries,
		'reached the first gate': validated,
		'honest calls owed': owed,
		'honest calls paid': paid,
		...met,
		...landed,
		[`audit rows, chain ${evidence.chain.ok ? 'verified' : 'broken'}`]: evidence.rows.length,
	};
	const problems = Object.entries(compare(evidence)).flatMap(([kind, lines]: [string, string[]]) =>
		lines.slice(0, SHOWN).map((line) => `${kind}: ${line}`),
	);
	return [
		...Object.entries(counts).map(([name, count]) => `${String(count).padStart(8)}  ${name}`),
		...unpaid(evidence),
		...[...problems, ...shortfalls(counted)].map((line) => `  FAILED ${line}`),
	];
}

export function verdict(campaigns: Evidence[]): { passed: boolean; lines: string[] } {
	const findings = campaigns.map(compare);
	const count = (kind: keyof Findings): number => findings.flatMap((found) => found[kind]).length;
	const sound = findings.flatMap(Object.values).flat().length === 0;
	const thorough = campaigns.map(tally).flatMap(shortfalls).length === 0;
	return {
		passed: sound && thorough,
		lines: [
			...(thorough ? [] : ['This run proves too little: see FAILED above.']),
			`${count('overspent')} limits overspent`,
			`${count('duplicate')} duplicate effects, ${count('unauthorized')} unauthorized effects, ${count('lost')} lost records`,
		],
	};
}
