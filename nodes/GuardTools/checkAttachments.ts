import { ConfigurationError } from '../../core';
import { checkAttachedNode, type Graph } from '../../n8n';
import { workflowGraph } from '../internals';
import { INPUTS, type Attachments } from './attachments';

function hostsOf({ connections }: Graph, name: string): string[] {
	return (connections[name]?.ai_tool ?? [])
		.flatMap((targets) => targets ?? [])
		.map(({ node }) => node);
}

/** n8n would only ask for another name, after which the model could call the tool unguarded. */
function refuseOldWires(attachments: Attachments): void {
	const graph = workflowGraph(attachments.context);
	const self = attachments.context.getNode().name;
	for (const { nodeName } of attachments.on('Tools')) {
		const host = hostsOf(graph, nodeName).find((name) => hostsOf(graph, self).includes(name));
		if (host === undefined) continue;
		throw new ConfigurationError(
			`"${nodeName}" is also wired straight to "${host}"`,
			`Delete that wire, and keep the one to "${self}".`,
		);
	}
}

export function checkAttachments(attachments: Attachments): void {
	refuseOldWires(attachments);
	for (const input of INPUTS) {
		const attached = attachments.on(input);
		for (const one of attached)
			checkAttachedNode(one.node, () => attachments.hasToolsOfItsOwn(one));
		const names = new Set<string>();
		const twice = attached.find(({ name }) => names.size === names.add(name.toLowerCase()).size);
		if (twice) {
			throw new ConfigurationError(
				`Two nodes on ${input} go by the name ${twice.name}`,
				`Rename "${twice.node.name}".`,
			);
		}
	}
}
