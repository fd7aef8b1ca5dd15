import { messageOf } from '../base/errors';
import { isObject, type JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { valueAt } from '../base/path';
import { quote } from '../proposal/echo';
import { checkAgainstMetaSchema, dialectOf, type Dialect } from './dialects';
import { FORMATS } from './formats';
import { isSchema, KEYWORDS, mapOf, mapSubschemas, pointerSteps, type Location } from './keywords';
import { nativePattern } from './patterns';
import { translateNode } from './translateNode';
import { ContractError, type Schema } from './types';

/** A private copy of a schema that is known to be enforceable, with its references resolved. */
export interface SchemaDocument {
	root: Schema;
	dialect: Dialect;
	/** What each node's `$ref` points to. */
	targets: Map<JsonObject, Schema>;
	/** Every node, with where it is. */
	nodes: Map<JsonObject, Location>;
	warnings: string[];
	/** What probably does not mean what its author meant. */
	likelyMistakes: ContractError[];
}

const MAX_DEPTH = 256;
const BASE = 'https://schema.invalid/root';
const UNSUPPORTED = ['$dynamicRef', '$recursiveRef', '$async'];
const IN_PLACE = /^(allOf|anyOf|oneOf|not|if|then|else|dependentSchemas|dependencies)$/;

function checkNode(node: JsonObject, at: Location, dialect: Dialect, warnings: Set<string>): void {
	const fail = (keyword: string, message: string): never => {
		throw new ContractError(message, [...at, keyword]);
	};
	for (const keyword of Object.keys(node)) {
		if (KEYWORDS.has(keyword)) continue;
		if (UNSUPPORTED.includes(keyword)) fail(keyword, `"${keyword}" is not supported.`);
		if (!keyword.startsWith('x-')) {
			const help = didYouMean(keyword, KEYWORDS) || ' Start a note of your own with "x-".';
			fail(keyword, `${quote(keyword)} is not a schema keyword.${help}`);
		}
		warnings.add(`The keyword ${quote(keyword)} is not checked.`);
	}
	if (dialect === '2020-12' && Array.isArray(node.items)) {
		fail('items', 'In 2020-12 a tuple goes under "prefixItems". Or set "$schema" to draft-07.');
	}
	if (dialect === '2020-12' && 'additionalItems' in node) {
		fail('additionalItems', 'In 2020-12 "additionalItems" is "items", beside "prefixItems".');
	}
	if (dialect !== '2020-12' && 'prefixItems' in node) {
		fail('prefixItems', `In ${dialect} a tuple goes under "items". Or set "$schema" to 2020-12.`);
	}
	if (dialect === 'draft-07' && '$ref' in node && '$id' in node && at.length) {
		fail('$id', 'Draft-07 ignores "$id" beside "$ref". Remove it.');
	}
	if (typeof node.required === 'boolean') {
		fail('required', '"required" is a list of names, on the object that has the fields.');
	}
	if ('nullable' in node && typeof node.nullable !== 'boolean') {
		fail('nullable', '"nullable" must be true or false.');
	}
	if (Object.hasOwn(mapOf(node.properties), '__proto__')) {
		fail('properties', '"__proto__" is not allowed as a field.');
	}
	if (typeof node.format === 'string' && !Object.hasOwn(FORMATS, node.format)) {
		warnings.add(`The format ${quote(node.format)} is not checked.`);
	}
	for (const source of [node.pattern, ...Object.keys(mapOf(node.patternProperties))]) {
		try {
			if (typeof source === 'string') nativePattern(source);
		} catch (error) {
			fail(source === node.pattern ? 'pattern' : 'patternProperties', `${messageOf(error)}.`);
		}
	}
}

/** The address without its fragment, and the fragment. */
function resolveUri(reference: string, base: string, at: Location): [string, string] {
	const [address, fragment = ''] = reference.split('#');
	try {
		return [address ? new URL(address, base).href : base, decodeURIComponent(fragment)];
	} catch {
		throw new ContractError(`${quote(reference)} is not a valid reference.`, at);
	}
}

/** A schema that applies itself to the same value again would never finish. */
function checkForLoops({ targets, nodes }: SchemaDocument): void {
	const finished = new Map<JsonObject, boolean>();
	const visit = (node: Schema | undefined): void => {
		if (!isObject(node) || finished.get(node)) return;
		if (finished.has(node)) {
			throw new ContractError('"$ref" leads back to itself without end.', nodes.get(node));
		}
		finished.set(node, false);
		visit(targets.get(node));
		mapSubschemas(node, (child, [keyword]) => {
			if (IN_PLACE.test(String(keyword))) visit(child);
			return child;
		});
		finished.set(node, true);
	};
	for (const node of targets.keys()) visit(node);
}

/** A copy in which no node is shared, as YAML's aliases leave them. */
function copyOf(schema: Schema): Schema {
	if (!isSchema(schema)) throw new ContractError('A schema must be an object.');
	return JSON.parse(JSON.stringify(schema)) as Schema;
}

export function readSchema(schema: Schema): SchemaDocument {
	const root = copyOf(schema);
	const dialect = dialectOf(root);
	const nodes = new Map<JsonObject, Location>();
	const named = new Map<string, JsonObject>();
	const references = new Map<JsonObject, string>();
	const warnings = new Set<string>();
	const likelyMistakes: ContractError[] = [];

	const visit = (node: Schema, at: Location, outerBase: string): Schema => {
		if (!isObject(node)) return node;
		if (at.length > MAX_DEPTH) throw new ContractError('The schema is nested too deeply.');
		translateNode(node, at, dialect, likelyMistakes);
		checkNode(node, at, dialect, warnings);
		nodes.set(node, at);
		const id = typeof node.$id === 'string' ? node.$id : '';
		const [base, fragment] = resolveUri(id, outerBase, [...at, '$id']);
		if (base !== outerBase || !at.length) named.set(`${base}#`, node);
		for (const anchor of [fragment, node.$anchor, node.$dynamicAnchor]) {
			if (anchor) named.set(`${base}#${anchor}`, node);
		}
		if ('$ref' in node) references.set(node, base);
		return mapSubschemas(node, (child, steps) => visit(child, [...at, ...steps], base));
	};
	visit(root, [], BASE);
	checkAgainstMetaSchema(root, dialect);

	const targets = new Map<JsonObject, Schema>();
	for (const [node, base] of references) {
		const at = [...nodes.get(node)!, '$ref'];
		const [address, fragment] = resolveUri(node.$ref as string, base, at);
		const resource = named.get(`${address}#`);
		const target = fragment.startsWith('/')
			? valueAt(resource, pointerSteps(fragment))
			: named.get(`${address}#${fragment}`);
		if (typeof target !== 'boolean' && !(isObject(target) && nodes.has(target))) {
			const problem = resource
				? 'points to no schema'
				: 'is remote, and is never fetched. Copy it under "$defs"';
			throw new ContractError(`The reference ${quote(node.$ref)} ${problem}.`, at);
		}
		targets.set(node, target);
	}
	for (const { message } of likelyMistakes) warnings.add(message);
	const document = { root, dialect, targets, nodes, warnings: [...warnings], likelyMistakes };
	checkForLoops(document);
	return document;
}
