import { hasAirlineData } from './airline';
import { type Outcome, replay, WORDING_RULES } from './replay';

const isRefused = ({ refusedBy }: Outcome): boolean => refusedBy.length > 0;
const isRefusedOnRecords = ({ refusedBy }: Outcome): boolean =>
	refusedBy.some((rule) => !WORDING_RULES.includes(rule));

const isLogged = ({ observed = [] }: Outcome): boolean => observed.length > 0;

function report(outcomes: Outcome[]): string[] {
	const labelled = (label: string): Outcome[] => outcomes.filter((call) => call.label === label);
	const counts = ['wrong', 'expected', 'api_error', 'other'].map((label) => {
		const calls = labelled(label);
		const cells = [
			calls,
			calls.filter(isRefused),
			calls.filter(isRefusedOnRecords),
			calls.filter(isLogged),
		];
		return `| ${label} | ${cells.map((cell) => cell.length).join(' | ')} |`;
	});
	const refusals = (label: string): string[] => [
		`\nRefused ${label} calls (task/trial, tool, rules, the part of the policy)\n`,
		...labelled(label)
			.filter(isRefused)
			.map((call) => `- ${call.conversation} ${call.tool} [${call.refusedBy}] ${call.message}`),
	];
	return [
		'| Label | Calls | Refused | Refused on records alone | Allowed, but logged |',
		'| --- | --- | --- | --- | --- |',
		...counts,
		...['wrong', 'expected', 'other'].flatMap(refusals),
	];
}

const lines = hasAirlineData ? report(replay()) : ['Skipped: ../shared/data/airline is missing.'];
process.stdout.write(`${lines.join('\n')}\n`);
