import type { IExecuteFunctions, INodeExecutionData, IRunData } from 'n8n-workflow';
import type { Conversation, Json, Message, PastCall } from '../../../core';
import {
	instructionsIn,
	isBaseNode,
	isGuardNode,
	isTrigger,
	personsWords,
	type GraphNode,
	type Triggered,
} from '../../../n8n';
import { callsOf, historiesOf, promptsOf, type Remembered } from '../internals/modelRecord';
import { linkedAncestors, runData } from '../internals/runData';
import { triggerItems } from '../internals/triggerItems';
import { workflowGraph } from '../internals/workflowGraph';
import type { NodeContext } from '../openGuard';
import { itemShownIn, partsOf, promptFor, shows, type PromptParts } from './prompt';
import { Wiring } from './wiring';

/** A prompt may put this much around the person's words, such as the date, and still be theirs. */
const FRAME_LENGTH = 200;
const NODE_REFERENCE = /\$\(\s*\\?['"`](.+?)\\?['"`]\s*\)\s*\.(?:all|first|last)\b/g;

/** Reads what a model was shown out of n8n's record of one execution. */
export class ConversationReader {
	readonly #runs: IRunData;
	readonly #wiring: Wiring;

	constructor(readonly context: NodeContext) {
		this.#runs = runData(context)?.resultData?.runData ?? {};
		this.#wiring = new Wiring(workflowGraph(context));
	}

	/** For a node that is an agent's tool. `items` are the input of the outermost agent. */
	ofAgent(items: INodeExecutionData[], userMessage?: Json): Conversation {
		const agents = this.#agentsAbove(this.context.getNode().name);
		const [latest = ''] = this.#prompts(agents[0] ?? '').slice(-1);
		// Before AI Agent 3, n8n does not say which item is meant. It takes them one at a time.
		const item = items.length > 1 ? itemShownIn(partsOf(latest).asked, items) : items[0];
		return this.#read(
			agents,
			this.#lineOf(item),
			userMessage,
			items.length > 1 ? latest : undefined,
		);
	}

	/** For a node on the main path, whose item holds what a model before it has answered. */
	ofItem(index: number, userMessage?: Json): Conversation {
		const line = this.#lineOf({ json: {}, pairedItem: { item: index } });
		const at = line.findLastIndex(({ node }) => this.#wiring.modelsOf(node.name).length > 0);
		// Without a model, the last item is the call itself, which vouches for nothing.
		if (at < 0)
			return this.#read(
				[],
				line.slice(0, -1).filter(({ node }) => isTrigger(node)),
				userMessage,
			);
		return {
			...this.#read([line[at].node.name], line.slice(0, at), userMessage),
			answer: line[at].json,
		};
	}

	/** The calls of the tools that stand beside this node. */
	unguardedCalls(): PastCall[] {
		const { name } = this.context.getNode();
		const beside = this.#wiring.attached(this.#agentsAbove(name).at(-1) ?? '', 'ai_tool');
		return callsOf(
			this.#runs,
			beside.filter((tool) => !isGuardNode(this.#wiring.node(tool)!, 'guardTools')),
		);
	}

	#prompts(agent: string): string[] {
		const lastStart = (model: string): number => this.#runs[model]?.at(-1)?.executionIndex ?? 0;
		const models = this.#wiring.modelsOf(agent).sort((a, b) => lastStart(a) - lastStart(b));
		return models.flatMap((model) => promptsOf(this.#runs, model));
	}

	/** The outermost first. Of several that share a tool, the one whose model ran last has called it. */
	#agentsAbove(tool: string): string[] {
		const lastRun = (agent: string): number =>
			Math.max(
				-1,
				...this.#wiring
					.modelsOf(agent)
					.map((model) => this.#runs[model]?.at(-1)?.executionIndex ?? -1),
			);
		const [above] = this.#wiring.above(tool, 'ai_tool').sort((a, b) => lastRun(b) - lastRun(a));
		if (above === undefined) return [];
		const isAgent = this.#wiring.modelsOf(above).length > 0;
		return [...this.#agentsAbove(above), ...(isAgent ? [above] : [])];
	}

	/** The items that this one stems from, the trigger's first. */
	#lineOf(item?: INodeExecutionData): Triggered[] {
		if (!item) return [];
		const [link = 0] = [item.pairedItem ?? []].flat();
		const { item: index, sourceOverwrite } = typeof link === 'number' ? { item: link } : link;
		const line: Triggered[] = [];
		const note = ({
			node: name,
			item: { json },
		}: {
			node: string;
			item: INodeExecutionData;
		}): boolean => {
			const node = this.#wiring.node(name);
			if (node) line.push({ node, json: json as Json });
			return false;
		};
		linkedAncestors(this.context as IExecuteFunctions, index, note, sourceOverwrite);
		// A Code node may have lost the link.
		if (!line.some(({ node }) => isTrigger(node))) line.push(...triggerItems(this.context)([item]));
		return line.reverse();
	}

	/** What the prompt takes from nodes by name, such as a whole sheet of contacts. */
	#referredTo(agent: GraphNode): Triggered[] {
		const names = [...JSON.stringify(agent.parameters ?? {}).matchAll(NODE_REFERENCE)].map(
			([, name]) => name,
		);
		return [...new Set(names)].flatMap((name) => {
			const node = this.#wiring.node(name);
			const items = this.#runs[name]?.at(-1)?.data?.main?.[0] ?? [];
			return node && !isTrigger(node)
				? [{ node, json: items.map(({ json }) => json as Json) }]
				: [];
		});
	}

	#inputs(line: Triggered[], isPersons: boolean): Message[] {
		return line.flatMap(({ node, json }): Message[] => {
			// What an earlier model made of a text vouches for nothing, however it is laid out later.
			if (
				this.#wiring.modelsOf(node.name).length > 0 ||
				(node.type.startsWith('@n8n/') && !isTrigger(node) && 'modelId' in (node.parameters ?? {}))
			) {
				const calls = callsOf(this.#runs, this.#wiring.attached(node.name, 'ai_tool'));
				return [
					...instructionsIn(node),
					...calls,
					{ role: 'call', tool: node.name, arguments: json, result: null, wrote: true },
				];
			}
			const input: Message = {
				role: 'input',
				from: node.name,
				value: json,
				isTrigger: isTrigger(node) && !isPersons,
			};
			return isBaseNode(node, 'set') ? [...instructionsIn(node), input] : [input];
		});
	}

	/** Memory calls every earlier prompt a human's. They were the person's words if this one is. */
	#history(agent: string, prompt: string, person?: Message & { role: 'person' }): Message[] {
		const isShown = (history: Remembered[]): boolean =>
			history.length > 0 &&
			history.slice(-4).every((one) => one.role === 'call' || prompt.includes(one.text));
		const memories = this.#wiring.attached(agent, 'ai_memory');
		const history =
			memories.flatMap((memory) => historiesOf(this.#runs, memory)).findLast(isShown) ?? [];
		return history.map((one): Message => {
			if (one.role === 'call') return one;
			if (one.role === 'model') return { role: 'model', text: one.text };
			return person
				? { ...person, text: one.text }
				: { role: 'input', from: 'an earlier message', value: one.text };
		});
	}

	#hasOnlyPersons({ asked }: PromptParts, written: Message[], typed: string): boolean {
		const own = written.reduce((sum, one) => sum + ('text' in one ? one.text.length : 0), 0);
		const triggers = this.#wiring.graph.nodes.filter((node) => isTrigger(node) && !node.disabled);
		const takesMail = triggers.some(({ type }) => /mail|outlook/i.test(type));
		return !takesMail && asked.length <= typed.length + own + FRAME_LENGTH;
	}

	/** `agents` begins with the one that `line` leads to. Those after it were given their task by a model. */
	#read(
		agents: string[],
		line: Triggered[],
		userMessage?: Json,
		knownPrompt?: string,
	): Conversation {
		const person = personsWords(
			line.filter(({ node }) => isTrigger(node)),
			userMessage,
		);
		const said: Message[] = person ? [person] : [];
		const [agent, ...helpers] = agents.map((name) => this.#wiring.node(name)!);
		const prompts = agent ? this.#prompts(agent.name) : [];
		if (prompts.length === 0) return { messages: [...said, ...this.#inputs(line, !!person)] };

		const prompt =
			knownPrompt ??
			promptFor(
				prompts,
				line.map(({ json }) => json),
			);
		const parts = partsOf(prompt);
		const written = instructionsIn(agent);
		const wasPersons =
			person &&
			this.#hasOnlyPersons(
				parts,
				instructionsIn({ ...agent, parameters: { text: agent.parameters?.text } }),
				person.text,
			);
		const isAlone = prompts.every((one) => prompt.startsWith(one));
		const ownTools = this.#wiring.attached(agent.name, 'ai_tool');
		const own = new Set(callsOf(this.#runs, ownTools));
		const calls = callsOf(this.#runs, [
			...new Set([...ownTools, ...this.#wiring.helpersToolsOf(agent.name)]),
		]).filter((call) => isAlone || !own.has(call) || shows(prompt, call.result));
		const below = helpers.map(({ name }) => partsOf(this.#prompts(name).at(-1) ?? ''));
		const systems = [parts, ...below].map(({ system }) => system).filter(Boolean);
		return {
			messages: [
				...written,
				...helpers.flatMap(instructionsIn),
				...systems
					.filter((text) => !written.some((one) => 'text' in one && one.text.includes(text)))
					.map((text): Message => ({ role: 'instructions', text, filledIn: true })),
				...this.#history(agent.name, prompt, wasPersons ? person : undefined),
				...said,
				...this.#inputs([...line, ...this.#referredTo(agent)], !!person),
				...calls,
			],
			prompt: {
				given: parts.given,
				calls: below.reduce((all, one) => all + one.calls, parts.calls),
				results: below.reduce((all, one) => all + one.results, parts.results),
			},
		};
	}
}
