import type { Graph, GraphNode } from '../../../n8n';

/** What is attached to what, worked out in one pass over a workflow's wires. */
export class Wiring {
	readonly #nodes: Map<string, GraphNode>;
	readonly #attached = new Map<string, string[]>();

	constructor(readonly graph: Graph) {
		this.#nodes = new Map(graph.nodes.map((node) => [node.name, node]));
		for (const [from, byType] of Object.entries(graph.connections)) {
			for (const type of Object.keys(byType).filter((one) => one !== 'main')) {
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

	/** With a fallback model or a Model Selector there are several. */
	modelsOf(agent: string): string[] {
		return this.attached(agent, 'ai_languageModel').flatMap((model) => [
			model,
			...this.modelsOf(model),
		]);
	}

	/** The tools of the agents that this one has as tools, at any depth. */
	helpersToolsOf(agent: string): string[] {
		const isAgent = (name: string): boolean => this.modelsOf(name).length > 0;
		const below = (name: string): string[] =>
			this.attached(name, 'ai_tool').flatMap((tool) =>
				isAgent(name) ? [tool, ...below(tool)] : below(tool),
			);
		return this.attached(agent, 'ai_tool').flatMap(below);
	}
}
