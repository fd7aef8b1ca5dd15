import { isObject, type Json, type JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { listOf, typesOf } from './keywords';
import {
	declaredFor,
	fieldsOf,
	membersOf,
	otherFieldsOf,
	schemasForField,
	schemasForItem,
} from './members';
import type { SchemaDocument } from './readSchema';
import type { Contract, Schema } from './types';
import type { Validator } from './validator';

type DropTest = (members: JsonObject[], key: string, value: Json, path: string[]) => boolean;

const membersList = (document: SchemaDocument, heads: Json[]): JsonObject[] => [
	...membersOf(document, heads).keys(),
];

/** Whether `schema` leaves room for a value of this type with parts that it does not list. */
function isOpen(document: SchemaDocument, schema: Json, type: 'object' | 'array'): boolean {
	if (!isObject(schema)) return schema === true;
	if (schema.type && !typesOf(schema).includes(type)) return false;
	const values = 'const' in schema ? [schema.const] : schema.enum;
	if (values && listOf(values).every((value) => typeof value !== 'object' || !value)) return false;
	if (type === 'array' && schemasForItem(schema).length) return false;
	if (type === 'object' && otherFieldsOf(schema) === false) {
		return membersList(document, [schema]).some(
			(node) => node.patternProperties || otherFieldsOf(node),
		);
	}
	const open = (part: Json): boolean => isOpen(document, part, type);
	return (
		[document.targets.get(schema) ?? true, ...listOf(schema.allOf)].every(open) &&
		[schema.anyOf, schema.oneOf].every((union) => !union || listOf(union).some(open))
	);
}

export const isOpenObject = (document: SchemaDocument, schema: Json): boolean =>
	isOpen(document, schema, 'object');

function stepInto(document: SchemaDocument, heads: Json[], step: string): Schema[] {
	return membersList(document, heads).flatMap((node) => {
		if (step !== '*')
			return [
				...schemasForField(node, step),
				...(/^\d+$/.test(step) ? schemasForItem(node, Number(step)) : []),
			];
		return [...schemasForItem(node), ...schemasForField(node, step)];
	});
}

/** The schemas that are declared for a path, in which `*` is any item. */
export function schemasAt(document: SchemaDocument, path: string[]): Json[] {
	const found = path.reduce<Json[]>((at, step) => stepInto(document, at, step), [document.root]);
	return found.filter((schema) => schema !== false);
}

export const namesIn = (document: SchemaDocument, heads: Json[]): string[] => [
	...new Set(membersList(document, heads).flatMap(fieldsOf)),
];

export function fieldsAt(document: SchemaDocument, path: string[]): string[] | undefined {
	let heads: Json[] = [document.root];
	for (const step of path) {
		const next = stepInto(document, heads, step).filter((schema) => schema !== false);
		const open = (head: Json): boolean =>
			isOpen(document, head, 'object') || (step === '*' && isOpen(document, head, 'array'));
		if (!next.length && heads.some(open)) return undefined;
		heads = next;
	}
	return heads.some((head) => isOpenObject(document, head)) ? undefined : namesIn(document, heads);
}

function without(
	document: SchemaDocument,
	heads: Json[],
	value: Json,
	path: string[],
	shouldDrop: DropTest,
): Json {
	if (typeof value !== 'object' || value === null || !heads.length) return value;
	const members = membersList(document, heads);
	if (Array.isArray(value)) {
		return value.map((item, index) => {
			const schemas = members.flatMap((node) => schemasForItem(node, index));
			return without(document, schemas, item, [...path, String(index)], shouldDrop);
		});
	}
	const entries = Object.entries(value)
		.filter(([key, field]) => !shouldDrop(members, key, field, path))
		.map(([key, field]) => {
			const schemas = members.flatMap((node) => schemasForField(node, key));
			return [key, without(document, schemas, field, [...path, key], shouldDrop)];
		});
	return Object.fromEntries(entries) as JsonObject;
}

const requires = (node: JsonObject, key: string): boolean => listOf(node.required).includes(key);

export function dropUndeclared(
	document: SchemaDocument,
	value: Json,
): { value: Json; dropped: string[] } {
	const dropped: string[] = [];
	const kept = without(document, [document.root], value, [], (members, key, _field, path) => {
		const lists = (node: JsonObject): boolean =>
			path.length && !node.patternProperties ? fieldsOf(node).length > 0 : 'properties' in node;
		const drop =
			members.some((node) => lists(node) || otherFieldsOf(node) === false) &&
			!members.some((node) => requires(node, key) || schemasForField(node, key).some(Boolean));
		if (drop) dropped.push([...path, key].join('.'));
		return drop;
	});
	return { value: kept, dropped };
}

const listsValues = (schema: Json): boolean =>
	isObject(schema) && ('enum' in schema || 'const' in schema);

/** Drops one of `blanks` only from a declared field that is optional, and has no place for it. Plain text has none for "". */
export function dropNulls(validator: Validator, value: Json, blanks: Json[] = [null]): Json {
	const { document } = validator;
	return without(document, [document.root], value, [], (members, key, field) => {
		if (!blanks.includes(field)) return false;
		const declaring = members.filter((node) => declaredFor(node, key).length);
		const schemas = declaring.flatMap((node) => declaredFor(node, key));
		return (
			declaring.some((node) => !requires(node, key)) &&
			!schemas.some(
				(schema) => validator.accepts(schema, field) && (field !== '' || listsValues(schema)),
			)
		);
	});
}

/** The first step of a dotted path that a contract does not declare, with a "did you mean". */
export function undeclaredStep(path: string, contract: Contract): { hint: string } | undefined {
	const steps = path.split('.').map((step) => step.replace(/^\d+$/, '*'));
	for (const [depth, step] of steps.entries()) {
		const fields = contract.fieldsAt(steps.slice(0, depth));
		if (fields && step !== '*' && !fields.includes(step)) return { hint: didYouMean(step, fields) };
	}
	return undefined;
}
