import { randomUUID } from 'node:crypto';
import type { IExecuteFunctions, INodeExecutionData } from 'n8n-workflow';
import { ConfigurationError, type ValidateSettings } from '../../core';
import { AttachedNames, noteAttached, type SetUpProblem } from '../../core/agent';
import { noteSetUpProblems } from '../../core/operations';
import type { PolicyAdditions } from '../../core/registry';
import { argumentsOf, isGuardNode, usesFromAi } from '../../n8n';
import { isTestRun, nodeTypeOf, useAgentInput, workflowGraph } from '../internals';
import { entrySettings } from '../shared/entrySettings';
import { readPolicyForm } from '../shared/fields/policy';
import { readRegistry } from '../shared/fields/registry';
import { noteRetry } from '../shared/followRetry';
import { openGate } from '../shared/openGate';
import { openGuard, type NodeContext, type NodeGuard } from '../shared/openGuard';
import { attachedAdditions, toolNamesIn, type FormSurroundings } from './attachedForm';
import { Attachments, type Attached } from './attachments';
import { checkAttachments } from './checkAttachments';
import { listedTools, offeredTools, type Offered } from './offeredTools';
import { attachedRegistry, typedOfTools } from './saidOfTools';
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
	offered: Offered;
	/** The tools and lookups, by what they are called and have been. */
	names: AttachedNames<Attached>;
	/** What the form adds to the registry. */
	additions?: PolicyAdditions;
	/** New tools of an MCP server, which wait for the builder. */
	heldBack: Attached[];
	/** Where several calls share this set-up: the number under which n8n's log has this one. */
	loggedAs?: number;
}

function absentFrom(
	context: NodeContext,
	attachments: Attachments,
	gone: string[],
): FormSurroundings['absent'] {
	const off = attachments.turnedOff();
	const nodes =
		off.length > 0 ? workflowGraph(context).nodes.filter(({ name }) => off.includes(name)) : [];
	return { names: [...gone, ...off], arguments: nodes.flatMap((node) => argumentsOf(node) ?? []) };
}

/** While watching, a mistake in the rules is only reported. */
async function forgiving<Result>(
	watching: boolean | undefined,
	problems: SetUpProblem[],
	read: () => Result | Promise<Result>,
): Promise<Result | undefined> {
	try {
		return await read();
	} catch (error) {
		if (!watching || !(error instanceof ConfigurationError)) throw error;
		return void problems.push({ message: error.inOneText, stops: [] });
	}
}

/** The policy for what is attached now, whatever has been renamed, added or deleted since it was typed. */
async function policyFor(
	context: NodeContext,
	guard: NodeGuard,
	attachments: Attachments,
): Promise<Pick<SetUp, 'settings' | 'offered' | 'names' | 'additions' | 'heldBack'>> {
	const [tools, lookups] = [attachments.on('Tools'), attachments.on('Lookups')];
	const entry = entrySettings(context, guard);
	const mistakes: SetUpProblem[] = [];
	const form = await forgiving(entry.watching, mistakes, () => readPolicyForm(context));
	const written =
		context.getNodeParameter('registrySource', 0) === 'attached'
			? undefined
			: await forgiving(entry.watching, mistakes, () => readRegistry(context, guard));
	const said = typedOfTools(context);

	const guardId = `${guard.workflowId}/${context.getNode().id}`;
	const all = [...new Set([...tools, ...lookups])];
	const now = all.map(({ id, name, nodeName, arguments: taken }) => ({
		id,
		name,
		nodeName,
		arguments: taken,
	}));
	const typed = [
		...said.marks.flatMap(([, marked]) => marked),
		...said.rows.map(({ tool }) => tool),
		...(form ? toolNamesIn(form) : []),
	];
	const names = new AttachedNames(all, await noteAttached(guard.store, guardId, now, typed));
	names.problems.push(...mistakes);

	const { unseen, gone } = await checkServerTools(context, guard, tools, names, said.marks);
	const absent = absentFrom(context, attachments, gone);
	const source = written ?? {
		registry: attachedRegistry(context, names, said, { tools, absent: absent.names }),
	};
	const { registry } = source;
	const listed = listedTools(registry, names, tools);
	const offered = offeredTools({ ...source, ...entry }, names, { tools, listed });
	const additions =
		form &&
		(await attachedAdditions(form, { guard, guardId, registry, names, listed, lookups, absent }));
	// A registry names every tool that it allows.
	const heldBack = written || entry.watching ? [] : unseen;
	for (const { name } of heldBack) offered.delete(name);

	const stopped = new Map<string, string>();
	for (const [name, tool] of listed) {
		const problem = names.problems.find(
			({ stops }) => stops.includes(name) || stops.includes(tool.name),
		);
		if (problem) stopped.set(name, problem.message);
	}
	const toolNodes = Object.fromEntries(
		[...listed].map(([name, { id }]) => [name, `${guard.workflowId}/${id}`]),
	);
	if (!isTestRun(context)) {
		const where = {
			workflowId: guard.workflowId,
			workflowName: context.getWorkflow().name ?? '',
			node: context.getNode().name,
		};
		await noteSetUpProblems(guard.store, guardId, {
			...where,
			problems: problemsToShow(names, entry.watching),
		});
	}
	return {
		settings: { ...source, ...entry, toolNodes, stopped },
		offered,
		names,
		additions,
		heldBack,
	};
}

/** Each once, with all the tools that it stops. Watching stops none. */
export function problemsToShow({ problems }: SetUp['names'], watching?: boolean): SetUpProblem[] {
	const stops = new Map<string, string[]>();
	for (const { message, stops: tools } of problems)
		stops.set(message, watching ? [] : [...new Set([...(stops.get(message) ?? []), ...tools])]);
	return [...stops].map(([message, tools]) => ({ message, stops: tools }));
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
	for (const tool of attachments.on('Tools')) tool.nodeType ??= nodeTypeOf(context, tool.node);
	const policy = await policyFor(context, guard, attachments);
	return { id: randomUUID(), context, guard, items, onMainPath, attachments, ...policy };
}
