import { lintRegistry, type Finding } from '../../core/registry';
import type { GraphNode } from '../../n8n';
import { checkNames } from '../../workflowLint/checkNames';
import { waiverOf, type NodeFinding } from '../../workflowLint/finding';
import { lintWiring } from '../../workflowLint/lintWiring';
import { severityOf, type Severity } from '../../workflowLint/severity';
import { registryIn } from '../registryInput';
import { explain } from '../terminal';
import { readWorkflows } from './readWorkflows';
import { registryOf } from './registryOf';

export const BAD_REGISTRY = 'bad-registry';

export type FileFinding = (Finding | NodeFinding) & {
	workflow?: string;
	waived?: string;
	severity: Severity;
};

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

/** An argument such as `user` may as well name whom a call is about, so that is only a warning. */
const GRAVE_RULES = [BAD_REGISTRY, 'catch-all-tool'];

function ofRegistry(found: Finding | NodeFinding): FileFinding {
	return { ...found, severity: GRAVE_RULES.includes(found.rule) ? 'error' : 'warning' };
}

/** The text is a registry, or one or more exported workflows. */
export function lintFile(file: string, text: string): FileFinding[] {
	const workflows = readWorkflows(file, text);
	if (!workflows) return lintRegistry(registryIn(file, text)).map(ofRegistry);
	return workflows.flatMap((workflow) =>
		[
			...[...lintWiring(workflow), ...checkNames(workflow)].map((found) => ({
				...found,
				severity: severityOf(workflow, found),
			})),
			...workflow.nodes.flatMap(lintNodeRegistry).map(ofRegistry),
		].map((found) => ({ workflow: workflow.name, ...found })),
	);
}
