import type { VNode } from 'preact';
import type { CallOutcome, Overview } from '../../core/operations';
import { Badge, type Tone } from '../components/parts';
import { clockInWords, dayInWords } from '../times';

const SERIES: Array<{ label: string; tone: Tone; outcomes: CallOutcome[] }> = [
	{ label: 'done', tone: 'good', outcomes: ['done'] },
	{ label: 'refused', tone: 'bad', outcomes: ['refused'] },
	{
		label: 'failed or unknown',
		tone: 'warn',
		outcomes: ['failed', 'unconfirmed', 'unknown', 'checked', 'dropped', 'unanswered'],
	},
	{ label: 'waiting', tone: 'info', outcomes: ['waiting', 'approved', 'open'] },
	{ label: 'repeats', tone: 'plain', outcomes: ['duplicate'] },
];
const HEIGHT = 140;
const TOP = 20;
const LABELS = 4;

const sum = (counts: number[]): number => counts.reduce((a, b) => a + b, 0);

/** Calls over time, stacked by outcome. Widths are percentages, so the text keeps its size on a phone. */
export function Chart({
	periods,
	span,
	timeZone,
}: {
	periods: Overview['periods'];
	span: 'day' | 'month';
	timeZone: string;
}): VNode {
	const stacks = periods.map(({ outcomes }) =>
		SERIES.map((one) => sum(one.outcomes.map((name) => outcomes[name] ?? 0))),
	);
	const highest = Math.max(1, ...stacks.map(sum));
	const totals = SERIES.map(
		({ label }, i) => `${sum(stacks.map((stack) => stack[i])).toLocaleString('en')} ${label}`,
	);
	const slot = 100 / periods.length;
	const when = (start: number): string =>
		span === 'day' ? clockInWords(start, timeZone) : dayInWords(start, timeZone).slice(0, -5);
	const bars = stacks.flatMap((stack, at) =>
		stack.map((count, i) => {
			const y = TOP + HEIGHT * (1 - sum(stack.slice(0, i + 1)) / highest);
			return (
				count > 0 && (
					<rect
						class={SERIES[i].tone}
						fill="currentColor"
						x={`${(at + 0.1) * slot}%`}
						width={`${0.8 * slot}%`}
						y={y}
						height={(HEIGHT * count) / highest}
					>
						<title>{`${when(periods[at].start)}: ${count} ${SERIES[i].label}`}</title>
					</rect>
				)
			);
		}),
	);
	return (
		<>
			<p>{SERIES.map(({ tone }, i) => [<Badge tone={tone}>{totals[i]}</Badge>, ' '])}</p>
			<svg
				class="muted"
				width="100%"
				height={TOP + HEIGHT + 22}
				font-size="12"
				fill="currentColor"
				role="img"
				aria-label={`Calls over time: ${totals.join(', ')}`}
			>
				<text y={TOP - 5}>{highest.toLocaleString('en')}</text>
				{[TOP, TOP + HEIGHT].map((y) => (
					<line x2="100%" y1={y} y2={y} stroke="currentColor" stroke-opacity="0.3" />
				))}
				{bars}
				{periods.map(
					({ start }, at) =>
						at % Math.ceil(periods.length / LABELS) === 0 && (
							<text x={`${at * slot}%`} y={TOP + HEIGHT + 16}>
								{when(start)}
							</text>
						),
				)}
			</svg>
		</>
	);
}
