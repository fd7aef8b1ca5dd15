import type { RequestView } from '../core/review';
import { inert } from './inertText';
import { explanationOf, statusOf } from './status';
import { revealUnseen } from './visibleText';

const LINE_LENGTH = 200;

/** What came of a request, for whoever asked. It names no approver. */
export function updateLine(request: RequestView): string {
	const { tool, summary, state, votes } = request;
	const inWords = summary.startsWith(tool)
		? tool.replaceAll('_', ' ') + summary.slice(tool.length)
		: summary;
	const why =
		state === 'rejected'
			? votes.at(-1)?.reason
			: request.outcome && state !== 'revoked' && explanationOf(request);
	const line = `${statusOf(request, 0)[0]}: ${inert(inWords, LINE_LENGTH)}.`;
	const label = state === 'rejected' ? 'Reason: ' : '';
	return (why ? `${line} ${label}${inert(why, LINE_LENGTH)}` : line).replaceAll('_', '＿');
}

/** The exact call, in a code block that nothing in it can close. */
export function confirmText({ tool, arguments: args }: RequestView, code: string): string {
	const escape = (name: string): string => `\\u{${name.slice(2)}}`;
	const values = Object.entries(args).map(
		([name, value]) =>
			`${/^\w+$/.test(name) ? name : JSON.stringify(name)}: ${JSON.stringify(value, null, 2)}`,
	);
	const lines = [tool, ...values.flatMap((value) => value.split('\n'))];
	const shown = lines.map((line) => revealUnseen(line, escape).replaceAll('`', escape('U+0060')));
	return [
		'This runs only if you confirm it:',
		'```',
		...shown,
		'```',
		`Reply "confirm ${code}" to run it, or "cancel ${code}".`,
	].join('\n');
}
