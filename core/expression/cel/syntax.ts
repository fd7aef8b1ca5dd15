import { type ASTNode, Environment } from '@marcbachmann/cel-js';

/** An expression that can never work. */
export class ExpressionError extends Error {
	override name = 'ExpressionError';
}

export type NodeOf<Op extends ASTNode['op']> = Extract<ASTNode, { op: Op }>;

export const LOOPS = ['all', 'exists', 'exists_one', 'filter', 'map'];

const parser = new Environment({ enableOptionalTypes: true, limits: { maxAstNodes: 10_000 } });

export function parse(source: string): ASTNode {
	try {
		return parser.parse(source).ast;
	} catch (error) {
		const [problem] = (error as Error).message.split('\n');
		const hint = /\b(?:and|or|not)\b|[^=!<>]=[^=]|===/i.test(source)
			? ' Rules are written with ==, &&, || and !.'
			: '';
		throw new ExpressionError(`${problem}.${hint}`);
	}
}

export function sourceOf(node: ASTNode): string {
	return node.input.slice(node.start, node.end).replace(/\s+/g, ' ');
}

/** A call's name and operands, with the receiver of a method first. */
export function callOf(node: NodeOf<'call' | 'rcall'>): [string, ASTNode[]] {
	return node.op === 'call' ? node.args : [node.args[0], [node.args[1], ...node.args[2]]];
}

export function isName(node: ASTNode | undefined, name: string): boolean {
	return node?.op === 'id' && node.args === name;
}

export function variableOf(node: ASTNode | undefined, macro: string): string {
	if (node?.op === 'id') return node.args;
	throw new ExpressionError(`${macro} needs a name first, as in items.all(item, item.price > 0).`);
}
