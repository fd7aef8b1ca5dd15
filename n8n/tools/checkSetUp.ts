import { ConfigurationError, didYouMean, type JsonObject } from '../../core';
import { runsOnce, type Tool } from '../../core/registry';
import { isGuardNode, type GraphNode } from '../graph';
import { waitsForPerson } from '../nodeKind';
import { argumentNames, readsWholeCall } from './argumentMismatch';

/** Refuses a node that cannot give its answer to the guard, on whichever input it is. */
export function checkAttachedNode(node: GraphNode, hasTools: () => boolean): void {
	// It has n8n run its tools, which n8n does only for a sub-agent that it runs itself.
	if (node.type.endsWith('.agentTool') && (node.typeVersion ?? 0) >= 3 && hasTools()) {
		throw new ConfigurationError(
			`"${node.name}" cannot use its own tools while it is attached to Guard Tools`,
			'Attach it to the agent itself, and put another Guard Tools between it and its tools.',
		);
	}
	if (isGuardNode(node, 'guardTools')) {
		throw new ConfigurationError(
			`"${node.name}" is attached to another Guard Tools`,
			'Attach it to the agent itself.',
		);
	}
	if (waitsForPerson(node)) {
		throw new ConfigurationError(
			`"${node.name}" waits for a person, so its result would not be checked`,
			'Attach the tool itself, and name it under Ask-First Tools. To notify, use an operation that only sends.',
		);
	}
}

export function refuseRetrying(tool: Tool, node: GraphNode): void {
	if (node.retryOnFail && runsOnce(tool)) {
		throw new ConfigurationError(
			`"${node.name}" has Retry On Fail turned on, so it could repeat the effect`,
			"Turn it off in that node's Settings. The model is told when a call may be sent again.",
		);
	}
}

/** Says so if the node would drop an argument that the registry gives its tool. */
export function droppedArgument(
	tool: Tool,
	{ node, schema }: { node: GraphNode; schema: JsonObject },
): string | undefined {
	const taken = argumentNames(schema);
	const extra = argumentNames(tool.input.schema).find((name) => !taken.includes(name));
	if (extra === undefined || schema.additionalProperties !== false || readsWholeCall(node))
		return undefined;
	return `"${node.name}" does not take the argument "${extra}" of ${tool.name}. Use it in that node, as in {{ $fromAI('${extra}') }}, or remove it from the registry.${didYouMean(extra, taken)}`;
}
