import type { JsonObject } from '../../core';
import type { Verdict } from '../../core/agent';
import type { GraphNode } from '../graph';
import { isBaseNode } from '../nodeKind';
import { isNodeError } from './readError';
import { respondingNode } from './respondingNode';

/**
 * A database node runs a batch as one, unless it is told not to. When one item fails, n8n still gives
 * the earlier ones as successes, though they were undone. This is what became of those other calls.
 */
export function undoneTogether(node: GraphNode, answers: () => JsonObject[]): Verdict | undefined {
	const { options, query } = (node.parameters ?? {}) as {
		options?: { queryBatching?: string };
		query?: string;
	};
	if (!isBaseNode(node, 'postgres', 'mySql') || options?.queryBatching === 'independently') {
		return undefined;
	}
	const failed = answers().find(({ error }) => isNodeError(error));
	if (!failed) return undefined;
	const { verdict = 'ambiguous' } = respondingNode(node).errorIn(failed, {}) ?? {};
	// Where each call brings its own statement, any of them may have committed.
	return verdict === 'ambiguous' || /^=\s*\{\{/.test(query ?? '')
		? { kind: 'ambiguous', detail: 'A call of this batch failed in the database.' }
		: { kind: 'transient', detail: 'A call of this batch failed, so none was saved.' };
}
