import { isObject, type Json, type JsonObject } from '../base/json';
import { listOf, mapOf, typesOf } from './keywords';
import { areAlternatives, fieldsOf, membersOf, otherFieldsOf, schemasForItem } from './members';
import { NOT_BLANK } from './patterns';
import type { SchemaDocument } from './readSchema';

/** Each schema that describes a whole value, with the others that describe that value too. */
type Peers = Map<JsonObject, Set<JsonObject>>;

function findPeers(document: SchemaDocument): Peers {
	const peersOf: Peers = new Map();
	const visit = (head: Json, peers: Json[]): void => {
		if (!isObject(head)) return;
		const known = peersOf.get(head);
		const all = new Set([...(known ?? []), ...peers.filter(isObject)]);
		if (known?.size === all.size) return;
		peersOf.set(head, all);

		const members = membersOf(document, [head, ...all]);
		for (const [member, choices] of members) {
			const others = [...members]
				.filter(([other, route]) => other !== member && !areAlternatives(choices, route))
				.map(([other]) => other);
			for (const [key, child] of Object.entries(mapOf(member.properties))) {
				const listing = others.filter((other) => Object.hasOwn(mapOf(other.properties), key));
				visit(
					child,
					listing.map((other) => mapOf(other.properties)[key]),
				);
			}
			const items = others.flatMap((other) => schemasForItem(other));
			for (const child of schemasForItem(member)) visit(child, items);
			for (const child of Object.values(mapOf(member.patternProperties))) visit(child, []);
			visit(otherFieldsOf(member) ?? true, []);
		}
	};
	visit(document.root, []);

	// A schema that is used on its own, and extended elsewhere, must admit the extension.
	for (const head of peersOf.keys()) {
		for (const member of membersOf(document, [head]).keys()) {
			if (member !== head) peersOf.get(member)?.add(head);
		}
	}
	return peersOf;
}

/** A choice such as "this object, or any object" says that other fields are welcome. */
function hasFreeBranch(document: SchemaDocument, members: JsonObject[]): boolean {
	const branches = members.flatMap((node) => [...listOf(node.anyOf), ...listOf(node.oneOf)]);
	return branches.some((branch) => {
		const parts = [...membersOf(document, [branch]).keys()];
		return (
			parts.some((part) => typesOf(part).includes('object')) &&
			parts.every((part) => !part.properties && otherFieldsOf(part) === undefined)
		);
	});
}

/** The keywords that close `head`, if it lists fields and is silent about others. */
function closing(document: SchemaDocument, head: JsonObject, peers: Set<JsonObject>): JsonObject {
	const routes = membersOf(document, [head]);
	const own = [...routes.keys()];
	const always = own.filter((node) => !routes.get(node)!.size);
	if (!own.some((node) => node.properties && otherFieldsOf(node) === undefined)) return {};
	// Within the arguments, an empty list of fields is how many servers write "any object".
	const isFreeForm = own.every((node) => !fieldsOf(node).length && !node.patternProperties);
	if (isFreeForm && head !== document.root) return {};
	if (always.some((node) => otherFieldsOf(node) !== undefined)) return {};
	if (!always.some((node) => node.properties) && hasFreeBranch(document, own)) return {};

	const all = [...membersOf(document, [head, ...peers]).keys()];
	const foreign = all.filter((node) => !routes.has(node));
	if (foreign.some((node) => otherFieldsOf(node) || node.patternProperties)) return {};
	const listed = new Set(own.flatMap(fieldsOf));
	const required = all.flatMap((node) => listOf(node.required) as string[]);
	const unlisted = [...foreign.flatMap(fieldsOf), ...required].filter((key) => !listed.has(key));

	const combines = own.some((node) => node !== head && (node.properties || node.patternProperties));
	const added: JsonObject = {
		[combines ? 'unevaluatedProperties' : 'additionalProperties']: false,
	};
	if (unlisted.length) {
		const admitted = Object.fromEntries(unlisted.map((key) => [key, {}]));
		added.properties = { ...mapOf(head.properties), ...admitted };
	}
	return added;
}

function refuseBlank(node: JsonObject): void {
	if (typeof node.minLength !== 'number' || node.minLength < 1) return;
	if (node.pattern === undefined) node.pattern = NOT_BLANK;
	else if (![node, ...listOf(node.allOf)].some((part) => mapOf(part).pattern === NOT_BLANK)) {
		node.allOf = [...listOf(node.allOf), { pattern: NOT_BLANK }];
	}
}

/**
 * Writes strictness into the document. A value is closed once, where all of its parts meet:
 * closing each part of an `allOf` would make them refuse each other's fields.
 */
export function makeStrict(document: SchemaDocument): void {
	const peersOf = findPeers(document);
	const changes = [...peersOf].map(([head, peers]) => ({
		head,
		added: closing(document, head, peers),
	}));
	for (const { head, added } of changes) Object.assign(head, added);
	for (const node of membersOf(document, peersOf.keys()).keys()) refuseBlank(node);
}
