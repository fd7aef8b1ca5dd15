import { lintRegistry, type Finding } from '../../core/registry';
import type { GraphNode } from '../../core/workflow';
import { waiverOf, type NodeFinding } from '../../workflowLint/finding';
import { lintWiring } from '../../workflowLint/lintWiring';
import { registryIn } from '../registryInput';
import { explain } from '../terminal';
import { readWorkflows } from './readWorkflows';
import { registryOf } from './registryOf';

export const BAD_REGISTRY = 'bad-registry';

export type FileFinding = (Finding | NodeFinding) & { workflow?: string; waived?: string };

function lintNodeRegistry(node: GraphNode): NodeFinding[] {
	let registry;
	try {
		registry = registryOf(node);
	} catch (error) {
		return [{ rule: BAD_REGISTRY, node: node.name, message: explain(error) }];
	}
	return (registry ? lintRegistry(registry) : []).map((found) => ({
		node: node.name,
		...found,
		waived: waiverOf(node, found.rule),
	}));
}

/** The text is a registry, or one or more exported workflows. */
export function lintFile(file: string, text: string): FileFinding[] {
	const workflows = readWorkflows(file, text);
	if (!workflows) return lintRegistry(registryIn(file, text));
	return workflows.flatMap((workflow) =>
		[...lintWiring(workflow), ...workflow.nodes.flatMap(lintNodeRegistry)].map((found) => ({
			workflow: workflow.name,
			...found,
		})),
	);
}
