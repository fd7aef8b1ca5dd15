import type { Workflow } from 'n8n-workflow';
import { ConfigurationError } from '../../core';
import type { Graph } from '../../n8n';

/** The public node API shows other nodes without their settings, such as Retry On Fail. */
export function workflowGraph(context: object): Graph {
	const { workflow } = context as { workflow?: Partial<Workflow> };
	if (!workflow?.nodes || !workflow.connectionsBySourceNode) {
		throw new ConfigurationError(
			"The workflow's wiring cannot be checked in this version of n8n",
			'Update this package.',
		);
	}
	const { nodes, connectionsBySourceNode: connections, settings } = workflow;
	return { nodes: Object.values(nodes), connections, settings };
}
