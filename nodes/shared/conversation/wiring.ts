import { isGuardNode, type Graph, type GraphNode } from '../../../n8n';

/** What is wired to what, worked out in one pass over a workflow. */
export class Wiring {
	readonly #nodes: Map<string, GraphNode>;
	readonly #attached = new Map<string, string[]>();

	constructor(readonly graph: Graph) {
		this.#nodes = new Map(graph.nodes.map((node) => [node.name, node]));
		for (const [from, byType] of Object.entries(graph.connections)) {
			for (const type of this.#nodes.has(from) ? Object.keys(byType) : []) {
				for (const to of this.above(from, type))
					this.#attached.set(`${type} ${to}`, [...this.attached(to, type), from]);
			}
		}
	}

	node(name: string): GraphNode | undefined {
		return this.#nodes.get(name);
	}

	attached(to: string, type: string): string[] {
		return this.#attached.get(`${type} ${to}`) ?? [];
	}

	above(name: string, type: string): string[] {
		return (this.graph.connections[name]?.[type] ?? [])
			.flatMap((targets) => targets ?? [])
			.map(({ node }) => node);
	}

	/** Every node from which the main path leads here. */
	before(name: string): GraphNode[] {
		const found = new Set(this.attached(name, 'main'));
		for (const one of found) for (const earlier of this.attached(one, 'main')) found.add(earlier);
		return [...found].map((one) => this.#nodes.get(one)!);
	}

	/** With a fallback model or a Model Selector there are several. */
	modelsOf(agent: string): string[] {
		return this.attached(agent, 'ai_languageModel').flatMap((model) => [
			model,
			...this.modelsOf(model),
		]);
	}

	/** A chain counts too. The model on a node of ours is its reviewer. */
	isAgent(name: string): boolean {
		const hasModel = this.attached(name, 'ai_languageModel').length > 0;
		return hasModel && !isGuardNode(this.node(name)!, 'guardTools', 'runToolCall', 'policyCheck');
	}

	/** The agents that are another's tool. */
	helpers(): string[] {
		return [...this.#nodes.keys()].filter(
			(name) => this.isAgent(name) && this.above(name, 'ai_tool').length > 0,
		);
	}

	/** The tools of the agents that this one has as tools, at any depth. */
	helpersToolsOf(agent: string): string[] {
		const below = (name: string): string[] =>
			this.attached(name, 'ai_tool').flatMap((tool) =>
				this.isAgent(name) ? [tool, ...below(tool)] : below(tool),
			);
		return this.attached(agent, 'ai_tool').flatMap(below);
	}
}
