import type { Dialect } from './dialect';

/** How Nodemailer, which Send Email uses, starts the error for a step that the server turned down. */
const SMTP_REFUSES =
	/^(Can't send mail - |Mail command failed|Recipient command failed|Data command failed|Message failed:|Invalid (login|sender|recipient)|No recipients defined|Missing credentials for|Message size larger than allowed)/;
const SMTP_NEVER_REACHED =
	/^(connect E[A-Z]+ |getaddrinfo E|Connection timeout$|Greeting never received|Invalid greeting|Error (upgrading connection|initiating TLS))/;
/** The line may have dropped after the server took the mail. */
const SMTP_DROPPED = /^(Connection closed|Timeout$|Unexpected Response)/;

export const smtp: Dialect = {
	error({ message, causes }) {
		// n8n puts words of its own in place of some, and keeps the first under `messages`.
		const texts = [message, ...causes.flatMap((cause) => cause.messages ?? [])].map(String);
		const refusal = texts.find((text) => SMTP_REFUSES.test(text));
		// In SMTP, a reply in the 400s means "not now".
		if (refusal) return /^[^:]*: 4\d\d\b/.test(refusal) ? 'transient' : 'refused';
		if (texts.some((text) => SMTP_NEVER_REACHED.test(text))) return 'transient';
		return texts.some((text) => SMTP_DROPPED.test(text)) ? 'ambiguous' : undefined;
	},
	answer({ accepted, rejected }) {
		if (!Array.isArray(rejected) || rejected.length === 0) return undefined;
		const detail = `The mail server refused ${rejected.join(', ')}. The mail went only to ${[accepted].flat().join(', ')}.`;
		return { kind: 'ambiguous', detail };
	},
};

/** After these, Slack says, a part of the operation may have succeeded. */
const SLACK_MAY_HAVE_ACTED =
	/^(internal_error|fatal_error|service_unavailable|request_timeout|unknown_error)$/;
/** n8n's words for `missing_scope`, `paid_teams_only`, `not_allowed_token_type` and `not_admin`. */
const SLACK_REWORDED =
	/^(Your Slack credential is missing|Your current Slack plan|This Slack operation requires|Need higher Role Level)/;

export const slack: Dialect = {
	error({ message }) {
		const code = /^Slack error response: "(\w+)"/.exec(message)?.[1];
		if (!code) return SLACK_REWORDED.test(message) ? 'refused' : undefined;
		if (SLACK_MAY_HAVE_ACTED.test(code)) return 'ambiguous';
		return /^rate_?limited$/.test(code) ? 'transient' : 'refused';
	},
};

/** Any status but 0 is a message that was not sent: 1 for too many, 5 for a fault of Vonage's own. */
export const vonage: Dialect = {
	answer(item) {
		const status = String(item.status ?? 0);
		if (status === '0') return undefined;
		const kind = ({ 1: 'transient', 5: 'ambiguous' } as const)[status] ?? 'refused';
		return { kind, detail: JSON.stringify(item) };
	},
};

export const mandrill: Dialect = {
	answer: (item) =>
		item.status === 'rejected' || item.status === 'invalid'
			? { kind: 'refused', detail: JSON.stringify(item) }
			: undefined,
};
