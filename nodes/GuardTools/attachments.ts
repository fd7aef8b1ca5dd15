import {
	NodeConnectionTypes,
	type IBinaryKeyData,
	type INode,
	type INodeExecutionData,
	type ITaskData,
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
import type { AttachedNow } from '../../core/agent';
import {
	argumentNames,
	argumentNaming,
	asAttached,
	withAnyType,
	type ArgumentNaming,
	defaultsIn,
	exactMismatch,
	shadowMismatch,
	withFreeObjects,
	type OwnTool,
} from '../../n8n';
import { respondingNode } from '../../n8n/answers';
import {
	attachedReading,
	cancelWait,
	fileUnderCall,
	isCancelled,
	isToolkit,
	ownSchema,
	parseFor,
	placeholderMismatch,
	refusalForChange,
	runsOf,
	toolsIn,
	toolStarts,
	transferFiles,
	watchRequests,
	withoutRetry,
	workflowGraph,
	type FileTransfer,
	type SuppliedTool,
} from '../internals';
import type { NodeContext } from '../shared/openGuard';

/** In the order of the node's inputs. */
export const INPUTS = ['Tools', 'Lookups', 'Notify'] as const;
export type Input = (typeof INPUTS)[number];

export interface Attached extends OwnTool, AttachedNow, ArgumentNaming {
	fromServer: boolean;
	/** Unguarded, MCP clients and some model nodes give it all its arguments as the text `input`. */
	takesText: boolean;
	inputs: Input[];
}

export type Reply = ToolReply & { files?: IBinaryKeyData };

export interface CallOptions {
	/** The tool runs only if it gets every one of the arguments. */
	exact?: boolean;
	/** It gets arguments that its own schema would refuse, as it does from AI Agent 3 unguarded. */
	unchecked?: boolean;
	/** What the tool reads, if not the node's own input. */
	items?: INodeExecutionData[];
	files?: Pick<FileTransfer, 'item' | 'onMainPath'>;
	/** The number under which n8n's log has the call. */
	loggedAs?: number;
}

const WAITS = { unknown: 'The tool waits, which is not supported' };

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

/** A server's tool is named after its node, and then as the server names it. */
function idOf(node: INode, name: string, fromServer: boolean): string {
	const prefix = node.name.replace(/[^a-zA-Z0-9]/g, '_');
	return node.id + (fromServer ? name.slice(name.startsWith(prefix) ? prefix.length : 0) : '');
}

/** By the agent's input, and by the node that they are attached to. */
const lastShown = new WeakMap<object, WeakMap<INode, Connected[]>>();

/** The tools on the node's three inputs, which n8n hands over as one list. */
export class Attachments {
	#connected: Connected[] = [];
	/** How many runs each node's tool believes it to have had. */
	#runs = new Map<string, number>();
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
	async #setUp(only?: string, items?: INodeExecutionData[]): Promise<Connected[]> {
		const { context } = this;
		const self = context.getNode().name;
		const graph = workflowGraph(context);
		const byName = new Map(graph.nodes.map((node) => [node.name, node as INode]));
		const all = (): INode[] =>
			this.#parents().flatMap(({ name, disabled }) => (disabled ? [] : byName.get(name)!));
		const supplied = await attachedReading(context, items, only ? byName.get(only) : undefined);
		const nodes = only && supplied.length === 1 ? [byName.get(only)!] : all();
		if (supplied.length !== nodes.length) throw refusalForChange('attachedNodes');
		return nodes.flatMap((saved, i) => {
			if (only && saved.name !== only) return [];
			const node = asAttached(graph, context.getNode(), saved);
			const inputs = graph.connections[node.name].ai_tool
				.flatMap((targets) => targets ?? [])
				.filter((target) => target.node === self)
				.map((target) => INPUTS[(target as { index?: number }).index ?? -1]);
			return toolsIn(supplied[i]).map((tool) => {
				const { name, description } = tool;
				const fromServer = isToolkit(supplied[i]);
				const own = fromServer ? withFreeObjects(ownSchema(tool)) : schemaOf(node, tool);
				const naming = argumentNaming(saved, node, own, inputs.join() === 'Lookups' && !fromServer);
				const schema = withAnyType(own, naming.ofAnyType);
				const known = {
					id: idOf(node, name, fromServer),
					nodeName: node.name,
					arguments: argumentNames(schema),
				};
				const takesText = tool.asDynamicTool !== undefined;
				return {
					tool,
					attached: {
						...known,
						...naming,
						name,
						description,
						node,
						inputs,
						schema,
						fromServer,
						takesText,
					},
				};
			});
		});
	}

	/** Sets them up to read the node's own input, and keeps them for later calls. */
	async #connect(only?: string): Promise<void> {
		const fresh = await this.#setUp(only);
		for (const { attached } of fresh)
			this.#runs.set(attached.node.name, runsOf(this.context, attached.node.name).length);
		const others = this.#connected.filter(({ attached }) => attached.node.name !== only);
		this.#connected = [...others, ...fresh];
	}

	#toolOf({ name, node }: Attached, among = this.#connected): SuppliedTool {
		const found = among.find(
			({ attached }) => attached.name === name && attached.node.name === node.name,
		);
		if (!found) throw new ConfigurationError(`"${node.name}" no longer supplies the tool ${name}`);
		return found.tool;
	}

	/**
	 * A tool counts its own runs, and reads the arguments that are logged under that number. If its node
	 * has run for anyone else since it was set up, it would repeat their call.
	 */
	async #toolFor(attached: Attached, items?: INodeExecutionData[]): Promise<SuppliedTool> {
		const { name } = attached.node;
		if (items) return this.#toolOf(attached, await this.#setUp(name, items));
		if (runsOf(this.context, name).length !== this.#runs.get(name)) await this.#connect(name);
		return this.#toolOf(attached);
	}

	/** Calls `begun` once another call of this node may be set up. */
	async #call(
		attached: Attached,
		tool: SuppliedTool,
		parsed: unknown,
		{ items, files, loggedAs, begun }: CallOptions & { begun(): void },
	): Promise<Reply> {
		const { context } = this;
		const { name, retryOnFail } = attached.node;
		if (isCancelled(context)) return { notStarted: 'The execution ended before the call began.' };
		const count = runsOf(context, name).length;
		if (!items) this.#runs.set(name, count + 1);
		const transfer: FileTransfer = { node: name, onMainPath: false, ...files };
		const running = Promise.resolve(
			transferFiles(transfer, () => withoutRetry(context, () => tool._call(parsed))),
		);
		// A second try takes the next number, and a sub-agent's own tools count their runs too.
		const isAlone = retryOnFail || this.hasToolsOfItsOwn(attached);
		const isLogged = runsOf(context, name).length > count;
		if (isLogged && !isAlone) begun();
		const own = (): ITaskData[] =>
			runsOf(context, name).slice(count, isLogged && !isAlone ? count + 1 : undefined);
		const returned = await running.finally(() => fileUnderCall(context, own(), loggedAs));
		if (transfer.waited || cancelWait(context)) return WAITS;
		return transfer.loggedError && !(retryOnFail && own().length > 1)
			? { unknown: messageOf(transfer.loggedError) }
			: { returned, files: transfer.returned };
	}

	defaultsFor(attached: Attached, args: JsonObject): Default[] {
		const fit = parseFor(this.#toolOf(attached), args, attached.ofAnyType);
		return 'parsed' in fit ? defaultsIn(attached.node, args, fit.parsed) : [];
	}

	/** It never throws. */
	async call(attached: Attached, args: JsonObject, options: CallOptions = {}): Promise<Reply> {
		const { node } = attached;
		const { turn, leave } = toolStarts(this.context).join([node.name]);
		try {
			await turn;
			let tool: SuppliedTool;
			try {
				tool = await this.#toolFor(attached, options.items);
			} catch (error) {
				const { description } = error as { description?: string };
				return { notStarted: [messageOf(error), description].filter(Boolean).join(': ') };
			}
			const watch = { exchanges: [], keepsBodies: true };
			const reply = await watchRequests(watch, async (): Promise<Reply> => {
				const call = (given: unknown): Promise<Reply> =>
					this.#call(attached, tool, given, { ...options, begun: leave });
				const fit = parseFor(tool, args, attached.ofAnyType);
				if ('argumentMismatch' in fit) return options.unchecked ? await call(args) : fit;
				// A server gets the arguments themselves, as n8n's copy of its schema drops what is free-form.
				const parsed = attached.fromServer
					? withDefaults(args, addedTo(args, fit.parsed))
					: fit.parsed;
				const argumentMismatch =
					shadowMismatch(node, attached.schema, parsed) ??
					placeholderMismatch(node, args) ??
					(options.exact ? exactMismatch(node, args, parsed) : undefined);
				return argumentMismatch && !options.unchecked ? { argumentMismatch } : await call(parsed);
			}).catch((threw: unknown): Reply => (cancelWait(this.context) ? WAITS : { threw }));
			return { ...reply, node: respondingNode(node), exchanges: watch.exchanges, complete: true };
		} finally {
			leave();
		}
	}
}
