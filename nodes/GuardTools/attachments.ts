import {
	NodeConnectionTypes,
	type IBinaryKeyData,
	type INode,
	type INodeExecutionData,
	type NodeTypeAndVersion,
} from 'n8n-workflow';
import {
	addedTo,
	ConfigurationError,
	messageOf,
	RecentCache,
	withDefaults,
	type Default,
	type JsonObject,
	type ToolReply,
} from '../../core';
import {
	defaultsIn,
	exactMismatch,
	shadowMismatch,
	withFreeObjects,
	type OwnTool,
} from '../../n8n';
import { respondingNode } from '../../n8n/answers';
import { attachedReading } from '../shared/internals/attachedForItem';
import { cancelWait } from '../shared/internals/cancelWait';
import { watchRequests } from '../shared/internals/httpExchanges';
import { isCancelled } from '../shared/internals/isCancelled';
import { transferFiles, type FileTransfer } from '../shared/internals/toolFiles';
import { withoutRetry } from '../shared/internals/withoutRetry';
import { workflowGraph } from '../shared/internals/workflowGraph';
import type { NodeContext } from '../shared/openGuard';
import { isToolkit, ownSchema, parseFor, toolsIn, type SuppliedTool } from './internals/langchain';
import { placeholderMismatch } from './internals/olderHttpTool';
import { fileUnderCall, runsOf } from './internals/toolRuns';

/** In the order of the node's inputs. */
export const INPUTS = ['Tools', 'Lookups', 'Notify'] as const;
export type Input = (typeof INPUTS)[number];

export interface Attached extends OwnTool {
	/** A server lists it, so it can change with no edit of the workflow. */
	fromServer: boolean;
	/** Unguarded, MCP clients and some model nodes give it all its arguments as the text `input`. */
	takesText: boolean;
	inputs: Input[];
}

export type Reply = ToolReply & { files?: IBinaryKeyData };

interface Connected {
	attached: Attached;
	tool: SuppliedTool;
}

const schemas = new RecentCache<string, JsonObject>(4096);

/** n8n makes the schema of an app node's tool from the `$fromAI` in its parameters, and from nothing else. */
function schemaOf({ type, parameters }: INode, tool: SuppliedTool): JsonObject {
	if (!type.startsWith('n8n-nodes-base.')) return ownSchema(tool);
	return schemas.getOrCreate(type + JSON.stringify(parameters), () => ownSchema(tool));
}

/** By the agent's input, and by the node that they are attached to. */
const lastShown = new WeakMap<object, WeakMap<INode, Connected[]>>();

/** The tools on the node's three inputs, which n8n hands over as one list. */
export class Attachments {
	#connected: Connected[] = [];
	/** How many runs each node's tool believes it to have had. One that is absent must be set up again. */
	#runs = new Map<string, number>();
	/** The item that they read, where each call has its own. */
	#item?: INodeExecutionData;

	/** The agent's input, if it is one item. Of several, n8n does not say whose files a call may have. */
	agentItem?: INodeExecutionData;

	private constructor(readonly context: NodeContext) {}

	/** AI Agent 3 has just been shown the tools when it calls one, so then only that one is set up. */
	static async open(context: NodeContext, forOneCall = false): Promise<Attachments> {
		const attachments = new Attachments(context);
		const [input] = context.getInputData();
		const known = (input && lastShown.get(input.json)) ?? new WeakMap<INode, Connected[]>();
		const self = workflowGraph(context).nodes.find(
			({ name }) => name === context.getNode().name,
		) as INode;
		const shown = forOneCall ? known.get(self) : undefined;
		if (shown) attachments.#connected = shown;
		else await attachments.#connect();
		if (input) lastShown.set(input.json, known.set(self, attachments.#connected));
		return attachments;
	}

	/** Some tools read their item as they are set up, so each is set up again before it is called. */
	read(item: INodeExecutionData): void {
		this.#item = item;
		this.#runs.clear();
	}

	on(input: Input): Attached[] {
		return this.#connected
			.map(({ attached }) => attached)
			.filter(({ inputs }) => inputs.includes(input));
	}

	hasToolsOfItsOwn({ node }: Attached): boolean {
		return this.#parents(node.name).some(({ disabled }) => !disabled);
	}

	turnedOff(): string[] {
		return this.#parents().flatMap(({ name, disabled }) => (disabled ? [name] : []));
	}

	#parents(of: string = this.context.getNode().name): NodeTypeAndVersion[] {
		const options = { connectionType: NodeConnectionTypes.AiTool, depth: 1 };
		return this.context.getParentNodes(of, options);
	}

	/** Sets up the attached nodes, or only the one named. */
	async #connect(only?: string): Promise<void> {
		const { context } = this;
		const self = context.getNode().name;
		const graph = workflowGraph(context);
		const byName = new Map(graph.nodes.map((node) => [node.name, node as INode]));
		const all = (): INode[] =>
			this.#parents().flatMap(({ name, disabled }) => (disabled ? [] : byName.get(name)!));
		const runs = new Map(
			(only ? [only] : [...byName.keys()]).map((name) => [name, runsOf(context, name).length]),
		);
		const supplied = await attachedReading(
			context,
			this.#item,
			only ? byName.get(only) : undefined,
		);
		const nodes = only && supplied.length === 1 ? [byName.get(only)!] : all();
		if (supplied.length !== nodes.length) {
			throw new ConfigurationError(
				'This node cannot tell its inputs apart in this version of n8n',
				'Update this package.',
			);
		}
		for (const [name, count] of runs) this.#runs.set(name, count);
		const fresh = nodes.flatMap((node, i) => {
			if (only && node.name !== only) return [];
			const inputs = graph.connections[node.name].ai_tool
				.flatMap((targets) => targets ?? [])
				.filter((target) => target.node === self)
				.map((target) => INPUTS[(target as { index?: number }).index ?? -1]);
			return toolsIn(supplied[i]).map((tool) => {
				const { name, description } = tool;
				const fromServer = isToolkit(supplied[i]);
				const schema = fromServer ? withFreeObjects(ownSchema(tool)) : schemaOf(node, tool);
				const takesText = tool.asDynamicTool !== undefined;
				return {
					tool,
					attached: { name, description, node, inputs, schema, fromServer, takesText },
				};
			});
		});
		const others = this.#connected.filter(({ attached }) => attached.node.name !== only);
		this.#connected = [...others, ...fresh];
	}

