import { expressionsIn, notifyNodes } from './notifyNodes';
import type { NodeContext } from './openGuard';

const READS_ITEM = /\$(json|binary|data|input|item|node)\b|\$\s*\(/;

/**
 * For an input item, the first one in which the nodes on Notify read the same. Calls share a
 * message only then: what those nodes read may be where it goes.
 */
export function notifyItems(context: NodeContext): (index: number) => number {
	const expressions = notifyNodes(context)
		.flatMap(({ parameters }) => expressionsIn(parameters))
		.flatMap((expression) => expression.match(/\{\{.*?\}\}/gs) ?? [])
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
