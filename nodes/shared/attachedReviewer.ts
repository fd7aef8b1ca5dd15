import { NodeConnectionTypes } from 'n8n-workflow';
import type { Reviewer } from '../../core/reviewer';
import { askAttachedModel } from '../internals';
import { REVIEWER_SECONDS } from './fields/reviewer';
import type { NodeContext } from './openGuard';

/** The model on this node's Reviewer input, unless there is none or it is turned off. */
export function attachedReviewer(
	context: NodeContext,
	entry: Pick<Reviewer, 'conversation' | 'canBeOverruled'>,
): Reviewer | undefined {
	const wired = { connectionType: NodeConnectionTypes.AiLanguageModel, depth: 1 };
	const models = context.getParentNodes(context.getNode().name, wired);
	if (models.every(({ disabled }) => disabled)) return undefined;
	const option = (name: string): unknown => context.getNodeParameter(`options.${name}`, 0, '');
	const seconds = Number(option('reviewerSeconds'));
	return {
		...entry,
		rules: String(option('reviewerRules')),
		watching: option('reviewerWatches') === true,
		timeoutMs: 1000 * (seconds > 0 ? seconds : REVIEWER_SECONDS),
		ask: (prompt, signal) => askAttachedModel(context, prompt, signal),
	};
}
