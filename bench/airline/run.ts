import { hasAirlineData } from './airline';
import { type Outcome, replay } from './replay';

const FATES = ['refused', 'asked', 'allowed'];

function fateOf({ refusedBy, askedBy }: Outcome): string {
	if (refusedBy.length > 0) return 'refused';
	return askedBy.length > 0 ? 'asked' : 'allowed';
}

function report(outcomes: Outcome[]): string[] {
	const calls = (label: string, fate: string): Outcome[] =>
		outcomes.filter((call) => call.label === label && fateOf(call) === fate);
	const counts = ['wrong', 'expected', 'api_error', 'other'].map(
		(label) => `| ${label} | ${FATES.map((fate) => calls(label, fate).length).join(' | ')} |`,
	);
	const listed = (label: string, fate: string): string[] => [
		`\n${label}, ${fate} (task/trial, tool, rules, their messages)\n`,
		...calls(label, fate).map(
			({ conversation, tool, refusedBy, askedBy, message }) =>
				`- ${conversation} ${tool} [${[...refusedBy, ...askedBy]}] ${message}`,
		),
	];
	return [
		'| Label | Refused | Asked | Allowed |',
		'| --- | --- | --- | --- |',
		...counts,
		...['wrong', 'expected'].flatMap((label) => [
			...listed(label, 'refused'),
			...listed(label, 'asked'),
		]),
	];
}

const lines = hasAirlineData ? report(replay()) : ['Skipped: ../shared/data/airline is missing.'];
process.stdout.write(`${lines.join('\n')}\n`);
