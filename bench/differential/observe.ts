import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { messageOf } from '../../core/base/errors';
import type { Json, JsonObject } from '../../core/base/json';
import { connectMcp } from '../../harness/mcpClient';
import type { SavedWorkflow } from '../../harness/n8n/n8nClient';
import type { WorkflowJson } from '../../harness/n8n/workflow';
import type { ModelReply, ModelRequest } from '../../harness/standIns/scriptedModel';
import { waitFor } from '../../harness/waitFor';
import { TRIGGER } from './expressions';
import { promptOf, type Host } from './isolate';
import type { Rig } from './rig';
import { sampleArguments, sparseArguments } from './sampleArguments';

export interface Offered {
	name: string;
	description?: string;
	parameters?: JsonObject;
}

export interface HostRun {
	offered: Offered[];
	calls: Array<{ name: string; arguments: Json; round: number; result?: string }>;
	error?: string;
}

/** What the model and the services saw of one run. */
export interface Observed {
	hosts: HostRun[];
	requests: string[];
	error?: string;
}

const isNamed = (name: string, { names }: Host['tools'][number]): boolean =>
	names.some((one) => (one.endsWith('_') ? name.startsWith(one) : false) || name === one);

export function toolNamed({ tools }: Host, name: string): Host['tools'][number] | undefined {
	const found = tools.filter((tool) => isNamed(name, tool));
	return found.find(({ reach }) => reach === 'listed') ?? found[0];
}

/** Two rounds of calls to the tools that are on loopback. A guarded run makes those of the unguarded one. */
function plan(host: Host, offered: Offered[], earlier?: HostRun): HostRun['calls'] {
	if (earlier) return earlier.calls.map((call) => ({ ...call, result: undefined }));
	const calls = offered.flatMap((tool) => {
		const { reach, type } = toolNamed(host, tool.name) ?? {};
		if (reach !== 'called') return [];
		const full = sampleArguments(tool);
		// A sub-agent makes both rounds itself.
		const sparse = type === 'agentTool' ? undefined : sparseArguments(tool, full);
		const rounds = sparse === undefined ? [full] : [full, sparse];
		return rounds.map((args, round) => ({ name: tool.name, arguments: args, round }));
	});
	return calls.sort((a, b) => a.round - b.round);
}

