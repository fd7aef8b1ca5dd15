import { fieldsOf, type Json, type JsonObject, type Message } from '../core';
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
	const { systemMessage, systemPromptTemplate, system, instructions } = (parameters.options ??
		{}) as Record<string, unknown>;
	const written = isBaseNode(node, 'set')
		? literalsIn([
				parameters.assignments,
				parameters.values,
				parameters.fields,
				parameters.jsonOutput,
			])
		: literalsIn([
				systemMessage,
				systemPromptTemplate,
				system,
				instructions,
				parameters.messages,
				parameters.responses,
				parameters.text,
			]);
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

const textOf = (value: Json): string =>
	fieldsOf(value)
		.map(({ text }) => text)
		.join('\n');

/** Many items may stem from one request. */
const requestTexts = new WeakMap<object, string | undefined>();

function requestIn(trigger: Triggered): string | undefined {
	const { node } = trigger;
	const json = trigger.json as JsonObject;
	if (requestTexts.has(json)) return requestTexts.get(json);
	const sent = isBaseNode(node, 'webhook') ? [json.body ?? null, json.query ?? null] : json;
	const isRequest =
		carriesRequests(node) && (isBaseNode(node, 'formTrigger') || !passesOnDocument(sent));
	const text = isRequest || isFromMessenger([trigger]) ? textOf(sent) : undefined;
	requestTexts.set(json, text);
	return text;
}

/** What the person wrote, if a person's own words started the run. `mapped` is the builder's User Message. */
export function personsWords(
	triggers: Triggered[],
	mapped?: Json,
): Extract<Message, { role: 'person' }> | undefined {
	const typed = mapped || typedMessage(triggers);
	if (typed) return { role: 'person', text: typeof typed === 'string' ? typed : textOf(typed) };
	const requests = triggers.map(requestIn);
	const isAll = requests.length > 0 && requests.every((text) => text !== undefined);
	return isAll ? { role: 'person', text: requests.join('\n'), presumed: true } : undefined;
}

/** These nodes pass a message on, and bring no text of their own but the builder's. */
export function onlyPassesOn(node: GraphNode): boolean {
	return isBaseNode(node, 'set', 'if', 'switch', 'filter', 'noOp', 'merge');
}
