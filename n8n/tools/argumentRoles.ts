import { UNKNOWN_ROLES, type ArgumentRoles } from '../../core';
import type { GraphNode } from '../graph';

/** The parameters of n8n's own nodes that say who gets a mail, a message, a file or money. */
const RECIPIENTS = new Set(
	`to cc bcc replyTo sendTo ccList bccList toEmail ccEmail bccEmail replyToEmail toAddresses ccAddresses
	bccAddresses bccAddress replyToAddresses toRecipients ccRecipients bccRecipients ccEmails cc_emails
	recipient recipients receipients recipientPhoneNumber chatId channelId attendees receiverValue
	targetAccountId`.split(/\s+/),
);
const OWN_RECIPIENTS: Record<string, string[]> = { googleDrive: ['emailAddress', 'domain'] };
/** They only note down a mail that was sent elsewhere, or use the same names for other things. */
const SEND_NOTHING = ['hubspot', 'theHiveProject', 'youTube', 'redis'];
/** What they do is up to the builder, so their parameters say nothing. */
const GENERAL = ['httpRequest', 'graphql', 'executeCommand', 'ssh', 'awsLambda'];

/** Under these, the builder's own columns give the names. */
export const COLUMNS = ['columns', 'fieldsUi', 'valuesToSend', 'propertiesUi'];
const OPTIONAL =
	/^(?:options|additionalFields|additionalOptions|updateFields|otherOptions|ccEmail|bccEmail)$/;

const FROM_AI = /\$fromAI\(\s*['"`]([\w-]+)['"`]/gi;
/** The model's word comes before any path, so it picks the host. */
const OPEN_HOST = /^=?\s*(?:https?:\/\/)?\{\{\s*(?:\/\*.*?\*\/\s*)?\$fromAI\(\s*['"`]([\w-]+)/is;

/** Each argument, with the names of the parameters that it is under. */
function usesIn(value: unknown, path: string[] = []): Array<{ argument: string; path: string[] }> {
	if (typeof value === 'string')
		return [...value.matchAll(FROM_AI)].map(([, argument]) => ({ argument, path }));
	if (typeof value !== 'object' || value === null) return [];
	return Object.entries(value).flatMap(([name, inner]) => usesIn(inner, [...path, name]));
}

/** What a node's own parameters say of the arguments that the model fills them with. */
export function argumentRoles({ type, parameters = {} }: GraphNode): ArgumentRoles {
	const name = /^n8n-nodes-base\.(\w+?)(?:Hitl)?(?:Tool)?$/.exec(type)?.[1];
	if (!name || GENERAL.includes(name)) {
		const host = name && OPEN_HOST.exec(String(parameters.url))?.[1];
		return host ? { ...UNKNOWN_ROLES, destinations: [host] } : UNKNOWN_ROLES;
	}
	const uses = usesIn(parameters);
	const isColumn = (path: string[]): boolean => COLUMNS.includes(path[0]);
	const namesRecipient = (step: string): boolean =>
		RECIPIENTS.has(step) || OWN_RECIPIENTS[name]?.includes(step);
	const sends = (path: string[]): boolean =>
		!SEND_NOTHING.includes(name) && !isColumn(path) && path.some(namesRecipient);
	const argumentsWhere = (holds: (path: string[]) => boolean): string[] => [
		...new Set(uses.filter(({ path }) => holds(path)).map(({ argument }) => argument)),
	];
	const needed = argumentsWhere((path) => !isColumn(path) && !OPTIONAL.test(path[0]));
	return {
		destinations: argumentsWhere(sends),
		// A node that reads the whole call does not show which argument goes where.
		guessesOthers: /\btoolCall\??\.args\b/.test(JSON.stringify(parameters)),
		mayBeBlank: argumentsWhere(() => true).filter((argument) => !needed.includes(argument)),
	};
}
