import { mayWrite, reads, wordsOf, writes, type Effect } from './effect';

/** One choice of a node's Operation field, as the node's author describes it. */
export interface Operation {
	value: string;
	/** What the editor lists it as. n8n's convention is a verb first: "Get many events". */
	action?: string;
	/** The HTTP method, where the node declares its request. */
	method?: string;
}

const verbs = (text: string): Set<string> => new Set(text.split(/\s+/));

const READING = verbs(
	`get search list download read retrieve return returns look lookup find select count fetch fetches
	query check if analyze extract detect identify inspect classify enrich translate transcribe describe`,
);
const CHANGING = verbs(
	`create add insert append update upsert set edit modify change replace move delete remove clear
	cancel send post reply publish pay charge refund transfer issue book submit upload archive mark
	execute run trigger save write lock`,
);

export const startsWithChange = (text: string): boolean => CHANGING.has(wordsOf(text)[0]);

/** "Find and update", "Get or create" and "Check in" only start like a read. */
function alsoChanges(words: string[]): boolean {
	if (words[0] === 'check' && ['in', 'out', 'off'].includes(words[1])) return true;
	return words.some((word, i) => CHANGING.has(word) && ['and', 'or'].includes(words[i - 1]));
}

export function operationEffect({ value, action = value, method }: Operation): Effect {
	const why = `its operation is "${action}"`;
	const [said, named] = [wordsOf(action), wordsOf(value)];
	const changes = (words: string[]): boolean => CHANGING.has(words[0]) || alsoChanges(words);
	if (changes(said) || changes(named) || /^(PUT|PATCH|DELETE)$/.test(method ?? '')) {
		return writes(why);
	}
	// "Return a logo" describes an answer. An operation that is itself called so returns goods.
	if (named[0] === 'return') return mayWrite(why);
	if (READING.has(said[0]) || READING.has(named[0]) || method === 'GET') return reads(why);
	return action === value ? mayWrite(why) : writes(why);
}

/** The part of n8n's description of a node type that lists its operations. */
export interface NodeDescription {
	properties: Array<{
		name: string;
		displayOptions?: { show?: Record<string, unknown[] | undefined> };
		options?: unknown[];
	}>;
}

interface Option {
	name: string;
	value?: unknown;
	action?: string;
	routing?: { request?: { method?: string } };
}

export function asOperation({ name, value, action = name, routing }: Option): Operation {
	return { value: String(value), action, method: routing?.request?.method };
}

/** What a node's description says of the operation that is chosen on it. Versions may each list it. */
export function chosenOperations(
	{ properties }: NodeDescription,
	{ resource, operation }: Record<string, unknown>,
): Operation[] {
	return properties
		.filter(({ name }) => name === 'operation')
		.filter(({ displayOptions }) => displayOptions?.show?.resource?.includes(resource) ?? true)
		.flatMap(({ options = [] }) => options as Option[])
		.filter(({ value }) => value === operation)
		.map(asOperation);
}
