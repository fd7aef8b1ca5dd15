import type { Outcome } from './differential';

function tally(title: string, words: string[]): string {
	const counts = new Map<string, number>();
	for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
	const sorted = [...counts].sort((a, b) => b[1] - a[1]);
	return `${title} (${words.length}): ${sorted.map(([word, count]) => `${word} ${count}`).join('; ')}`;
}

export function report(outcomes: Outcome[]): string[] {
	const compared = outcomes.filter(({ verdict }) =>
		['same', 'refused', 'different'].includes(verdict),
	);
	return [
		...outcomes.flatMap(({ name, verdict, notes, remarks }) =>
			[...notes, ...remarks].slice(0, 4).map((note) => `${name} (${verdict}): ${note}`),
		),
		tally(
			'Workflows',
			outcomes.map(({ verdict }) => verdict),
		),
		tally(
			'Hosts, once for each workflow compared',
			compared.flatMap(({ hosts }) => hosts),
		),
		tally(
			'Calls',
			compared.flatMap(({ called }) => called),
		),
		tally(
			'Tools that were only listed',
			compared.flatMap(({ listed }) => listed),
		),
		tally(
			'Tools that were taken out',
			outcomes.flatMap(({ dropped }) => dropped),
		),
		`Workflows with a call: ${compared.filter(({ called }) => called.length > 0).length}`,
		`Calls that fail unguarded: ${compared.reduce((sum, { failedCalls }) => sum + failedCalls, 0)}`,
		`Requests at the services: ${compared.reduce((sum, { requests }) => sum + requests, 0)}`,
	];
}
