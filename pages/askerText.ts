import { ALWAYS, type OutcomeView, type RequestView } from '../core/review';
import { inert } from './inertText';
import { explanationOf } from './status';
import { revealUnseen } from './visibleText';
import { say, type Sentence, type Wording } from './sentences';

const LINE_LENGTH = 200;

const OUTCOMES: Record<OutcomeView['kind'], Sentence> = {
	done: 'approvedDone',
	notDone: 'approvedNotDone',
	unknown: 'approvedUnknown',
	running: 'approvedRunning',
	notRun: 'approvedNotRun',
};

function sentenceFor({ outcome, state }: RequestView): Sentence {
	if (outcome) return OUTCOMES[outcome.kind];
	if (state === 'approved' || state === 'used') return 'approved';
	return state === 'rejected' || state === 'expired' ? state : 'withdrawn';
}

const plain = (text: string): string => inert(text, LINE_LENGTH).replaceAll('_', '＿');

/** What came of a request, for whoever asked. It names no approver. */
export function updateLine(request: RequestView, wording: Wording = {}): string {
	const { tool, summary, state, votes } = request;
	const inWords = summary.startsWith(tool)
		? tool.replaceAll('_', ' ') + summary.slice(tool.length)
		: summary;
	const why = (request.outcome && state !== 'revoked' && explanationOf(request)) || '';
	const line = say(wording, sentenceFor(request), { call: plain(inWords), reason: plain(why) });
	const reason = state === 'rejected' && votes.at(-1)?.reason;
	return reason ? `${line} ${say(wording, 'rejectedBecause', { reason: plain(reason) })}` : line;
}

/** The exact call and why it waits, in a code block that nothing in it can close. */
export function confirmText(
	{ tool, arguments: args, reasons, planted }: RequestView,
	code: string,
	wording: Wording,
): string {
	const escape = (name: string): string => `\\u{${name.slice(2)}}`;
	const values = Object.entries(args).map(
		([name, value]) =>
			`${/^\w+$/.test(name) ? name : JSON.stringify(name)}: ${JSON.stringify(value, null, 2)}`,
	);
	// That reason only repeats the opening sentence, which may be in another language.
	const why = [
		...reasons.filter((reason) => reason !== ALWAYS.message && reason !== planted?.reason),
		...(planted?.questions ?? []).map(({ kind, values }) => say(wording, kind, values)),
	];
	const lines = [
		tool,
		...values.flatMap((value) => value.split('\n')),
		...(why.length > 0 ? ['', ...why] : []),
	];
	const shown = lines.map((line) => revealUnseen(line, escape).replaceAll('`', escape('U+0060')));
	return [
		say(wording, 'confirmIntro'),
		'```',
		...shown,
		'```',
		say(wording, 'confirmHow', { confirm: `confirm ${code}`, cancel: `cancel ${code}` }),
		...(planted ? [say(wording, 'confirmAlways', { always: `always ${code}` })] : []),
	].join('\n');
}
