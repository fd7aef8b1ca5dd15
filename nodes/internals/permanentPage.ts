import type { INode, IWebhookDescription } from 'n8n-workflow';
import { CREDENTIAL } from '../shared/credential';
import type { NodeContext } from '../shared/openGuard';
import { nodeAtPath, savedNodes, type NodePlace } from './n8nRecords';
import { workflowGraph } from './workflowGraph';

// n8n answers a waiting execution's link by itself once the wait is over, and none of our code runs.
// So a node that asks also has an ordinary webhook, whose page lasts while its workflow is published.

const FOLDER = 'tool-guard-review';

/** The only name that n8n has besides "default", which the waiting execution's webhooks take. */
export const PERMANENT = 'setup';

/**
 * A run in the editor would stop to listen for any ordinary webhook. n8n builds that run's workflow
 * as inactive, and leaves out a webhook with no method.
 */
export const PERMANENT_WEBHOOKS = ['GET', 'POST'].map((method): IWebhookDescription => ({
	name: PERMANENT,
	httpMethod: `={{ $workflow.active ? '${method}' : '' }}`,
	path: `={{ $workflow.active ? '${FOLDER}/' + $workflow.id + '/' + $nodeId : '${FOLDER}' }}`,
	responseMode: 'onReceived',
	responseData: '',
	isFullPath: true,
	ndvHideUrl: true,
}));

export function permanentPath(context: Pick<NodeContext, 'getWorkflow' | 'getNode'>): string {
	return `${FOLDER}/${context.getWorkflow().id}/${context.getNode().id}`;
}

/** The node whose permanent page has this address. */
export function permanentNodeAt(address: string): NodePlace | undefined {
	const [folder, workflowId, nodeId] = address.split('/').slice(-3);
	return folder === FOLDER ? { workflowId, nodeId } : undefined;
}

function storesIn(nodes: INode[]): string {
	const picked = nodes.flatMap(({ id, credentials }) =>
		credentials?.[CREDENTIAL] ? [`${id} ${credentials[CREDENTIAL].id}`] : [],
	);
	return picked.sort().join();
}

/** Whether that page is served, from this run's store. If n8n does not say, the execution's link is used. */
export async function hasPermanentPage(context: NodeContext): Promise<boolean> {
	const path = permanentPath(context);
	if (!/^[\w/-]+$/.test(path) || !(await nodeAtPath(path))) return false;
	const published = await savedNodes(context.getWorkflow().id!);
	return storesIn(published ?? []) === storesIn(workflowGraph(context).nodes as INode[]);
}
