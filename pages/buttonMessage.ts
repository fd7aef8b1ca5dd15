import { redact } from '../core';
import { TOO_LONG, type Notification, type RequestView } from '../core/review';
import { inert, quoted, valueLines } from './inertText';
import { nameInWords, personInWords } from './names';
import { explanationOf, relatedWarnings, stateAt, statusOf } from './status';
import { zonedTime } from './times';
import { firstCharacters } from './visibleText';
import { counted } from './wording';

/** Slack takes 3,000 characters in a section, and Telegram 4,096 in a message. */
const ROOM_FOR_VALUES = 2900;
const ROOM_FOR_THE_REST = 1000;
/** Each takes three of Slack's 50 blocks. */
const MOST_REQUESTS = 16;
const LINE_LENGTH = 160;

interface ChatMessage {
	head: string;
	values: string;
	/** Absent once it is closed. */
	buttons?: RequestView['buttons'];
}

/** It holds no link, so a whole channel may read it. What it cannot show whole cannot be approved from it. */
function chatMessage(request: RequestView, now: number, timeZone = 'UTC'): ChatMessage {
	const { requester, votes, buttons, expiresAt } = request;
	const open = stateAt(request, now) === 'pending';
	const why = explanationOf(request);
	const head = [
		`${request.testRun ? 'Test run. ' : ''}${statusOf(request, now)[0]}: ${inert(nameInWords(request.tool), LINE_LENGTH)}`,
		why && inert(why, 2 * LINE_LENGTH),
		...votes
			.slice(-3)
			.map(
				({ verdict, approver, at }) =>
					`${{ approve: 'Approved', reject: 'Rejected', edit: 'Changed' }[verdict]} by ${inert(approver, 60)}, ${zonedTime(at, timeZone)}`,
			),
		...relatedWarnings(request).map((warning) => inert(warning, 2 * LINE_LENGTH)),
		open && `Decide by ${zonedTime(expiresAt, timeZone)}`,
		`Asked by ${quoted(personInWords(requester.user) || requester.agent, 60)}`,
		`Why: ${inert(request.reasons.join(' '), LINE_LENGTH)}`,
	];
	const all =
		[...valueLines(redact(request.arguments, request.redact), Infinity)].join('\n') || 'No values';
	const fits = all.length <= ROOM_FOR_VALUES && request.subject === 'call';
	return {
		head: firstCharacters(head.filter(Boolean).join('\n'), ROOM_FOR_THE_REST),
		values: fits
			? all
			: `${firstCharacters(all, ROOM_FOR_VALUES - 100)}…\nNot all of it is shown here. Approve it on the review page.`,
		buttons: open && buttons ? { ...buttons, ...(!fits && { approve: TOO_LONG }) } : undefined,
	};
}

const plain = (text: string): object => ({ type: 'plain_text', text, emoji: false });

export function slackBlocks(request: RequestView, now: number, timeZone?: string): object[] {
	const { head, values, buttons } = chatMessage(request, now, timeZone);
	const button = (verdict: 'approve' | 'reject', label: string, style: string): object => ({
		type: 'button',
		action_id: `tool-guard-${verdict}`,
		text: plain(label),
		style,
		value: buttons![verdict],
	});
	const elements = buttons && [
		button('approve', 'Approve', 'primary'),
		button('reject', 'Reject', 'danger'),
	];
	return [
		{ type: 'section', block_id: `${request.id}:head`, text: plain(head) },
		{ type: 'section', block_id: `${request.id}:values`, text: plain(values) },
		...(elements ? [{ type: 'actions', block_id: `${request.id}:buttons`, elements }] : []),
	];
}

type TelegramFields = Pick<Notification, 'telegramText' | 'approveData' | 'rejectData'>;

export function telegramFields(
	request: RequestView,
	now: number,
	timeZone?: string,
): TelegramFields {
	const { head, values, buttons } = chatMessage(request, now, timeZone);
	const escaped = (text: string): string => text.replaceAll('&', '&amp;');
	return {
		telegramText: `${escaped(head)}\n<pre>${escaped(values)}</pre>`,
		approveData: buttons?.approve ?? '',
		rejectData: buttons?.reject ?? '',
	};
}

/** Telegram's buttons are for the first request only, which is all that its text shows. */
export function buttonFields(
	requests: RequestView[],
	timeZone?: string,
): TelegramFields & { slackBlocks: string } {
	const blocks = requests
		.slice(0, MOST_REQUESTS)
		.flatMap((request) => slackBlocks(request, 0, timeZone));
	const others = requests.length - MOST_REQUESTS;
	if (others > 0)
		blocks.push({ type: 'section', text: plain(`And ${counted(others, 'more request')}.`) });
	return { slackBlocks: JSON.stringify({ blocks }), ...telegramFields(requests[0], 0, timeZone) };
}
