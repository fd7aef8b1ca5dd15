import type { IConnections, INode } from 'n8n-workflow';
import { noteChange } from './changes';

// The node API says nothing of other workflows and executions, so these read n8n's own tables.
// Each gives undefined if it cannot, and its callers then behave as if all were well.

interface Repository {
	findOne<Row>(query: object): Promise<Row | null>;
}

async function findOne<Row>(repository: string, query: object): Promise<Row | null | undefined> {
	try {
		/* eslint-disable @typescript-eslint/no-require-imports -- n8n shares its packages through require only */
		const rows: Repository = require('@n8n/di').Container.get(require('@n8n/db')[repository]);
		/* eslint-enable @typescript-eslint/no-require-imports */
		return await rows.findOne<Row>(query);
	} catch (error) {
		return noteChange('tables', error);
	}
}

export async function executionHasEnded(id: string): Promise<boolean | undefined> {
	const query = { where: { id }, select: { id: true, status: true } };
	const row = await findOne<{ status: string }>('ExecutionRepository', query);
	if (row === undefined) return undefined;
	return row === null || ['canceled', 'crashed', 'error', 'success'].includes(row.status);
}

interface Version {
	nodes: INode[];
	connections: IConnections;
}

function savedWorkflow(
	id: string,
): Promise<(Version & { activeVersion?: Version | null }) | null | undefined> {
	return findOne('WorkflowRepository', { where: { id }, relations: { activeVersion: true } });
}

/** As published, or else the draft. */
export async function savedNodes(id: string): Promise<INode[] | undefined> {
	const row = await savedWorkflow(id);
	return (row?.activeVersion ?? row)?.nodes;
}

/** Null if it is not published, or was deleted. */
export async function publishedWorkflow(id: string): Promise<Version | null | undefined> {
	const row = await savedWorkflow(id);
	return row && row.activeVersion;
}

export interface NodePlace {
	workflowId: string;
	nodeId: string;
}

/** The published node that answers at this webhook path. Null if none does. */
export async function nodeAtPath(
	webhookPath: string,
): Promise<(INode & { place: NodePlace }) | null | undefined> {
	const query = { where: { webhookPath, method: 'POST' } };
	const row = await findOne<{ workflowId: string; node: string }>('WebhookRepository', query);
	if (!row) return row;
	const node = (await savedNodes(row.workflowId))?.find(({ name }) => name === row.node);
	return node && { ...node, place: { workflowId: row.workflowId, nodeId: node.id } };
}
