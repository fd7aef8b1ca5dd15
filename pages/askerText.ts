import { isObject, type Json, type JsonObject } from '../core';
import { ALWAYS, type OutcomeView, type RequestView } from '../core/review';
import { chatLine } from './inertText';
import { nameInWords } from './names';
import { explanationOf } from './status';
import { titleOf } from './title';
import { revealUnseen } from './visibleText';
import { say, type Sentence, type Wording } from './sentences';

const LINE_LENGTH = 200;
const VALUE_LENGTH = 80;
const VALUES_SHOWN = 4;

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

const plain = (text: string): string => chatLine(text, LINE_LENGTH);

/** A held result is the model's only once it is released. */
export function resultOf({ subject, state, result, outcome }: RequestView): Json | undefined {
	if (subject === 'call') return outcome?.result ?? undefined;
	return state === 'used' ? result : undefined;
}

/** The first short values that a result adds, such as a booking's number. A long text is for the model to retell. */
function resultInWords(result: Json | undefined, args: JsonObject): string {
	const [record] = Array.isArray(result) && result.length === 1 ? result : [result];
	const isShort = (value: unknown): boolean =>
		['string', 'number', 'boolean'].includes(typeof value) &&
		value !== '' &&
		String(value).length <= VALUE_LENGTH;
	if (!isObject(record)) return isShort(record) ? String(record) : '';
	const values = Object.entries(record).filter(
		([name, value]) => isShort(value) && value !== args[name],
	);
	return values
		.slice(0, VALUES_SHOWN)
		.map(([name, value]) => `${nameInWords(name)} ${String(value)}`)
		.join(', ');
}

/** What came of a request, for whoever asked. It names no approver. */
export function updateLine(request: RequestView, wording: Wording = {}): string {
	const { state, votes } = request;
	const why = (request.outcome && state !== 'revoked' && explanationOf(request)) || '';
	const reason = state === 'rejected' && votes.at(-1)?.reason;
	// A line in the builder's own language gets no English ending.
	const isWorded = Boolean(wording.result) || !wording[sentenceFor(request)];
	const result = isWorded && resultInWords(resultOf(request), request.arguments);
	return [
		say(wording, sentenceFor(request), { call: plain(titleOf(request)), reason: plain(why) }),
		reason && say(wording, 'rejectedBecause', { reason: plain(reason) }),
		result && say(wording, 'result', { result: plain(result) }),
	]
		.filter(Boolean)
		.join(' ');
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
