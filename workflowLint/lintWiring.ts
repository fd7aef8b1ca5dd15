import type { Graph } from '../n8n';
import { checkCaller } from './checkCaller';
import { checkEffects } from './checkEffects';
import { checkErrorWorkflow } from './checkErrorWorkflow';
import { checkGates } from './checkGates';
import { checkTools } from './checkTools';
import type { NodeFinding } from './finding';

/** The gravest come first, as the editor shows only a few. */
const CHECKS = [checkEffects, checkTools, checkCaller, checkGates, checkErrorWorkflow];

/** Mistakes that show in how a workflow's nodes are connected and filled in. */
export function lintWiring(given: Graph): NodeFinding[] {
	// Its wires are indexed once, and the caller may have changed them since the last time.
	const graph = { ...given };
	const findings = CHECKS.flatMap((check) => check(graph));
	return [...new Map(findings.map((found) => [found.message, found])).values()];
}
