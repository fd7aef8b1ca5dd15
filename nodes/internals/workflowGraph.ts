import type { Workflow } from 'n8n-workflow';
import type { Graph } from '../../n8n';
import { refusalForChange } from './changes';

/** The public node API shows other nodes without their settings, such as Retry On Fail. */
export function workflowGraph(context: object): Graph {
	const { workflow } = context as { workflow?: Partial<Workflow> };
	if (!workflow?.nodes || !workflow.connectionsBySourceNode) {
		throw refusalForChange('wiring');
	}
	const { nodes, connectionsBySourceNode: connections, settings } = workflow;
	return { nodes: Object.values(nodes), connections, settings };
}
