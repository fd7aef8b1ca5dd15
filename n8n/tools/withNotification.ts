import type { GraphNode } from '../graph';

const RECIPIENT = ['toEmail', 'sendTo', 'toRecipients', 'chatId', 'to', 'recipientPhoneNumber'];
const BODY = ['html', 'text', 'message', 'bodyContent', 'content', 'textBody'];

const BY_BUTTON = /^=\{\{ \/\*n8n-auto-generated-fromAI-override\*\/ /;
const ONLY_TEXT = /^=\s*\{\{\s*\$fromAI\(\s*['"`]text['"`]\s*\)\s*\}\}\s*$/;
const HAS_LINK = /\$fromAI\(\s*\\?['"`](url|text|html|slackBlocks|approveData)\b/i;

/** Which part of a notification belongs in a field of a mail or chat node. */
function partFor(field: string, { emailType }: Record<string, unknown>): string | undefined {
	if (RECIPIENT.includes(field)) return 'approver';
	if (field === 'subject') return field;
	if (field === 'html' || (field === 'message' && emailType === 'html')) return 'html';
	return BODY.includes(field) ? 'text' : undefined;
}

/** A node on Notify, with the notification in each field that was left to ✨, and in a blank subject or message. */
export function withNotification(node: GraphNode): GraphNode {
	const given = node.parameters ?? {};
	const hasLink = HAS_LINK.test(JSON.stringify(given));
	const parameters = { ...given };
	for (const [field, value] of Object.entries(given)) {
		const part = partFor(field, given);
		if (!part || typeof value !== 'string') continue;
		const isBlank =
			value.trim() === '' && (part === 'subject' || (part !== 'approver' && !hasLink));
		// Plain text would lose its line breaks there.
		const isMisplaced = part === 'html' && ONLY_TEXT.test(value);
		if (BY_BUTTON.test(value) || isBlank || isMisplaced)
			parameters[field] = `={{ $fromAI('${part}') }}`;
	}
	return { ...node, parameters };
}
