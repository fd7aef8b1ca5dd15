import { redact } from '../core';
import {
	withoutDeclared,
	type Addressed,
	type Notification,
	type RequestView,
} from '../core/review';
import { buttonFields } from './buttonMessage';
import { inert, inertName, quoted, valueLines } from './inertText';
import { nameInWords, personInWords } from './names';
import { relatedWarnings } from './status';
import { zonedTime } from './times';
import { titleOf } from './title';
import { escapeHtml } from './visibleText';
import { counted } from './wording';

const MAX_REQUESTS = 5;
const MAX_VALUES = 8;
const MAX_REASONS = 3;
/** Enough for an address and the sentence that it came from. */
const MAX_WHY_LENGTH = 400;
const MAX_MESSAGE_LENGTH = 300;
const MAX_TEXT_LENGTH = 120;
const MAX_NAME_LENGTH = 60;
/** Keeps the whole text within the 2,000 characters of the strictest chat services, given a link of 400. */
const MAX_SUMMARY_LENGTH = 1200;

const BUTTON_STYLE =
	'display:inline-block;padding:12px 24px;border-radius:6px;background:#1d4fb8;color:#ffffff;font-weight:600;text-decoration:none';

interface Summary {
	heading: string;
	lines: string[];
}

/** A short account of the requests. The review page, and not this, has the exact values. */
export function notification(
	{ approver, url, requests }: Addressed,
	timeZone = 'UTC',
): Notification {
	const expiresAt = requests.reduce(
		(soonest, request) => Math.min(soonest, request.expiresAt),
		Infinity,
	);
	const subject = subjectLine(requests);
	const summaries = summariesThatFit(requests);
	const others = requests.length - summaries.length;
	const notes = [
		...(others ? [`And ${counted(others, 'more request')}.`] : []),
		`Decide by ${zonedTime(expiresAt, timeZone)}. The review page has the exact values.`,
	];
	const warning = 'Do not forward this message: its link lets the holder decide.';
	const text = [
		withoutUnderscores(subject),
		...summaries.map(({ heading, lines }) =>
			withoutUnderscores([heading, ...lines.map((line) => `  • ${line}`)].join('\n')),
		),
		...notes,
		`Review and decide:\n${url.replaceAll('_', '%5F')}`,
		warning,
	].join('\n\n');
	const html = [
		'<div style="font:16px/1.5 system-ui,Arial,sans-serif;max-width:600px;overflow-wrap:anywhere">',
		`<h2 style="font-size:19px">${escapeHtml(subject)}</h2>`,
		...summaries.map(
			({ heading, lines }) =>
				`<p style="margin-bottom:4px"><strong>${escapeHtml(heading)}</strong></p>` +
				lines.map(htmlLine).join(''),
		),
		...notes.map((note) => `<p>${note}</p>`),
		`<p><a href="${escapeHtml(url)}" style="${BUTTON_STYLE}">Review and decide</a></p>`,
		`<p style="font-size:13px">${warning}</p></div>`,
	].join('\n');
	return {
		approver,
		url,
		subject,
		text,
		html,
		expiresAt: new Date(expiresAt).toISOString(),
		...buttonFields(requests, timeZone),
	};
}

/** Each takes the whole width, as columns would leave a phone little room for the value. */
function htmlLine(line: string): string {
	const [, label = '', rest = line] = /^([\w /]+: )(.*)$/s.exec(line) ?? [];
	const style = 'margin:0;padding:6px 0;border-top:1px solid #dce1e9';
	return `<p style="${style}"><span style="color:#525e70">${escapeHtml(label)}</span>${escapeHtml(rest)}</p>`;
}

/** Telegram reads text as Markdown unless told otherwise, and refuses a lone underscore. */
function withoutUnderscores(text: string): string {
	return text.replaceAll('_', '＿');
}

function subjectLine(requests: RequestView[]): string {
	const [first] = requests;
	const line = inert(titleOf(first), MAX_TEXT_LENGTH);
	const about = first.subject === 'result' ? `result of ${line}` : line;
	const more = requests.length > 1 ? `, and ${requests.length - 1} more` : '';
	const test = requests.every(({ testRun }) => testRun) ? 'Test run: ' : '';
	return `${test}Approval needed: ${about}${more}`;
}

function summariesThatFit(requests: RequestView[]): Summary[] {
	const summaries: Summary[] = [];
	let room = MAX_SUMMARY_LENGTH;
	for (const request of requests.slice(0, MAX_REQUESTS)) {
		const { heading, lines } = summarize(request);
		room -= heading.length;
		const fitting = lines.filter((line) => (room -= line.length + '\n  • '.length) >= 0);
		if (summaries.length && fitting.length < lines.length) break;
		summaries.push({ heading, lines: fitting.length < lines.length ? [...fitting, '…'] : lines });
	}
	return summaries;
}

function summarize(request: RequestView): Summary {
	const { user, agent } = request.requester;
	const values: string[] = [];
	for (const line of valueLines(redact(request.arguments, request.redact), MAX_TEXT_LENGTH)) {
		if (values.length === MAX_VALUES) {
			values.push('…');
			break;
		}
		values.push(line);
	}
	const tool = inertName(nameInWords(request.tool));
	const message =
		request.message && withoutDeclared(request.message, request.arguments, request.redact);
	return {
		heading: `${request.subject === 'result' ? `Release the result of ${tool}` : tool}, asked by ${quoted(personInWords(user) || agent, MAX_NAME_LENGTH)}`,
		lines: [
			...relatedWarnings(request).map((warning) => `Take care: ${inert(warning, MAX_WHY_LENGTH)}`),
			...request.reasons
				.slice(0, MAX_REASONS)
				.map((reason) => `Why: ${quoted(reason, MAX_WHY_LENGTH)}`),
			...values,
			...(message
				? [`They wrote: ${quoted(String(message).replace(/\s*\n\s*/g, ' '), MAX_MESSAGE_LENGTH)}`]
				: []),
		],
	};
}
