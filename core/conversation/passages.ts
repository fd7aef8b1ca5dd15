import type { Json } from '../base/json';
import { narrowed } from './addresses';
import { eachField } from './fields';
import type { Conversation, Message, ToolFacts, Vouching } from './types';

/** Parts the fields of a passage. */
export const BETWEEN_FIELDS = '\0';

/** One message, as a text to search. */
export interface Passage {
	role: Message['role'];
	/** In words for whoever is asked. */
	from: string;
	vouches: Vouching;
	filledIn?: boolean;
	isTrigger?: boolean;
	presumed?: boolean;
	text(): string;
	/** The arguments of the call that it answers, which it may only echo. */
	asked?(): string;
	/** The call changed something, so later results may hold what it stored. */
	wrote?: boolean;
}

function once(make: () => string): () => string {
	let made: string | undefined;
	return () => (made ??= make());
}

const texts = new WeakMap<object, string>();

/** A record's fields and their names, one after another. */
function textOf(value: Json): string {
	const isRecord = typeof value === 'object' && value !== null;
	const known = isRecord ? texts.get(value) : undefined;
	if (known !== undefined) return known;
	const parts: string[] = [];
	const add = (text: string): unknown =>
		parts.push(text.includes(BETWEEN_FIELDS) ? text.replaceAll(BETWEEN_FIELDS, ' ') : text);
	eachField(value, add, (name) => /[\d@]/.test(name) && add(name));
	const text = parts.join(BETWEEN_FIELDS);
	if (isRecord) texts.set(value, text);
	return text;
}

const searchable = (value: Json): (() => string) => once(() => narrowed(textOf(value)));

export function passageOf(message: Message, factsOf?: ToolFacts): Passage {
	const { role } = message;
	if (role === 'input')
		return {
			role,
			from: message.from,
			vouches: 'fields',
			isTrigger: message.isTrigger,
			text: searchable(message.value),
		};
	if (role === 'call') {
		const { vouches = 'fields', writes = false } = factsOf?.(message.tool) ?? {};
		const [text, asked] = [searchable(message.result), searchable(message.arguments)];
		return {
			role,
			from: message.tool,
			vouches: message.byModel ? 'nothing' : vouches,
			text,
			asked,
			wrote: message.wrote ?? writes,
		};
	}
	const text = once(() => narrowed(message.text));
	if (role === 'model') return { role, from: 'an earlier reply', vouches: 'nothing', text };
	const filledIn = role === 'instructions' && message.filledIn;
	const presumed = role === 'person' && message.presumed;
	return { role, from: role, vouches: 'all', filledIn, presumed, text };
}

/** In the conversation's order. What only the prompt holds comes last, as nobody knows who wrote it. */
export function passagesOf({ messages, prompt }: Conversation, factsOf: ToolFacts): Passage[] {
	const passages = messages.map((message) => passageOf(message, factsOf));
	if (!prompt) return passages;
	const [given, results, calls] = [prompt.given, prompt.results, prompt.calls].map((text) =>
		once(() => narrowed(text)),
	);
	return [
		...passages,
		{ role: 'input', from: 'the prompt', vouches: 'nothing', text: given },
		{ role: 'call', from: 'a tool', vouches: 'nothing', text: results, asked: calls },
	];
}
