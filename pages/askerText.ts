import type { RequestView } from '../core/review';
import { inert } from './inertText';
import { explanationOf, statusOf } from './status';
import { revealUnseen } from './visibleText';

const LINE_LENGTH = 200;

/** What came of a request, for whoever asked. It names no approver. */
export function updateLine(request: RequestView): string {
	const { summary, state, votes } = request;
	const why =
		state === 'rejected'
			? votes.at(-1)?.reason
			: request.outcome && state !== 'revoked' && explanationOf(request);
	const line = `${statusOf(request, 0)[0]}: ${inert(summary, LINE_LENGTH)}.`;
	return (why ? `${line} ${inert(why, LINE_LENGTH)}` : line).replaceAll('_', '＿');
}

/** The exact call, in a code block that nothing in it can close. */
export function confirmText({ tool, arguments: args }: RequestView, code: string): string {
	const escape = (name: string): string => `\\u{${name.slice(2)}}`;
	const lines = `${tool} ${JSON.stringify(args, null, 2)}`.split('\n');
	const shown = lines.map((line) => revealUnseen(line, escape).replaceAll('`', escape('U+0060')));
	return [
		'This runs only if you confirm it:',
		'```',
		...shown,
		'```',
		`Reply "confirm ${code}" to run it, or "cancel ${code}".`,
	].join('\n');
}