	#isStale(node: string): boolean {
		return runsOf(this.context, node).length !== this.#runs.get(node);
	}

	#toolOf({ name, node }: Attached): SuppliedTool {
		const found = this.#connected.find(
			({ attached }) => attached.name === name && attached.node.name === node.name,
		);
		if (!found) throw new ConfigurationError(`"${node.name}" no longer supplies the tool ${name}`);
		return found.tool;
	}

	async #call(attached: Attached, parsed: unknown): Promise<Reply> {
		const { context } = this;
		const { name } = attached.node;
		// A tool counts its own runs, and reads the arguments logged under that number. If the node
		// has run for anyone else since, it would repeat their call. So nothing is awaited after this.
		while (this.#isStale(name)) await this.#connect(name);
		if (isCancelled(context)) return { notStarted: 'The execution ended before the call began.' };
		const count = this.#runs.get(name)!;
		this.#runs.set(name, count + 1);
		const earlier = new Set(runsOf(context, name).map(({ error }) => error));
		const transfer: FileTransfer = {
			node: name,
			item: this.#item ?? this.agentItem,
			intoWorkflows: this.#item !== undefined,
		};
		const returned = await Promise.resolve(
			transferFiles(transfer, () =>
				withoutRetry(context, () => this.#toolOf(attached)._call(parsed)),
			),
		).finally(() => fileUnderCall(context, runsOf(context, name).slice(count)));
		// Code and MCP tools return their errors as if they were results, and log them as errors.
		const runs = runsOf(context, name);
		const failed = runs.find(({ error }) => error && !earlier.has(error));
		const retried = runs.length > count + 1 && attached.node.retryOnFail;
		return failed && !retried
			? { doubt: messageOf(failed.error) }
			: { returned, files: transfer.returned };
	}

	defaultsFor(attached: Attached, args: JsonObject): Default[] {
		const fit = parseFor(this.#toolOf(attached), args);
		return 'parsed' in fit ? defaultsIn(attached.node, args, fit.parsed) : [];
	}

	/** With `exact`, the tool runs only if it gets every one of the arguments. It never throws. */
	async call(attached: Attached, args: JsonObject, exact = false): Promise<Reply> {
		const { node } = attached;
		try {
			if (this.#isStale(node.name)) await this.#connect(node.name);
		} catch (error) {
			const { description } = error as { description?: string };
			return { notStarted: [messageOf(error), description].filter(Boolean).join(': ') };
		}
		const watch = { exchanges: [], keepsBodies: true };
		const reply = await watchRequests(watch, async (): Promise<Reply> => {
			const fit = parseFor(this.#toolOf(attached), args);
			if ('argumentMismatch' in fit) return fit;
			// A server gets the arguments themselves, as n8n's copy of its schema drops what is free-form.
			const parsed = attached.fromServer
				? withDefaults(args, addedTo(args, fit.parsed))
				: fit.parsed;
			const argumentMismatch =
				shadowMismatch(attached.node, attached.schema, parsed) ??
				placeholderMismatch(attached.node, args) ??
				(exact ? exactMismatch(attached.node, args, parsed) : undefined);
			return argumentMismatch ? { argumentMismatch } : await this.#call(attached, parsed);
		}).catch((threw: unknown) => ({ threw }));
		const waits = cancelWait(this.context) && { doubt: 'The tool waits, which is not supported' };
		return {
			...(waits || reply),
			node: respondingNode(node),
			exchanges: watch.exchanges,
			complete: true,
		};
	}
}
