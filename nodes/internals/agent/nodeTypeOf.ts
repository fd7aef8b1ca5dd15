import type { Workflow } from 'n8n-workflow';
import type { GraphNode, NodeDescription } from '../../../n8n';
import type { NodeContext } from '../../shared/openGuard';
import { unlessChanged } from '../changes';

/** n8n's description of another node's type. Without it, a node is judged as it is in an export. */
export function nodeTypeOf(context: NodeContext, node: GraphNode): NodeDescription | undefined {
	return unlessChanged('nodeTypes', () => {
		const { nodeTypes } = (context as unknown as { workflow: Workflow }).workflow;
		return nodeTypes.getByNameAndVersion(node.type, node.typeVersion).description;
	});
}
