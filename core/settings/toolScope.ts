import { didYouMean } from '../base/nearest';
import { ExpressionError } from '../expression/cel/syntax';
import {
	bindExpression,
	compileExpression,
	factPathsOf,
	RULE_VARIABLES,
	undeclaredArguments,
	type Program,
	type UndeclaredArgument,
} from '../expression/compileExpression';
import type { Expression } from '../expression/types';
import type { ToolIdentity } from '../model/toolKind';
import type { Contract } from '../schema/types';
import type { Entry } from './entry';

export function readProgram(entry: Entry, variables: string[] = RULE_VARIABLES): Program {
	try {
		return compileExpression(entry.text(), variables);
	} catch (error) {
		if (error instanceof ExpressionError) entry.fail(error.message);
		throw error;
	}
}

export function checkToolName(entry: Entry, name: string, known: ReadonlySet<string>): void {
	if (!known.has(name)) entry.fail(`there is no tool "${name}".${didYouMean(name, known)}`);
}

/** Decides whether reading an argument that the tool does not declare is a mistake. */
export type OnUndeclared = (entry: Entry, argument: UndeclaredArgument, tool: string) => void;

export const refuseUndeclared: OnUndeclared = (entry, { path, hint }, tool) =>
	entry.fail(`${path} is not in the input of ${tool}.${hint}`);

/** Binds expressions to one tool, checks them against it, and gathers the facts that they read. */
export class ToolScope {
	constructor(
		readonly tool: ToolIdentity & { input: Contract },
		/** Undefined where the other tools are not known. */
		readonly toolNames?: ReadonlySet<string>,
		readonly onUndeclared: OnUndeclared = refuseUndeclared,
		readonly factPaths: string[][] = [],
	) {}

	withUndeclared(onUndeclared: OnUndeclared): ToolScope {
		return new ToolScope(this.tool, this.toolNames, onUndeclared, this.factPaths);
	}

	/** An expression that takes part in the decision, so that the facts it reads are watched. */
	policy(entry: Entry, variables: string[] = RULE_VARIABLES): Expression {
		const program = readProgram(entry, variables);
		this.factPaths.push(...factPathsOf(program));
		return this.#bind(entry, program);
	}

	expression(entry: Entry, variables: string[]): Expression {
		return this.#bind(entry, readProgram(entry, variables));
	}

	#bind(entry: Entry, program: Program): Expression {
		for (const argument of undeclaredArguments(program, this.tool.input))
			this.onUndeclared(entry, argument, this.tool.name);
		if (this.toolNames)
			for (const name of program.reads.session.called) checkToolName(entry, name, this.toolNames);
		return bindExpression(program, this.tool);
	}

	/** Sorted, and without any path that a shorter one covers. */
	narrowFactPaths(): string[][] {
		const whole = (path: string[]): string[] =>
			path.slice(0, path.findLastIndex((step) => step !== '*') + 1);
		const paths = new Map(this.factPaths.map(whole).map((path) => [JSON.stringify(path), path]));
		const isCovered = (path: string[]): boolean =>
			path.some((_, length) => paths.has(JSON.stringify(path.slice(0, length))));
		return [...paths.keys()]
			.sort()
			.map((key) => paths.get(key)!)
			.filter((path) => !isCovered(path));
	}
}
