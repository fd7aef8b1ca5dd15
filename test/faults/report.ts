import { compare, type Findings } from './compare';
import type { Evidence } from './evidence';
import { shortfalls, tally } from './tally';

const SHOWN = 5;

/** What one campaign did, and the first few of each kind of problem. */
export function details(evidence: Evidence): string[] {
	const counted = tally(evidence);
	const { deliveries, validated, owed, paid, landed, met } = counted;
	const counts = {
		'deliveries sent': deliveries,
		executions: evidence.executions,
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
			`${count('overspent')} limits overspent, ${count('strandedCalls')} stranded calls, ${count('strandedApprovals')} stranded approvals`,
			`${count('duplicate')} duplicate effects, ${count('unauthorized')} unauthorized effects, ${count('lost')} lost records`,
		],
	};
}
