import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import type { INode } from 'n8n-workflow';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, webhook, workflow, type WorkflowJson } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { listen, sendJson } from '../../harness/standIns/listen';
import { compare, milliseconds, type Measure } from '../measure';
import { RESULTS } from './size';

/** Answers `/MS/BYTES` after that many milliseconds, with a mail of that size. It counts requests. */
async function startService(): Promise<{ url: string; count(): number; stop(): Promise<void> }> {
	let requests = 0;
	const mails = new Map<number, unknown>();
	const { port, stop } = await listen(
		createServer(async (request, response) => {
			const [, ms, bytes = 0] = request.url!.split(/[/?]/).map(Number);
			const id = ++requests;
			if (bytes && !mails.has(bytes)) mails.set(bytes, RESULTS.prose(bytes));
			if (ms) await sleep(ms);
			sendJson(response, 200, { id, from: 'ann@example.com', text: mails.get(bytes) });
		}),
	);
	return { url: `http://127.0.0.1:${port}`, count: () => requests, stop };
}

const request = (type: string, url: string, note: string, method = 'POST'): INode =>
	node('act', type, 4.3, {
		method,
		url,
		sendQuery: true,
		queryParameters: { parameters: [{ name: 'note', value: `={{ ${note} }}` }] },
	});
const tool = (url: string, method?: string): INode =>
	request('httpRequestTool', url, "$fromAI('note')", method);

function agentFlow(stage: Stage, version: number, attached: INode, guarded: boolean): WorkflowJson {
	const prompt = { promptType: 'define', text: '={{ $json.body.prompt }}' };
	const agent = node('Agent', 'ai.agent', version, prompt);
	const chosen = {
		model: { __rl: true, mode: 'id', value: 'scripted' },
		responsesApiEnabled: false,
	};
	const credentials = [stage.credentials.Model];
	const flow = workflow('Agent')
		.chain(webhook(), agent)
		.attach(
			node('Model', 'ai.lmChatOpenAi', 1.3, chosen, { credentials }),
			'ai_languageModel',
			agent,
		);
	const host = guarded ? node('Guard', 'guard.guardTools', 1) : agent;
	if (guarded) flow.attach(host, 'ai_tool', agent);
	return flow.attach(attached, 'ai_tool', host);
}

const rows = (): INode => node('Rows', 'splitOut', 1, { fieldToSplitOut: 'body.rows' });
const end = (): INode => node('End', 'noOp', 1);

function itemsFlow(url: string, guarded: boolean): WorkflowJson {
	const start = workflow('Items');
	if (!guarded)
		return start.chain(webhook(), rows(), request('httpRequest', url, '$json.note'), end());
	const run = node('Run', 'guard.runToolCall', 1, { inputHolds: 'arguments', tool: 'act' });
	return start.chain(webhook(), rows(), [run, 1], end()).attach(tool(url), 'ai_tool', run);
}

/** One call, in a workflow that also has 300 nodes which never run. */
function crowdedFlow(url: string, guarded: boolean): WorkflowJson {
	const gate = (type: string, parameters = {}): [INode, number] => [
		node(type, `guard.${type}`, 1, parameters),
		1,
	];
	const registry =
		'tools: { act: { class: 4, input: { type: object, properties: { note: {} } } } }';
	const entry = { registrySource: 'text', registry, inputHolds: 'arguments', tool: 'act' };
	const steps = guarded
		? [
				gate('validateToolCall', { ...entry, callerSource: 'workflow' }),
				gate('policyCheck'),
				gate('approvalGate', { approvers: 'finance@example.com' }),
				gate('idempotentExecute'),
				request('httpRequest', url, '$json.toolCall.args.note'),
				gate('verifyResult'),
			]
		: [request('httpRequest', url, '$json.note')];
	const others = Array.from({ length: 300 }, (_, i) =>
		i % 3
			? node(`Set ${i}`, 'set', 3.4)
			: { ...request('httpRequest', `${url}?${i}`, '1'), name: `Post ${i}` },
	);
	return workflow('Crowded')
		.chain(webhook(), rows(), ...steps, end())
		.chain(node('Elsewhere', 'manualTrigger', 1), ...others);
}

interface Job {
	name: string;
	atMost: number;
	flow(guarded: boolean): WorkflowJson;
	/** How many requests the service must get in one execution. */
	calls: number;
	/** Executions in one reading. */
	times: number;
}

export async function* sideBySide(): AsyncIterable<Measure> {
	const [n8n, service] = await Promise.all([startN8n(), startService()]);
	const stage = await setStage(n8n);
	const at = (path: string): string => `${service.url}/${path}`;
	const turn = (name: string, atMost: number, attached: () => INode): Job => ({
		...{ name: `One agent turn ${name}`, atMost, calls: 1, times: 8 },
		flow: (guarded) => agentFlow(stage, 3.1, attached(), guarded),
	});
	const jobs: Job[] = [
		{
			...{ name: '8 parallel calls of 500 ms under Agent 2', atMost: 1.3, calls: 8, times: 1 },
			flow: (guarded) => agentFlow(stage, 2.2, tool(at('500')), guarded),
		},
		{
			...{ name: '200 items of 100 ms on Run Tool Call', atMost: 4, calls: 200, times: 1 },
			flow: (guarded) => itemsFlow(at('100'), guarded),
		},
		turn('with a small write', 1.2, () => tool(at('0'))),
		turn('that reads a 200 kB mail', 1.3, () => tool(at('0/200000'), 'GET')),
		{
			...{ name: 'One call on the gates beside 300 other nodes', atMost: 2, calls: 1, times: 5 },
			flow: (guarded) => crowdedFlow(at('0'), guarded),
		},
	];
	let sent = 0;
	const notes = (count: number): Array<{ note: string }> =>
		Array.from({ length: count }, () => ({ note: `Call back in ${++sent} minutes` }));
	stage.model.on(
		'Calls:',
		({ prompt }) => ({
			toolCalls: notes(Number(prompt.slice(6))).map((args) => ({ name: 'act', arguments: args })),
		}),
		{ text: 'Done' },
	);

	async function timer(
		{ flow, calls, times }: Job,
		guarded: boolean,
	): Promise<() => Promise<number>> {
		const saved = await n8n.publish(flow(guarded));
		return async () => {
			const before = service.count();
			const took = await milliseconds(async () => {
				for (let i = 0; i < times; i++)
					await n8n.call(saved, { prompt: `Calls:${calls}`, rows: notes(calls) });
			});
			if (service.count() - before !== calls * times) throw new Error('Not every call ran');
			return took / times;
		};
	}
	try {
		for (const job of jobs) {
			yield await compare({
				name: `${job.name}, against unguarded`,
				target: { atMost: job.atMost },
				subject: await timer(job, true),
				against: await timer(job, false),
				unit: 'ms an execution',
				rounds: 7,
			});
		}
	} finally {
		await Promise.all([stage.stop(), service.stop(), n8n.stop()]);
	}
}
