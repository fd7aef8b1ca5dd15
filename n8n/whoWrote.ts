import { fieldsOf, type Json, type Message } from '../core';
import type { GraphNode } from './graph';
import { isAiNode, isBaseNode } from './nodeKind';
import { isFromMessenger, typedMessage, type Triggered } from './triggerSender';

/** What the builder typed into a parameter, without its expressions. */
export function literalText(parameter: unknown): string {
	if (typeof parameter !== 'string') return '';
	return parameter.startsWith('=') ? parameter.slice(1).replace(/\{\{[^]*?\}\}/g, ' ') : parameter;
}

function literalsIn(parameters: unknown): string[] {
	if (typeof parameters !== 'object' || parameters === null) return [literalText(parameters)];
	return Object.values(parameters).flatMap(literalsIn);
}

/** What the builder wrote for the model in this node: a prompt, or the texts of an Edit Fields node. */
export function instructionsIn(node: GraphNode): Message[] {
	const { parameters = {} } = node;
	const { systemMessage, systemPromptTemplate } = (parameters.options ?? {}) as Record<
		string,
		unknown
	>;
	const written = isBaseNode(node, 'set')
		? literalsIn([
				parameters.assignments,
				parameters.values,
				parameters.fields,
				parameters.jsonOutput,
			])
		: literalsIn([systemMessage, systemPromptTemplate, parameters.messages, parameters.text]);
	const text = written.filter(Boolean).join('\n');
	return text ? [{ role: 'instructions', text }] : [];
}

/** Whoever starts it is the one whom the agent works for, and not a third party whose text it reads. */
function carriesRequests(node: GraphNode): boolean {
	return (
		isBaseNode(node, 'webhook', 'formTrigger', 'executeWorkflowTrigger') ||
		isAiNode(node, 'chatTrigger', 'manualChatTrigger')
	);
}

/** A mail, a ticket or an issue that a service passes on has a subject, and an author. */
function passesOnDocument(json: Json): boolean {
	const names = new Set(fieldsOf(json).map(({ name }) => name.toLowerCase()));
	const hasAuthor = ['from', 'sender', 'requester', 'author', 'login'].some((name) =>
		names.has(name),
	);
	return hasAuthor && (names.has('subject') || names.has('title'));
}

/** What the person wrote, if a person's own words started the run. `mapped` is the builder's User Message. */
export function personsWords(
	triggers: Triggered[],
	mapped?: Json,
): Extract<Message, { role: 'person' }> | undefined {
	const textOf = (value: Json): string =>
		fieldsOf(value)
			.map(({ text }) => text)
			.join('\n');
	const typed = mapped || typedMessage(triggers);
	if (typed) return { role: 'person', text: typeof typed === 'string' ? typed : textOf(typed) };
	const requests = triggers.flatMap((trigger) => {
		const { node, json } = trigger;
		const { body, query } = json as Record<string, Json>;
		const sent = isBaseNode(node, 'webhook') ? [body ?? null, query ?? null] : json;
		const isRequest =
			carriesRequests(node) && (isBaseNode(node, 'formTrigger') || !passesOnDocument(sent));
		return isRequest || isFromMessenger([trigger]) ? [sent] : [];
	});
	const isAll = requests.length > 0 && requests.length === triggers.length;
	return isAll ? { role: 'person', text: textOf(requests), presumed: true } : undefined;
}