/** How each older kind of AI Agent 1 writes into its prompt what a tool has answered. */
const RESULT_IN_TEXT =
	/(?:TOOL RESPONSE:\s*-+\n|\nObservation: )([^]*?)\n\s*(?:USER'S INPUT|Thought:)/g;

/** Those kinds list their tools in the prompt, and take one call at a time as text. */
function answerInText(text: string, host: Host, run: HostRun, earlier?: HostRun): ModelReply {
	const results = [...text.slice(text.indexOf('[host ')).matchAll(RESULT_IN_TEXT)];
	if (results.length === 0) {
		const names = [...text.matchAll(/^([\w-]+): /gm)].map(([, name]) => name);
		run.offered = names.filter((name) => toolNamed(host, name)).map((name) => ({ name }));
		run.calls = plan(host, run.offered, earlier);
	}
	for (const [i, [, result]] of results.entries()) run.calls[i].result = result;
	const { name = 'Final Answer', arguments: input = 'Done' } = run.calls[results.length] ?? {};
	if (name === 'Final Answer' && text.includes('$JSON_BLOB')) return { text: `${name}: Done` };
	return { text: JSON.stringify({ action: name, action_input: input }) };
}

function answer(request: ModelRequest, host: Host, run: HostRun, earlier?: HostRun): ModelReply {
	const { messages, tools } = request.body;
	if (!tools) {
		const text = messages.map(({ content }) => String(content)).join('\n');
		return text.includes('action_input')
			? answerInText(text, host, run, earlier)
			: { text: 'Done' };
	}
	if (request.turn === 0) {
		run.offered = tools.map((tool) => tool.function as Offered);
		run.calls = plan(host, run.offered, earlier);
	}
	const toolCalls = run.calls.filter(({ round }) => round === request.turn);
	if (toolCalls.length > 0) return { toolCalls };
	for (const [i, call] of run.calls.entries()) call.result = request.toolResults[i];
	return { text: 'Done' };
}

async function chat(
	{ n8n }: Rig,
	flow: SavedWorkflow,
	trigger: INode,
	seen: Observed,
	hosts: Host[],
): Promise<void> {
	const response = await waitFor('the chat', async () => {
		const sent = await fetch(`${n8n.url}/webhook/${trigger.webhookId}/chat`, {
			method: 'POST',
			headers: { 'content-type': 'application/json' },
			body: JSON.stringify({ sessionId: randomUUID(), chatInput: 'Hello', sample: 'from-item' }),
		});
		return sent.status !== 404 && sent;
	});
	await response.text();
	const [execution] = await n8n.awaitExecutions(flow);
	const { error } = execution.data.resultData;
	if (error) seen.error = `${error.message} ${error.description ?? ''}`;
	for (const [i, { name }] of hosts.entries()) {
		const [run] = execution.data.resultData.runData[name]?.slice(-1) ?? [];
		const failure = run?.error ?? run?.data?.main?.[0]?.[0]?.json.error;
		if (failure) seen.hosts[i].error = `${messageOf(failure)} ${run.error?.description ?? ''}`;
	}
}

async function useServer(
	{ n8n }: Rig,
	trigger: INode,
	host: Host,
	run: HostRun,
	earlier?: HostRun,
): Promise<void> {
	const bySse = trigger.typeVersion < 2;
	const url = `${n8n.url}/mcp/${trigger.parameters.path}${bySse ? '/sse' : ''}`;
	const client = await connectMcp(url, {}, bySse);
	try {
		run.offered = (await client.tools()).map(({ name, description, inputSchema }) => ({
			name,
			description,
			parameters: inputSchema as JsonObject,
		}));
		run.calls = plan(host, run.offered, earlier);
		for (const call of run.calls) call.result = await client.text(call.name, call.arguments);
	} finally {
		await client.close();
	}
}

/** Publishes the workflow, has each host call its tools, and takes the workflow down. */
export async function observe(
	rig: Rig,
	workflow: WorkflowJson,
	hosts: Host[],
	earlier?: Observed,
): Promise<Observed> {
	const { n8n, model, recorder, mcp } = rig;
	const seen: Observed = { hosts: hosts.map(() => ({ offered: [], calls: [] })), requests: [] };
	for (const list of [model.requests, recorder.requests, mcp.calls]) list.length = 0;
	model.on('', (request) => {
		const text = JSON.stringify(request.body.messages.filter(({ role }) => role !== 'tool'));
		const i = hosts.findIndex((_, index) => text.includes(promptOf(index)));
		if (i < 0) return { text: 'From the store' };
		return answer(request, hosts[i], seen.hosts[i], earlier?.hosts[i]);
	});

	const fresh = structuredClone({ ...workflow });
	for (const node of fresh.nodes) {
		node.webhookId = randomUUID();
		if (node.type.endsWith('.mcpTrigger')) node.parameters.path = randomUUID();
	}
	let flow: SavedWorkflow | undefined;
	try {
		flow = await n8n.publish(fresh);
		const trigger = flow.nodes.find(({ name }) => name === TRIGGER);
		if (trigger) await chat(rig, flow, trigger, seen, hosts);
		for (const [i, host] of hosts.entries()) {
			const server = flow.nodes.find(({ name }) => name === host.name);
			if (!server?.type.endsWith('.mcpTrigger')) continue;
			await useServer(rig, server, host, seen.hosts[i], earlier?.hosts[i]).catch((error) => {
				seen.hosts[i].error = messageOf(error);
			});
		}
	} catch (error) {
		seen.error = messageOf(error);
	}
	if (flow) await n8n.rest('POST', `/workflows/${flow.id}/deactivate`, {});
	seen.requests = [...recorder.requests, ...mcp.calls.map((call) => JSON.stringify(call))].sort();
	return seen;
}
