import {
	NodeHelpers,
	validateNodeCredentials,
	type INode,
	type INodeType,
	type INodeTypeDescription,
} from 'n8n-workflow';
import type { N8nClient } from '../../harness/n8n/n8nClient';
import { calledBy, node, workflow, type Credential } from '../../harness/n8n/workflow';
import { startMcpServer, type McpStandIn } from '../../harness/standIns/mcpServer';
import { startModel, type ScriptedModel } from '../../harness/standIns/scriptedModel';
import { startRecorder, type Recorder } from './recorder';

/** One n8n, and the stand-ins that every workflow is pointed at. */
export interface Rig {
	n8n: N8nClient;
	model: ScriptedModel;
	recorder: Recorder;
	mcp: McpStandIn;
	/** The workflow that every workflow tool calls. It sends its input to the recorder. */
	childId: string;
	credential(type: string, data?: object): Promise<Credential>;
	/** Fills in what n8n needs to publish a node, with empty credentials. False if that is not enough. */
	complete(node: INode): Promise<boolean>;
	stop(): Promise<void>;
}

const MCP_TOOLS: McpStandIn['tools'] = [
	{
		name: 'search',
		description: 'Finds pages',
		annotations: { readOnlyHint: true },
		inputSchema: {
			type: 'object',
			required: ['query'],
			properties: { query: { type: 'string' }, limit: { type: 'integer', minimum: 1 } },
		},
	},
	{
		name: 'create_page',
		description: 'Makes a page',
		inputSchema: {
			type: 'object',
			required: ['title'],
			properties: {
				title: { type: 'string' },
				state: { type: 'string', enum: ['draft', 'live'] },
				tags: { type: 'array', items: { type: 'string' } },
				fields: { type: 'object' },
			},
		},
	},
];

export async function setRig(n8n: N8nClient): Promise<Rig> {
	const [model, recorder, mcp] = await Promise.all([
		// A tool that asks a model of its own, such as a vector store's, gets this answer.
		startModel({ text: 'From the store' }),
		startRecorder(),
		startMcpServer(MCP_TOOLS),
	]);
	const send = node('Send', 'httpRequest', 4.2, {
		method: 'POST',
		url: `${recorder.url}/child`,
		sendBody: true,
		specifyBody: 'json',
		// Older workflow tools pass on the agent's item, whose session differs from run to run.
		jsonBody: '={{ { ...$json, sessionId: undefined } }}',
	});
	const child = await n8n.publish(workflow('Child').chain(calledBy(), send));
	const listed = await fetch(`${n8n.url}/types/nodes.json`, { headers: { cookie: n8n.cookie } });
	const types = (await listed.json()) as INodeTypeDescription[];

	const credentials = new Map<string, Promise<Credential>>();
	function credential(type: string, data: object = {}): Promise<Credential> {
		const key = JSON.stringify([type, data]);
		if (!credentials.has(key)) credentials.set(key, n8n.createCredential(type, data));
		return credentials.get(key)!;
	}

	async function complete(tool: INode): Promise<boolean> {
		const description = types.find(
			({ name, version }) => name === tool.type && [version].flat().includes(tool.typeVersion),
		);
		if (!description) return false;
		const { properties } = description;
		const filled = (): INode => ({
			...tool,
			parameters:
				NodeHelpers.getNodeParameters(
					properties,
					tool.parameters,
					true,
					false,
					tool,
					description,
				) ?? {},
		});
		const lacking = (): string[] =>
			Object.keys(
				NodeHelpers.getNodeParametersIssues(properties, filled(), description)?.parameters ?? {},
			);
		for (const name of lacking()) {
			const { type } = properties.find((property) => property.name === name) ?? {};
			const locator = { __rl: true, mode: 'id', value: '={{ 7 }}' };
			tool.parameters[name] = type === 'resourceLocator' ? locator : '={{ 7 }}';
		}
		for (const issue of validateNodeCredentials(filled(), { description } as INodeType)) {
			const { id, name } = await credential(issue.credentialName);
			tool.credentials = { ...tool.credentials, [issue.credentialName]: { id, name } };
		}
		return lacking().length === 0;
	}

	const stop = async (): Promise<void> =>
		void (await Promise.all([model.stop(), recorder.stop(), mcp.stop()]));
	return { n8n, model, recorder, mcp, childId: child.id, credential, complete, stop };
}
