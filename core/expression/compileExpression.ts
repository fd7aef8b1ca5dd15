import type { Json, JsonObject } from '../base/json';
import { didYouMean } from '../base/nearest';
import { RecentCache } from '../base/recentCache';
import { DATA_CLASSES, type ToolIdentity } from '../model/toolKind';
import type { Contract } from '../schema/types';
import { compile } from './cel/compile';
import { findReads, type Path, type Reads } from './cel/findReads';
import { Run, type Step } from './cel/run';
import { ExpressionError, parse } from './cel/syntax';
import { toJson } from './cel/values';
import type { Expression, RuleInput } from './types';

/** An expression that is not yet bound to a tool. */
export interface Program {
	source: string;
	step: Step;
	reads: Reads;
}

export const KEY_VARIABLES = ['args', 'caller', 'tool', 'facts'];
export const RULE_VARIABLES = [...KEY_VARIABLES, 'session', 'now'];
export const EFFECT_VARIABLES = [...RULE_VARIABLES, 'before', 'after', 'result'];

const FIXED_FIELDS = new Map([
	[
		'caller',
		'user sender tenant agent session request chain scopes roles clearance consent traceId',
	],
	['caller.chain.*', 'id scopes'],
	['tool', 'name class version group data'],
	['tool.data', 'input output'],
	['session', 'called read tainted'],
]);

const programs = new RecentCache<string, Program>(2048);

const generalize = (path: Path): string[] =>
	path.map((step) => (typeof step === 'number' ? '*' : step));

function checkNames({ named, session }: Reads, variables: string[]): void {
	for (const path of named.map(generalize)) {
		const [name, parent] = [path.at(-1)!, path.slice(0, -1).join('.')];
		if (path.length === 1 && !variables.includes(name)) {
			const hint = didYouMean(name, variables) || ' Text needs quotes inside the expression.';
			throw new ExpressionError(`"${name}" is not one of ${variables.join(', ')}.${hint}`);
		}
		const fields = FIXED_FIELDS.get(parent)?.split(' ');
		if (fields && name !== '*' && !fields.includes(name)) {
			const hint = didYouMean(name, fields) || ` It has ${fields.join(', ')}.`;
			throw new ExpressionError(`${parent} has no field "${name}".${hint}`);
		}
	}
	const unknown = session.read.find((name) => !(DATA_CLASSES as readonly string[]).includes(name));
	if (unknown !== undefined)
		throw new ExpressionError(`"${unknown}" is no data class.${didYouMean(unknown, DATA_CLASSES)}`);
}

/** Throws an `ExpressionError` for anything that is wrong whatever the tool. */
export function compileExpression(source: string, variables: string[]): Program {
	const program = programs.getOrCreate(source, () => {
		const root = parse(source);
		return { source, step: compile(root), reads: findReads(root) };
	});
	checkNames(program.reads, variables);
	return program;
}

export interface UndeclaredArgument {
	path: string;
	/** A "did you mean", or empty. */
	hint: string;
	/** The expression tests for the field, or looks at which tool it runs for. */
	guarded: boolean;
}

/** The arguments that a program reads and that a contract does not declare. */
export function undeclaredArguments({ reads }: Program, input: Contract): UndeclaredArgument[] {
	const tested = reads.tested.map((path) => generalize(path).join('.'));
	const readsTool = reads.named.some(([variable]) => variable === 'tool');
	return reads.named.map(generalize).flatMap((steps) => {
		const [name, path] = [steps.at(-1)!, steps.join('.')];
		if (steps[0] !== 'args' || steps.length === 1 || name === '*') return [];
		const fields = input.fieldsAt(steps.slice(1, -1));
		if (!fields || fields.includes(name)) return [];
		const guarded = readsTool || tested.some((test) => `${path}.`.startsWith(`${test}.`));
		return [{ path, hint: didYouMean(name, fields), guarded }];
	});
}

export function factPathsOf({ reads }: Program): string[][] {
	return reads.values.filter(([root]) => root === 'facts').map((path) => path.slice(1).map(String));
}

export function bindExpression({ source, step, reads }: Program, tool: ToolIdentity): Expression {
	// Made at first use, since the tool is still being read when its expressions are bound.
	let view: JsonObject | undefined;
	const evaluate = (ruleInput: RuleInput): Json => {
		const { name, version, group = '', data } = tool;
		view ??= { name, class: tool.class, version, group, data };
		return toJson(step(new Run(ruleInput, view)));
	};
	return { source, reads, evaluate };
}
