import type { ErrorObject } from 'ajv';
import { isObject, type Json, type JsonObject } from '../base/json';
import { quote } from '../proposal/echo';
import { explainChoice } from './explainChoice';
import { listOf, pointerSteps, typesOf } from './keywords';
import { fieldsOf, membersOf, unlistedEntries } from './members';
import { NOT_BLANK } from './patterns';
import { unknownField, valueProblem, type Problem } from './problems';
import type { Schema } from './types';
import { unevaluatedFailures } from './unevaluated';
import { firstRepeat, OWN_RULE, type OwnRule, type Validator } from './validator';
import { expectation, typeMessage } from './wording';

/** More than are ever shown, which leaves room to compare the branches of a choice. */
const MAX_PROBLEMS = 100;

const below = (path: string[], problems: Problem[]): Problem[] =>
	problems.map((problem) => ({ ...problem, path: [...path, ...problem.path] }));

/** Turns the errors of one check into problems, each at the path of the field to change. */
export class Explainer {
	readonly #explained = new Map<ErrorObject[], Problem[]>();

	constructor(readonly validator: Validator) {}

	problems(schema: Schema, value: Json): Problem[] {
		const errors = this.validator.errors(schema, value);
		let problems = this.#explained.get(errors);
		if (problems) return problems;
		problems = [];
		for (const error of errors) {
			if (problems.length >= MAX_PROBLEMS) break;
			problems.push(...below(pointerSteps(error.instancePath), this.#ofError(error)));
		}
		this.#explained.set(errors, problems);
		return problems;
	}

	#ofError(error: ErrorObject): Problem[] {
		const { keyword, params } = error;
		const value = error.data as Json;
		const node = error.parentSchema as JsonObject;
		if (keyword === OWN_RULE) return this.#ofOwnRule(error.schema as OwnRule, value);
		if (keyword === 'if') return [];
		if (params.missingProperty !== undefined) {
			const condition = params.property === undefined ? '' : ` with ${quote(params.property)}`;
			return [
				{ path: [params.missingProperty], rule: keyword, message: `is required${condition}` },
			];
		}
		if (keyword === 'additionalProperties') {
			return [unknownField(params.additionalProperty, fieldsOf(node), value)];
		}
		if (keyword === 'type') {
			const expected = typesOf(node);
			return [{ path: [], rule: keyword, expected, message: typeMessage(expected, value) }];
		}
		if (params.pattern === NOT_BLANK || (keyword === 'minLength' && value === '')) {
			return [{ path: [], rule: 'minLength', message: 'must not be blank' }];
		}
		const rule = keyword === 'false schema' ? 'not' : keyword;
		return [{ path: [], rule, message: expectation(error) }];
	}

	#ofOwnRule({ keyword, node }: OwnRule, value: Json): Problem[] {
		const content = node[keyword];
		const say = (message: string, ...path: string[]): Problem[] => [
			{ path, rule: keyword, message },
		];
		switch (keyword) {
			case '$ref':
				return this.problems(this.validator.document.targets.get(node)!, value);
			case 'anyOf':
			case 'oneOf': {
				const branches = listOf(content).map((branch) => this.problems(branch as Schema, value));
				return explainChoice(keyword, branches, value);
			}
			case 'unevaluatedProperties':
			case 'unevaluatedItems':
				return this.#ofUnevaluated(node, keyword, value);
			case 'items':
			case 'additionalProperties':
				return this.#ofEntries(content as Schema, unlistedEntries(node, keyword, value));
			case 'propertyNames':
				return Object.keys(value as JsonObject)
					.filter((key) => !this.validator.accepts(content, key))
					.slice(0, MAX_PROBLEMS)
					.flatMap((key) => say(`is a name that ${this.#reason(content, key)}`, key));
			case 'contains': {
				const most = node.maxContains === undefined ? '' : ` and at most ${node.maxContains}`;
				return say(`must have at least ${node.minContains ?? 1}${most} of ${quote(content)}`);
			}
			case 'multipleOf':
				return say(`must be a multiple of ${content}`);
			case 'uniqueItems':
				return say('repeats an earlier item', String(firstRepeat(value as Json[])));
			default:
				return [valueProblem([], keyword, keyword === 'enum' ? listOf(content) : [content], value)];
		}
	}

	#ofEntries(schema: Schema, entries: Array<[string | number, Json]>): Problem[] {
		const problems: Problem[] = [];
		for (const [key, item] of entries) {
			if (problems.length >= MAX_PROBLEMS) break;
			problems.push(...below([String(key)], this.problems(schema, item)));
		}
		return problems;
	}

	#reason(schema: Json, value: Json): string {
		return this.problems(schema as Schema, value)[0]?.message ?? 'is not allowed';
	}

	#ofUnevaluated(
		node: JsonObject,
		keyword: 'unevaluatedProperties' | 'unevaluatedItems',
		value: Json,
	): Problem[] {
		const { validator } = this;
		const keys = unevaluatedFailures(validator, node, keyword, value).slice(0, MAX_PROBLEMS);
		if (node[keyword] !== false || !isObject(value)) {
			const entries = keys.map((key): [string, Json] => [key, (value as JsonObject)[key]]);
			return this.#ofEntries(node[keyword] as Schema, entries);
		}
		const members = [...membersOf(validator.document, [node]).keys()];
		const fields = [...new Set(members.flatMap(fieldsOf))];
		// A branch that fails covers none of its fields. That is the branch's problem, not theirs.
		const branchFailed = members
			.flatMap((member) => [listOf(member.anyOf), listOf(member.oneOf)])
			.some((union) => union.length && !union.some((branch) => validator.accepts(branch, value)));
		return keys.flatMap((key) => {
			if (!fields.includes(key)) return [unknownField(key, fields, value)];
			const message = 'does not go with the other fields';
			return branchFailed ? [] : [{ path: [key], rule: 'additionalProperties', message }];
		});
	}
}
