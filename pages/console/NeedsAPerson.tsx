import type { ComponentChildren, VNode } from 'preact';
import { LISTED, problemInWords, type Needs } from '../../core/operations';
import { Callout, Time, type Tone } from '../components/parts';
import { Text } from '../components/Text';
import { counted } from '../wording';
import { link } from './Frame';
import { people, Tool, valuesLine } from './parts';
import { whoIsAwaited } from './WaitingPage';

const CALLS_NAMED = 5;
const PEOPLE_NAMED = 3;

function many({ length }: unknown[], what: string): string {
	return `${length >= LISTED ? 'At least ' : ''}${counted(length, what)}`;
}

const verb = ({ length }: unknown[], one: string, several: string): string =>
	length === 1 ? one : several;

function waiting({ pending }: Needs): ComponentChildren {
	const awaited = [...new Set(pending.flatMap(whoIsAwaited))];
	const more = awaited.length > PEOPLE_NAMED ? ' and others' : '';
	return (
		<>
			<a href={link({ page: 'waiting' })}>{many(pending, 'request')}</a>{' '}
			{verb(pending, 'waits', 'wait')} for{' '}
			<Text value={people(awaited.slice(0, PEOPLE_NAMED)) + more} />.{' '}
			{verb(pending, 'It', 'The first')} expires on{' '}
			<Time at={Math.min(...pending.map(({ expiresAt }) => expiresAt))} brief />.
		</>
	);
}

export function NeedsAPerson({
	needs,
	isUpToDate,
}: {
	needs: Needs;
	isUpToDate?: boolean;
}): VNode | null {
	const { damage, setUps, unknown, toCheck, pending, held, stuck, unsent } = needs;
	const lines: Array<[Tone, ComponentChildren]> = [];
	const add = (tone: Tone, ...line: ComponentChildren[]): unknown => lines.push([tone, line]);
	const to = (page: string, words: string): VNode => <a href={link({ page })}>{words}</a>;

	if (damage) add('bad', to('upkeep', 'The log is damaged.'), ` ${damage.problem}`);
	for (const { id, tool, outcome, proposed, edited } of toCheck.slice(0, CALLS_NAMED)) {
		const values = valuesLine(edited ?? proposed);
		add(
			'bad',
			<a href={link({ page: 'call', id })}>
				<Tool name={tool} />
			</a>,
			outcome === 'unknown' ? ' may or may not have run. ' : ' ran, and failed a check. ',
			<Text value={values} />,
		);
	}
	for (const outcome of new Set(toCheck.slice(CALLS_NAMED).map((call) => call.outcome))) {
		const rest = toCheck.slice(CALLS_NAMED).filter((call) => call.outcome === outcome);
		const words = many(rest, 'more call');
		add('bad', <a href={link({ page: 'calls', outcome })}>{words}</a>, ' must be checked.');
	}
	if (unknown.length > 0) {
		const words = ' may or may not have taken effect. Someone has to check.';
		add('warn', to('unknown', many(unknown, 'call')), words);
	}
	if (held.length > 0)
		add(
			'warn',
			to('waiting', many(held, 'approved call')),
			` ${verb(held, 'is', 'are')} held by a stop.`,
		);
	if (stuck.length > 0)
		add(
			'warn',
			to('waiting', many(stuck, 'approved call')),
			` ${verb(stuck, 'has', 'have')} not gone through.`,
		);
	if (unsent.length > 0) {
		add(
			'warn',
			`A workflow with Guard Ledger Trigger could not send ${counted(unsent.flatMap(({ events }) => events).length, 'event')} since `,
			<Time at={Math.min(...unsent.map(({ since }) => since))} brief />,
			'. It is tried again for three days. Its failed executions in n8n say why.',
		);
	}
	for (const { workflowName, node, problems } of setUps) {
		for (const problem of problems.map(problemInWords))
			add('warn', <Text value={`In the workflow "${workflowName}", on "${node}": ${problem}`} />);
	}
	if (pending.length > 0) add('info', waiting(needs));

	if (lines.length === 0)
		return isUpToDate ? <Callout tone="good">Nothing needs a person now.</Callout> : null;
	return (
		<>
			<h2>Needs a person</h2>
			{lines.map(([tone, line]) => (
				<Callout tone={tone}>{line}</Callout>
			))}
		</>
	);
}
