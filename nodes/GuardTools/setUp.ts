import { randomUUID } from 'node:crypto';
import type { IExecuteFunctions, INode, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, toList, type ValidateSettings } from '../../core';
import {
	checkAttachedNode,
	checkAttachedTool,
	foldName,
	isGuardNode,
	ownRegistry,
	usesFromAi,
	type Marks,
} from '../../n8n';
import { findTool, type Registry, type Tool } from '../../core/registry';
import { entrySettings } from '../shared/entrySettings';
import { readRegistry } from '../shared/fields/registry';
import { noteRetry } from '../shared/followRetry';
import { openGate } from '../shared/openGate';
import { openGuard, type NodeContext, type NodeGuard } from '../shared/openGuard';
import { Attachments, INPUTS, type Attached } from './attachments';
import { useAgentInput } from './internals/agentRequest';
import { nodeTypeOf } from './internals/nodeTypeOf';
import { checkServerTools } from './serverTools';

export interface SetUp {
	/** AI Agent 2 sets its tools up once for each item. */
	id: string;
	context: NodeContext;
	guard: NodeGuard;
	/** The agent's input, as this node and the attached ones see it. */
	items: INodeExecutionData[];
	/** Whether each call has an item of its own, as on the main path. */
	onMainPath: boolean;
	attachments: Attachments;
	settings: ValidateSettings;
	/** What the model may call: attached to Tools, and in the registry. */
	offered: Map<string, { tool: Tool; attached: Attached }>;
	/** New tools of an MCP server, which wait for the builder. */
	heldBack: Attached[];
	/** Where several calls share this set-up: the number under which n8n's log has this one. */
	loggedAs?: number;
}

function marksOf(context: NodeContext): Marks {
	const names = (field: string): string[] => toList(context.getNodeParameter(field, 0, ''));
	return {
		readOnly: names('readOnlyTools'),
		writing: names('writingTools'),
		runOnce: names('runOnceTools'),
		askFirst: names('askFirstTools'),
	};
}

/** A tool that its server has dropped, or whose node is turned off, is no misspelling. */
function withoutAbsent(marks: Marks, absent: string[]): Marks {
	const folded = absent.map(foldName);
	const present = (names: string[]): string[] =>
		names.filter((name) => !folded.includes(foldName(name)));
	return Object.fromEntries(
		Object.entries(marks).map(([mark, names]) => [mark, present(names)]),
	) as Marks;
}

function attachedRegistry(context: NodeContext, tools: Attached[], marks: Marks): Registry {
	const answers = context.getNodeParameter('options.answers.tool', 0, []);
	// What is attached to Run Tool Call is an action, unless it plainly reads.
	const runsOnce = isGuardNode(context.getNode(), 'runToolCall');
	return ownRegistry(tools, marks, answers as Parameters<typeof ownRegistry>[2], runsOnce);
}

/** A server's tool is named after its node, and then as the server names it. */
function toolNodes(guard: NodeGuard, tools: Attached[]): Record<string, string> {
	const nodeOf = ({ name, node, fromServer }: Attached): string => {
		const prefix = node.name.replace(/[^a-zA-Z0-9]/g, '_');
		const own = fromServer ? name.slice(name.startsWith(prefix) ? prefix.length : 0) : '';
		return `${guard.workflowId}/${(node as INode).id}${own}`;
	};
	return Object.fromEntries(tools.map((tool) => [tool.name, nodeOf(tool)]));
}

function offeredTools(tools: Attached[], settings: ValidateSettings): SetUp['offered'] {
	const { registry, environment } = settings;
	const offered: SetUp['offered'] = new Map();
	for (const attached of tools) {
		const tool = findTool(registry, attached.name, environment);
		if ('refusal' in tool) continue;
		checkAttachedTool(tool, attached);
		offered.set(tool.name, { tool, attached });
	}
	if (tools.some(({ name }) => registry.tools.has(name))) return offered;
	throw new ConfigurationError(
		'None of the attached tools is in the registry',
		`A tool is named like its node. Attached: ${tools.map(({ name }) => name).join(', ')}. In the registry: ${[...registry.tools.keys()].join(', ')}.`,
	);
}

function checkAttachments(attachments: Attachments): void {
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

/** Reads the node and what is attached to it, and refuses a set-up that could not keep its promises. */
export async function setUp(context: NodeContext, forOneCall = false): Promise<SetUp> {
	if (usesFromAi(context.getNode().parameters)) {
		throw new ConfigurationError(
			`A parameter of ${context.getNode().name} is left to the model`,
			"Remove $fromAI from it. Take the caller from the agent's input or from an earlier node.",
		);
	}
	const onMainPath = isGuardNode(context.getNode(), 'runToolCall');
	const items = onMainPath
		? context.getInputData().map((item) => ({ ...item }))
		: useAgentInput(context);
	const guard = onMainPath
		? await openGate(context as IExecuteFunctions)
		: await openGuard(context);
	noteRetry(context, guard);
	const attachments = await Attachments.open(context, forOneCall);
	checkAttachments(attachments);
	const tools = attachments.on('Tools');
	for (const tool of tools) tool.nodeType ??= nodeTypeOf(context, tool.node);
	const marks = marksOf(context);
	const { unseen, gone } = await checkServerTools(context, guard, tools, marks);
	const absent = [...gone, ...attachments.turnedOff()].filter(
		(name) => !tools.some((tool) => foldName(tool.name) === foldName(name)),
	);
	const ownSchemas = context.getNodeParameter('registrySource', 0) === 'attached';
	// A registry names every tool that it allows.
	const heldBack = ownSchemas ? unseen : [];
	const source = ownSchemas
		? { registry: attachedRegistry(context, tools, withoutAbsent(marks, absent)) }
		: await readRegistry(context, guard);
	const settings = {
		...source,
		...entrySettings(context, guard),
		toolNodes: toolNodes(guard, tools),
	};
	const offered = offeredTools(tools, settings);
	for (const { name } of heldBack) offered.delete(name);
	// Shown as unguarded: all while watching, and a stopped tool so that its call is refused and logged.
	const asTheyAre = tools.filter(
		({ name }) => settings.watching || source.registry.stopped?.has(name),
	);
	for (const attached of asTheyAre) {
		const own = ownRegistry([attached], { readOnly: [], runOnce: [], askFirst: [] });
		offered.set(attached.name, { tool: own.tools.get(attached.name)!, attached });
	}
	return {
		id: randomUUID(),
		context,
		guard,
		items,
		onMainPath,
		attachments,
		settings,
		offered,
		heldBack,
	};
}
