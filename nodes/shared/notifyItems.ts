import { inputsOf, isGuardNode } from '../../core/workflow';
import { workflowGraph } from './internals/workflowGraph';
import type { NodeContext } from './openGuard';

const READS_ITEM = /\$(json|binary|data|input|item|node)\b|\$\s*\(/;

function expressionsIn(value: unknown): string[] {
	if (typeof value === 'object' && value) return Object.values(value).flatMap(expressionsIn);
	return typeof value === 'string' && value.startsWith('=')
		? (value.match(/\{\{.*?\}\}/gs) ?? [])
		: [];
}

/**
 * For an input item, the first one in which the nodes on Notify read the same. Calls share a
 * message only then: what those nodes read may be where it goes.
 */
export function notifyItems(context: NodeContext): (index: number) => number {
	if (context.getNodeParameter('notifyWith', 0) === 'workflow') return () => 0;
	const self = context.getNode();
	const input = isGuardNode(self, 'runToolCall') ? 2 : 0;
	const expressions = inputsOf(workflowGraph(context), self, 'ai_tool', input)
		.map(({ node }) => node)
		.flatMap(({ disabled, parameters }) => (disabled ? [] : expressionsIn(parameters)))
		.filter((expression) => READS_ITEM.test(expression));
	if (expressions.length === 0) return () => 0;
	// Only the attached node can work these out, so no two calls are known to be alike.
	if (expressions.some((expression) => /\$(fromAI|parameter)/i.test(expression))) return (i) => i;

	const firsts = new Map<string, number>();
	return (index) => {
		try {
			const read = JSON.stringify(expressions.map((one) => context.evaluateExpression(one, index)));
			if (!firsts.has(read)) firsts.set(read, index);
			return firsts.get(read)!;
		} catch {
			// The node itself will say what is wrong.
			return index;
		}
	};
}
