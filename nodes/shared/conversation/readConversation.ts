import type { IExecuteFunctions, INodeExecutionData, IRunData } from 'n8n-workflow';
import type { Conversation, Json, Message, PastCall } from '../../../core';
import {
	instructionsIn,
	isBaseNode,
	isGuardNode,
	isTrigger,
	onlyPassesOn,
	personsWords,
	type GraphNode,
	type Triggered,
} from '../../../n8n';
import {
	callsOf,
	historiesOf,
	isReview,
	linkedAncestors,
	promptsOf,
	runData,
	triggerItems,
	workflowGraph,
	type Ancestor,
	type Remembered,
	type TriggerItems,
} from '../../internals';
import type { NodeContext } from '../openGuard';
import { itemShownIn, partsOf, promptFor, shows } from './prompt';
import { Wiring } from './wiring';

type Person = Extract<Message, { role: 'person' }>;

/** A prompt may put this much around the person's words, such as the date, and still be theirs. */
const FRAME_LENGTH = 200;
const NODE_REFERENCE = /\$\(\s*\\?['"`](.+?)\\?['"`]\s*\)\s*\.(?:all|first|last)\b/g;

const triggersOf = (line: Triggered[]): Triggered[] => line.filter(({ node }) => isTrigger(node));
const toolName = (name: string): string => name.replace(/[^\w-]+/g, '_');

/** Reads what a model was shown out of n8n's record of one execution. */
export class ConversationReader {
	readonly #runs: IRunData;
	readonly #wiring: Wiring;
	#triggerItems?: TriggerItems;

	constructor(readonly context: NodeContext) {
		this.#runs = runData(context)?.resultData?.runData ?? {};
		this.#wiring = new Wiring(workflowGraph(context));
	}

	/** For a node that is an agent's tool. `items` are the input of the outermost agent. */
	ofAgent(items: INodeExecutionData[], userMessage?: Json): Conversation {
		const agents = this.#agentsAbove(this.context.getNode().name);
		if (items.length <= 1) return this.#read(agents, this.#lineOf(items[0]), userMessage);
		// Before AI Agent 3, n8n does not say which item is meant. It takes them one at a time.
		const latest = this.#prompts(agents[0]).at(-1) ?? '';
		return this.#read(
			agents,
			this.#lineOf(itemShownIn(partsOf(latest).asked, items)),
			userMessage,
			latest,
		);
	}

	/** For a node on the main path, whose item holds what a model before it has answered. */
	ofItem(index: number, userMessage?: Json): Conversation {
		const line = this.#lineOf({ json: {}, pairedItem: { item: index } });
		const at = line.findLastIndex(({ node }) => this.#wiring.isAgent(node.name));
		// The last item is the call itself, which vouches for nothing.
		if (at < 0) return this.#read([], line.slice(0, -1), userMessage);
		return {
			...this.#read([line[at].node.name], line.slice(0, at), userMessage),
			answer: line[at].json,
		};
	}

	/**
	 * As `ofItem`. n8n keeps no prompt of a node that messages a model by itself, and a reviewer is then
	 * still told what the builder wrote there, and what started the run.
	 */
	toReview(index: number, userMessage?: Json): Conversation {
		const known = this.ofItem(index, userMessage);
		if (known.prompt) return known;
		const line = this.#lineOf({ json: {}, pairedItem: { item: index } });
		const model = line.findLast(({ node }) => this.#isModel(node));
		const person = personsWords(triggersOf(line), userMessage);
		const written = model ? instructionsIn(model.node) : [];
		return { messages: [...written, ...(person ? [person] : known.messages)] };
	}

	#isModel(node: GraphNode): boolean {
		return this.#wiring.isAgent(node.name) || 'modelId' in (node.parameters ?? {});
	}

	/** The calls of the tools that stand beside this node. */
	unguardedCalls(): PastCall[] {
		const agent = this.#agentsAbove(this.context.getNode().name).at(-1) ?? '';
		const isPlain = (tool: string): boolean =>
			!isGuardNode(this.#wiring.node(tool)!, 'guardTools') && !this.#wiring.isAgent(tool);
		return callsOf(
			this.#runs,
			[...this.#wiring.attached(agent, 'ai_tool'), ...this.#wiring.helpersToolsOf(agent)].filter(
				isPlain,
			),
		);
	}

	#lastRun(model: string): number {
		return this.#runs[model]?.findLast((run) => !isReview(run))?.executionIndex ?? -1;
	}

	#prompts(agent = ''): string[] {
		const models = this.#wiring.modelsOf(agent).sort((a, b) => this.#lastRun(a) - this.#lastRun(b));
		return models.flatMap((model) => promptsOf(this.#runs, model));
	}

	/** The outermost first. Of several that share a tool, the one whose model ran last has called it. */
	#agentsAbove(tool: string): string[] {
		const lastRun = (agent: string): number =>
			Math.max(-1, ...this.#wiring.modelsOf(agent).map((model) => this.#lastRun(model)));
		const [above] = this.#wiring.above(tool, 'ai_tool').sort((a, b) => lastRun(b) - lastRun(a));
		if (above === undefined) return [];
		return [...this.#agentsAbove(above), ...(this.#wiring.isAgent(above) ? [above] : [])];
	}

	/** The items that this one stems from, the trigger's first. */
	#lineOf(item?: INodeExecutionData): Triggered[] {
		if (!item) return [];
		const [link = 0] = [item.pairedItem ?? []].flat();
		const { item: index, sourceOverwrite } = typeof link === 'number' ? { item: link } : link;
		const line: Triggered[] = [];
		const note = ({ node: name, item: { json } }: Ancestor): boolean => {
			const node = this.#wiring.node(name);
			if (node) line.push({ node, json: json as Json });
			return false;
		};
		linkedAncestors(this.context as IExecuteFunctions, index, note, sourceOverwrite);
		if (triggersOf(line).length > 0) return line.reverse();
		// A Code node may have lost the link.
		this.#triggerItems ??= triggerItems(this.context);
		return [...this.#triggerItems([item]), ...line.reverse()];
	}

	/** What the prompt takes from nodes by name, such as a whole sheet of contacts. */
	#referredTo(agent: GraphNode): Triggered[] {
		const references = JSON.stringify(agent.parameters ?? {}).matchAll(NODE_REFERENCE);
		return [...new Set([...references].map(([, name]) => name))].flatMap((name) => {
			const node = this.#wiring.node(name);
			const items = this.#runs[name]?.at(-1)?.data?.main?.[0] ?? [];
			return node && !isTrigger(node)
				? [{ node, json: items.map(({ json }) => json as Json) }]
				: [];
		});
	}

	#inputs(line: Triggered[], isPersons: boolean): Message[] {
		return line.flatMap(({ node, json }): Message[] => {
			if (this.#isModel(node)) {
				// What an earlier model made of a text vouches for nothing, however it is laid out later.
				const answer: PastCall = {
					role: 'call',
					tool: node.name,
					arguments: json,
					result: null,
					wrote: true,
				};
				return [
					...instructionsIn(node),
					...callsOf(this.#runs, this.#wiring.attached(node.name, 'ai_tool')),
					answer,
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

	/**
	 * Memory calls every earlier prompt a human's. They were the person's words if nothing else can
	 * reach the prompt. Otherwise the session says what was typed, but it notes no presumed words.
	 */
	#wereTheirs(agent: GraphNode, person: Person, asked: string): boolean {
		const before = this.#wiring.before(agent.name);
		const triggers = before.filter(isTrigger);
		if (triggers.length !== 1) return false;
		if (before.every((node) => isTrigger(node) || onlyPassesOn(node))) return true;
		const frame = FRAME_LENGTH + String(agent.parameters?.text ?? '').length;
		return person.presumed === true && asked.length <= person.text.length + frame;
	}

	#history(agent: string, prompt: string, person?: Person): Message[] {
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

	/** Of this turn, with those that its helper agents made. */
	#calls(agent: string, prompt: string, isAlone: boolean): PastCall[] {
		const tools = this.#wiring.attached(agent, 'ai_tool');
		const own = new Set(callsOf(this.#runs, tools));
		const all = callsOf(this.#runs, [
			...new Set([...tools, ...this.#wiring.helpersToolsOf(agent)]),
		]);
		return all.filter((call) => isAlone || !own.has(call) || shows(prompt, call.result));
	}

	#markHelpers(messages: Message[]): Message[] {
		const helpers = this.#wiring.helpers().map(toolName);
		return messages.map((one) =>
			one.role === 'call' && helpers.includes(toolName(one.tool)) ? { ...one, byModel: true } : one,
		);
	}

	/** `agents` begins with the one that `line` leads to. Those after it were given their task by a model. */
	#read(
		agents: string[],
		line: Triggered[],
		userMessage?: Json,
		knownPrompt?: string,
	): Conversation {
		const person = personsWords(triggersOf(line), userMessage);
		const prompts = this.#prompts(agents[0]);
		// Rules still need to know what was typed, and whether a stranger's text started the run.
		if (prompts.length === 0) {
			if (person) return { messages: person.presumed ? [] : [person] };
			return { messages: this.#inputs(triggersOf(line), false) };
		}
		const [agent, ...helpers] = agents.map((name) => this.#wiring.node(name)!);
		const prompt =
			knownPrompt ??
			promptFor(
				prompts,
				line.map(({ json }) => json),
			);
		const parts = [prompt, ...helpers.map(({ name }) => this.#prompts(name).at(-1) ?? '')].map(
			partsOf,
		);
		const written = [agent, ...helpers].flatMap(instructionsIn);
		const filledIn = parts
			.map(({ system }) => system)
			.filter((text) => text && !written.some((one) => 'text' in one && one.text.includes(text)));
		const wereTheirs = person && this.#wereTheirs(agent, person, parts[0].asked);
		const messages: Message[] = [
			...written,
			...filledIn.map((text): Message => ({ role: 'instructions', text, filledIn: true })),
			...this.#history(agent.name, prompt, wereTheirs ? person : undefined),
			...(person ? [person] : []),
			...this.#inputs([...line, ...this.#referredTo(agent)], person !== undefined),
			...this.#calls(
				agent.name,
				prompt,
				prompts.every((one) => prompt.startsWith(one)),
			),
		];
		return {
			messages: this.#markHelpers(messages),
			prompt: {
				given: parts[0].given,
				calls: parts.reduce((all, { calls }) => all + calls, ''),
				results: parts.reduce((all, { results }) => all + results, ''),
			},
		};
	}
}
