import { namedBy } from '../../core/review';
import { typedMessage } from '../../n8n';
import { triggerItems } from '../internals';
import type { SetUp } from './setUp';

export function typed({ context, items }: SetUp): string | undefined {
	return typedMessage(triggerItems(context)(items));
}

/** Whether an agent's user could confirm this tool's calls. Approvers whom the registry names come first. */
export function userCanConfirm(ready: SetUp, name: string): boolean {
	const tool = ready.offered.get(name)?.tool;
	if (!tool || ready.onMainPath || ready.items.length > 1) return false;
	return namedBy(tool).length === 0 && tool.approval.quorum === 1 && typed(ready) !== undefined;
}
