import type { INode } from 'n8n-workflow';
import type { GuardContext } from '../../core';
import type { ReviewPage, ReviewPlace } from '../../core/review';
import { isGuardNode } from '../../n8n';
import { nodeAtPath, permanentNodeAt, publishedWorkflow, type NodePlace } from '../internals';
import { DEFAULT_INBOX_PATH } from './fields/approval';
import { tidyPath } from './reviewLinks';

const NOTIFY = 2;
const GONE: ReviewPage = { state: 'gone' };

function pathOf(node: INode): string {
	const isInbox = isGuardNode(node, 'approvalInboxTrigger');
	return isInbox ? tidyPath(node.parameters.path ?? DEFAULT_INBOX_PATH) : '';
}

/** It goes by the published version, since n8n takes the webhooks down while it replaces one. */
async function pageAt({ workflowId, nodeId }: NodePlace): Promise<ReviewPage | undefined> {
	const workflow = await publishedWorkflow(workflowId);
	if (workflow === undefined) return undefined;
	const node = workflow?.nodes.find(({ id, disabled }) => id === nodeId && !disabled);
	if (!workflow || !node) return GONE;
	const notifies = Boolean(workflow.connections[node.name]?.main?.[NOTIFY]?.length);
	return { state: 'served', inbox: pathOf(node), notifies };
}

async function pageOf({
	address = '',
	inbox,
	inboxNode,
}: ReviewPlace): Promise<ReviewPage | undefined> {
	if (!inbox) {
		const asker = permanentNodeAt(address);
		return asker && (await pageAt(asker));
	}
	const node = await nodeAtPath(inbox);
	const atPath = node && (await pageAt(node.place));
	if (atPath === undefined || (atPath?.state === 'served' && atPath.inbox === inbox)) return atPath;
	return inboxNode ? await pageAt(inboxNode) : GONE;
}

/** Asks n8n once for each address. */
export function pageReader(): NonNullable<GuardContext['pageOf']> {
	const pages = new Map<string, ReturnType<typeof pageOf>>();
	return (review) => {
		const name = `${review.address} ${review.inboxNode?.nodeId}`;
		if (!pages.has(name)) pages.set(name, pageOf(review));
		return pages.get(name)!;
	};
}
