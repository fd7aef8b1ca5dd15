import type { ErrorObject, Options, ValidateFunction } from 'ajv';
import Ajv2019 from 'ajv/dist/2019';
import Ajv2020 from 'ajv/dist/2020';
import { isMultipleOf } from '../base/decimal';
import { canonicalJson, isObject, type Json, type JsonObject } from '../base/json';
import { FORMATS } from './formats';
import { ASSERTIONS, holdsSchemas, listOf, mapSubschemas, typesOf } from './keywords';
import { unlistedEntries } from './members';
import { safePattern } from './patterns';
import type { SchemaDocument } from './readSchema';
import type { Schema } from './types';
import { unevaluatedFailures } from './unevaluated';

/** A keyword that is checked here, as Ajv gets it wrong, slow or hard to explain. */
export interface OwnRule {
	(value: Json): boolean;
	keyword: string;
	node: JsonObject;
}

export const OWN_RULE = 'ownRule';

const NO_ERRORS: ErrorObject[] = [];

const OPTIONS: Options = {
	meta: false,
	validateSchema: false,
	// `readSchema` has refused unknown keywords already.
	strict: false,
	strictNumbers: true,
	logger: false,
	allErrors: true,
	verbose: true,
	ownProperties: true,
	addUsedSchema: false,
	formats: FORMATS,
	code: { optimize: false, regExp: Object.assign(safePattern.bind(null), { code: 'pattern' }) },
	keywords: [
		{ keyword: OWN_RULE, errors: false, validate: (rule: OwnRule, value: Json) => rule(value) },
	],
};

/** Compiles each part of a schema when it is first needed, so that loading costs no compile. */
export class Validator {
	#ajv?: Ajv2019 | Ajv2020;
	readonly #compiled = new Map<Schema, ValidateFunction>();
	/** Without it, a recursive choice would take time exponential in the value's depth. */
	readonly #results = new Map<Schema, Map<Json, ErrorObject[]>>();

	constructor(readonly document: SchemaDocument) {}

	/** Call after each check: results are remembered by the identity of the value. */
	forget(): void {
		if (this.#results.size) this.#results.clear();
	}

	run(schema: Schema, value: Json): ErrorObject[] {
		const validate = this.#compiled.get(schema) ?? this.#compile(schema);
		if (validate(value)) return NO_ERRORS;
		const { errors } = validate;
		validate.errors = null;
		return errors!;
	}

	errors(schema: Schema, value: Json): ErrorObject[] {
		if (typeof value !== 'object') return this.run(schema, value);
		let results = this.#results.get(schema);
		if (!results) this.#results.set(schema, (results = new Map()));
		let errors = results.get(value);
		if (!errors) results.set(value, (errors = this.run(schema, value)));
		return errors;
	}

	accepts(schema: Json, value: Json): boolean {
		return this.errors(schema as Schema, value).length === 0;
	}

	#compile(schema: Schema): ValidateFunction {
		this.#ajv ??= new (this.document.dialect === '2020-12' ? Ajv2020 : Ajv2019)(OPTIONS);
		const validate = this.#ajv.compile(this.#translate(schema));
		this.#compiled.set(schema, validate);
		return validate;
	}

	#translate(node: Schema): Schema {
		if (!isObject(node)) return node;
		const kept: JsonObject = {};
		const rules: JsonObject[] = [];
		for (const [keyword, content] of Object.entries(node)) {
			if (!ASSERTIONS.has(keyword) && !holdsSchemas(keyword)) continue;
			const test = this.#ownTest(keyword, node);
			if (test) rules.push({ [OWN_RULE]: Object.assign(test, { keyword, node }) as never });
			else if (!/^(\$defs|definitions|nullable|m..Contains)$/.test(keyword))
				kept[keyword] = content;
		}
		if (node.nullable && node.type) kept.type = [...new Set([...typesOf(node), 'null'])];
		const translated = mapSubschemas(kept, (child) => this.#translate(child));
		if (rules.length) translated.allOf = [...listOf(translated.allOf), ...rules];
		// OpenAPI's way to let null through a reference, a choice or a list of values.
		return node.nullable ? { if: { type: 'null' }, else: translated } : translated;
	}

	#ownTest(keyword: string, node: JsonObject): ((value: Json) => boolean) | undefined {
		const content = node[keyword];
		switch (keyword) {
			case '$ref':
				return (value) => this.accepts(this.document.targets.get(node)!, value);
			case 'anyOf':
				return (value) => listOf(content).some((branch) => this.accepts(branch, value));
			case 'oneOf':
				return (value) =>
					listOf(content).filter((branch) => this.accepts(branch, value)).length === 1;
			case 'unevaluatedProperties':
			case 'unevaluatedItems':
				return (value) => unevaluatedFailures(this, node, keyword, value).length === 0;
			case 'items':
			case 'additionalProperties':
				// Stops at the first bad entry, where Ajv would keep an error for each of a million.
				if (!isObject(content)) return undefined;
				return (value) =>
					unlistedEntries(node, keyword, value).every(
						([, item]) => !this.run(content, item).length,
					);
			case 'propertyNames':
				return (value) =>
					!isObject(value) || Object.keys(value).every((key) => this.accepts(content, key));
			case 'contains':
				return (value) => {
					if (!Array.isArray(value)) return true;
					const { length } = value.filter((item) => this.accepts(content, item));
					const { minContains = 1, maxContains = Infinity } = node;
					return length >= Number(minContains) && length <= Number(maxContains);
				};
			case 'multipleOf':
				return (value) => typeof value !== 'number' || isMultipleOf(value, content as number);
			case 'uniqueItems':
				return (value) => !content || !Array.isArray(value) || firstRepeat(value) === undefined;
			case 'enum':
			case 'const':
				return oneOfValues(keyword === 'enum' ? listOf(content) : [content]);
			default:
				return undefined;
		}
	}
}

const isComposite = (value: Json): boolean => typeof value === 'object' && value !== null;

function oneOfValues(allowed: Json[]): (value: Json) => boolean {
	const scalars = new Set(allowed);
	const composites = new Set(allowed.filter(isComposite).map(canonicalJson));
	return (value) =>
		isComposite(value)
			? composites.size > 0 && composites.has(canonicalJson(value))
			: scalars.has(value);
}

/** The index of the first item that equals an earlier one. */
export function firstRepeat(items: Json[]): number | undefined {
	const seen = new Set<string>();
	const index = items.findIndex((item, i) => seen.add(canonicalJson(item)).size <= i);
	return index < 0 ? undefined : index;
}
