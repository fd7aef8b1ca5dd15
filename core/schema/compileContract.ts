import { hash } from 'node:crypto';
import type { Json } from '../base/json';
import { RecentCache } from '../base/recentCache';
import { dropNulls, dropUndeclared, fieldsAt } from './declaredFields';
import { Explainer } from './explain';
import { makeStrict } from './makeStrict';
import { fieldsOf } from './members';
import { normalize, planNormalizing } from './normalize';
import { toFailure, type Problem } from './problems';
import { readSchema } from './readSchema';
import { renewTimeLimit } from './timeLimit';
import {
	ContractError,
	type Checked,
	type Contract,
	type ContractOptions,
	type Schema,
} from './types';
import { Validator } from './validator';

/** Under these, a stricter part can make the whole accept more. */
const INVERTING = ['not', 'if', 'oneOf', 'maxContains'];

const NOT_VALID: Problem = { path: [], rule: 'schema', message: 'does not fit the schema' };
const UNCHECKABLE: Problem = {
	path: [],
	rule: 'unchecked',
	message: 'is too long or too complex to check',
};

/** A registry holds its own contracts. These only spare an edited one its compiles, at 40 kB each. */
const contracts = new RecentCache<string, Contract>(128);

function problemsOf(validators: Validator[], value: Json): Problem[] | undefined {
	for (const validator of validators) {
		const { root } = validator.document;
		if (!validator.run(root, value).length) continue;
		const problems = new Explainer(validator).problems(root, value);
		return problems.length ? problems : [NOT_VALID];
	}
	return undefined;
}

function build(schema: Schema, options: ContractOptions): Contract {
	const document = readSchema(schema);
	const nodes = [...document.nodes.keys()];
	const validators = [new Validator(document)];
	if (options.strict) {
		makeStrict(document);
		if (nodes.some((node) => INVERTING.some((keyword) => keyword in node))) {
			validators.push(new Validator(readSchema(schema)));
		}
	}
	const steps = planNormalizing(document, options.normalize);
	const declared = new Set(nodes.flatMap(fieldsOf));
	const fail = (problems: Problem[]): Checked => toFailure(problems, options.redact, declared);

	function check(input: Json): Checked {
		const blanks = options.dropEmpty ? [null, ''] : [null];
		const drops = options.dropNulls || options.dropEmpty;
		const value = drops ? dropNulls(validators[0], input, blanks) : input;
		const problems = problemsOf(validators, value);
		if (problems) return fail(problems);
		const refused: Problem[] = [];
		const normalized = normalize(value, steps, refused);
		if (refused.length) return fail(refused);
		const broken = normalized === value ? undefined : problemsOf(validators, normalized);
		if (!broken) return { ok: true, value: normalized };
		return fail(broken.map((one) => ({ ...one, message: `${one.message} once normalized` })));
	}

	return {
		schema: document.root,
		warnings: document.warnings,
		likelyMistakes: document.likelyMistakes,
		check(value) {
			renewTimeLimit();
			try {
				return check(value);
			} catch {
				// A pattern ran out of time, or the value is deeper than the stack.
				return fail([UNCHECKABLE]);
			} finally {
				for (const validator of validators) validator.forget();
			}
		},
		dropUndeclared(value) {
			renewTimeLimit();
			return dropUndeclared(document, value);
		},
		fieldsAt(path) {
			renewTimeLimit();
			return fieldsAt(document, path);
		},
	};
}

/** Not the canonical form: the order of fields is part of what a model is shown. */
function keyOf(schema: Schema, options: ContractOptions): string {
	try {
		return hash('sha256', JSON.stringify([schema, options]));
	} catch {
		throw new ContractError(
			'The schema contains itself, or is not JSON. For recursion use "$ref".',
		);
	}
}

/** Throws a `ContractError` for a schema or normalizer that cannot be enforced. */
export function compileContract(schema: Schema, options: ContractOptions): Contract {
	return contracts.getOrCreate(keyOf(schema, options), () =>
		build(schema, structuredClone(options)),
	);
}
