import { isBaseNode, isGuardNode, isTrigger, type Graph } from '../n8n';
import { finding, type NodeFinding } from './finding';
import { gateOf } from './outputs';

export function checkErrorWorkflow({ nodes: all, settings }: Graph): NodeFinding[] {
	const nodes = all.filter(({ disabled }) => !disabled);
	// With none set, n8n runs the workflow's own Error Trigger. The editor writes none as DEFAULT.
	const isSet = settings?.errorWorkflow && settings.errorWorkflow !== 'DEFAULT';
	if (isSet || nodes.some((node) => isBaseNode(node, 'errorTrigger'))) return [];

	// A manual run starts no error workflow, and a sub-workflow's failure is its caller's.
	const runsUnattended = nodes.some(
		(node) => isTrigger(node) && !isBaseNode(node, 'manualTrigger', 'executeWorkflowTrigger'),
	);
	const gate = nodes.find((node) => gateOf(node) ?? isGuardNode(node, 'guardTools'));
	if (!gate || !runsUnattended) return [];
	const problem =
		'is in a workflow with no error workflow, so a failure goes unrecorded. Choose one in the workflow settings, or add an Error Trigger and Guard Ledger with Record Failure.';
	return [finding('no-error-workflow', gate, problem)];
}
