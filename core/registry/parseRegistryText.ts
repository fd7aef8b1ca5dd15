import {
	type Document,
	isAlias,
	isMap,
	isScalar,
	isSeq,
	LineCounter,
	parseDocument,
	visit,
} from 'yaml';
import { ConfigurationError, messageOf } from '../base/errors';
import type { Json } from '../base/json';
import type { Location } from '../settings/entry';
import { keepAsTyped } from './keepAsTyped';

const MAX_REGISTRY_BYTES = 8 * 1024 * 1024;
const MAX_DEPTH = 200;
const QUOTE_HELP =
	'Put an expression in single quotes if it starts with ! " [ { or holds ": " or " #". Indent with spaces.';
const SPACE_HELP =
	'The text has no-break spaces, as a web page gives. Replace them with ordinary ones.';
const COMMENT_HELP = 'Start a comment with #, and not with // or /*.';

export class RegistrySyntaxError extends ConfigurationError {
	constructor(
		readonly line: number,
		message: string,
	) {
		super(message);
	}
}

export interface RegistryText {
	value: Json;
	/** The line of a location, or of the nearest thing around it that is written down. */
	lineOf(location: Location): number;
}

function offsetOf(document: Document, location: Location): number {
	let node: unknown = document.contents;
	let offset = 0;
	for (const step of location) {
		if (isAlias(node)) node = node.resolve(document);
		const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
		const item = isSeq(node) ? node.items[Number(step)] : undefined;
		offset = ((pair?.key ?? item) as { range?: number[] } | undefined)?.range?.[0] ?? offset;
		node = pair?.value ?? item;
	}
	return offset;
}

function helpFor(text: string): string {
	if (/^\s*```/.test(text)) return 'Remove the lines with ``` around the registry.';
	if (/(^ *|:)\u00a0/m.test(text)) return SPACE_HELP;
	return /^[ \t]*\/[/*]/m.test(text) ? COMMENT_HELP : QUOTE_HELP;
}

type Fail = (offset: number | undefined, problem: string, help?: string) => never;

/** Refuses what YAML allows and JSON cannot hold. The parser's own check of keys is quadratic. */
function checkNodes(document: Document, fail: Fail): void {
	visit(document, {
		Map(_, { items, range }) {
			const seen = new Set<string>();
			for (const { key } of items) {
				if (!isScalar(key)) fail(range?.[0], 'a key must be plain text.', QUOTE_HELP);
				if (key.type === 'PLAIN' && /^\/[/*]/.test(String(key))) fail(key.range?.[0], COMMENT_HELP);
				if (key.type === 'PLAIN' && String(key).startsWith('\u00a0'))
					fail(key.range?.[0], SPACE_HELP);
				if (seen.has(String(key))) fail(key.range?.[0], `the key "${key}" is given twice.`);
				seen.add(String(key));
			}
		},
		Scalar(place, scalar, around) {
			if (!keepAsTyped(scalar, place === 'key', around))
				fail(
					scalar.range?.[0],
					`YAML reads ${scalar.source} as ${scalar.value}. Write that, or put it in quotes if it is text.`,
				);
			const { tag, value, range } = scalar;
			// `require: ! x` would otherwise be read as `x`.
			if (tag) fail(range?.[0], `YAML reads "${tag}" as a tag.`, QUOTE_HELP);
			if (typeof value === 'string' && /\p{Cs}/u.test(value))
				fail(range?.[0], 'the text holds half of a Unicode character.');
			if (typeof value === 'number' && !Number.isFinite(value))
				fail(range?.[0], 'a number must be finite.');
		},
	});
}

/** Aliases can make a short text stand for a huge or endless value. Gives the bytes left over. */
function spendSize(value: Json, left: number, depth: number): number {
	if (left < 0) throw new Error('with its aliases written out it is larger than 8 MiB');
	if (depth > MAX_DEPTH) throw new Error(`it nests deeper than ${MAX_DEPTH} levels`);
	if (typeof value !== 'object' || value === null) return left - String(value).length - 1;
	const parts = Array.isArray(value) ? value : Object.entries(value).flat();
	return parts.reduce<number>((rest, part) => spendSize(part, rest, depth + 1), left - 1);
}

/** Reads YAML, and so JSON. Even a warning is fatal: `require: !has(x) && y` only warns, and means `y`. */
export function parseRegistryText(text: string): RegistryText {
	if (Buffer.byteLength(text) > MAX_REGISTRY_BYTES)
		throw new ConfigurationError('The registry is larger than 8 MiB.');
	const lineCounter = new LineCounter();
	// YAML and JSON allow a lone CR as a line end, and the parser misses it. A PDF or a Mac's file
	// name gives "ü" as two characters, with which a rule would silently never match.
	const document = parseDocument(text.replace(/\r(?!\n)/g, '\n').normalize('NFC'), {
		lineCounter,
		merge: true,
		prettyErrors: false,
		schema: 'core',
		uniqueKeys: false,
	});
	const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
	const fail: Fail = (offset, problem, help) => {
		const message = `Registry line ${lineAt(offset)}: ${problem}`;
		throw new RegistrySyntaxError(lineAt(offset), help ? `${message} ${help}` : message);
	};
	const [problem] = [...document.errors, ...document.warnings];
	if (problem?.code === 'MULTIPLE_DOCS')
		fail(problem.pos[0], 'a second document starts here. Put all tools under one "tools:".');
	if (problem?.code === 'RESOURCE_EXHAUSTION')
		fail(problem.pos[0], `it nests deeper than ${MAX_DEPTH} levels.`);
	if (problem) fail(problem.pos[0], `${problem.message}.`, helpFor(text));
	if (/^\s*\/[/*]/.test(text)) fail(0, COMMENT_HELP);
	checkNodes(document, fail);
	try {
		const value = document.toJS({ maxAliasCount: 100_000 }) as Json;
		spendSize(value, MAX_REGISTRY_BYTES, 0);
		return { value, lineOf: (location) => lineAt(offsetOf(document, location)) };
	} catch (error) {
		throw new ConfigurationError(`The registry cannot be read: ${messageOf(error)}.`);
	}
}
