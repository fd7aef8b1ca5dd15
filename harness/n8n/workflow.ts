import { randomUUID } from 'node:crypto';
import type {
	IConnections,
	INode,
	INodeParameters,
	IWorkflowSettings,
	NodeConnectionType,
} from 'n8n-workflow';

export interface WorkflowJson {
	name: string;
	nodes: INode[];
	connections: IConnections;
	settings?: IWorkflowSettings;
}

export interface Credential {
	id: string;
	name: string;
	type: string;
}

export type NodeSettings = Partial<Omit<INode, 'credentials'>> & { credentials?: Credential[] };

const packages: Record<string, string> = {
	ai: '@n8n/n8n-nodes-langchain',
	guard: 'n8n-nodes-tool-guard',
};

/** `type` is `set` for a stock node, `ai.agent` for an AI node, or `guard.policyCheck` for ours. */
export function node(
	name: string,
	type: string,
	typeVersion: number,
	parameters: INodeParameters = {},
	{ credentials = [], ...settings }: NodeSettings = {},
): INode {
	const [prefix, rest] = type.split('.');
	const guarded = credentials.some((credential) => credential.type === 'toolGuardApi');
	return {
		id: randomUUID(),
		webhookId: randomUUID(),
		name,
		type: rest ? `${packages[prefix] ?? prefix}.${rest}` : `n8n-nodes-base.${type}`,
		typeVersion,
		position: [0, 0],
		parameters: guarded ? { store: 'credential', ...parameters } : parameters,
		credentials: Object.fromEntries(credentials.map(({ type, id, name }) => [type, { id, name }])),
		...settings,
	};
}

/** A POST webhook named Webhook, on a path of its own. It answers with the last node's first item. */
export function webhook(parameters: INodeParameters = {}, settings?: NodeSettings): INode {
	const defaults = { httpMethod: 'POST', path: randomUUID(), responseMode: 'lastNode' };
	return node('Webhook', 'webhook', 2.1, { ...defaults, ...parameters }, settings);
}

/** Starts a sub-workflow with the items that it is given. */
export function calledBy(name = 'Start'): INode {
	return node(name, 'executeWorkflowTrigger', 1.1, { inputSource: 'passthrough' });
}

export class WorkflowBuilder implements WorkflowJson {
	readonly nodes: INode[] = [];
	readonly connections: IConnections = {};

	constructor(
		readonly name: string,
		readonly settings: IWorkflowSettings = {},
	) {}

	/** Connects each step to the next. `[node, 1]` continues from that node's output 1. */
	chain(...steps: Array<INode | [INode, number]>): this {
		let previous: [INode, number] | undefined;
		for (const step of steps) {
			const current: [INode, number] = Array.isArray(step) ? step : [step, 0];
			this.add(current[0]);
			if (previous) this.connect(previous[0], previous[1], 'main', current[0]);
			previous = current;
		}
		return this;
	}

	/** Attaches a sub-node, such as a model, a parser or a tool. */
	attach(subNode: INode, type: NodeConnectionType, parent: INode, input = 0): this {
		this.add(parent);
		this.add(subNode);
		this.connect(subNode, 0, type, parent, input);
		return this;
	}

	private add(added: INode): void {
		if (this.nodes.includes(added)) return;
		added.position = [this.nodes.length * 240, 0];
		this.nodes.push(added);
	}

	private connect(
		from: INode,
		output: number,
		type: NodeConnectionType,
		to: INode,
		index = 0,
	): void {
		const outputs = ((this.connections[from.name] ??= {})[type] ??= []);
		while (outputs.length <= output) outputs.push([]);
		outputs[output]?.push({ node: to.name, type, index });
	}
}

export function workflow(name: string, settings?: IWorkflowSettings): WorkflowBuilder {
	return new WorkflowBuilder(name, settings);
}
