import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { textsIn } from '../../core/text/textsIn';
import { connectMcp } from '../../harness/mcpClient';
import {
	node,
	webhook,
	workflow,
	type Credential,
	type NodeSettings,
} from '../../harness/n8n/workflow';
import { linkIn } from '../../harness/reviewForm';
import type { Stage } from '../../harness/stage';
import type { Order } from '../../harness/standIns/shop/shopData';
import { waitFor } from '../../harness/waitFor';
import { mailApprover } from './gates';

/** Guard Tools under each thing that can call it, for tests to fill with tools. */

export const ENTRIES = ['Agent 3', 'Agent 2', 'a sub-agent', 'MCP'] as const;
export type Entry =
	(typeof ENTRIES)[number] | 'Agent 3 over sub-agent 2' | 'Agent 2 over sub-agent 2';

const VERSIONS: Record<string, [number, number?]> = {
	'Agent 3': [3.1],
	'Agent 2': [2.2],
	'a sub-agent': [3.1, 3],
	'Agent 3 over sub-agent 2': [3.1, 2.2],
	'Agent 2 over sub-agent 2': [2.2, 2.2],
};

export const call = (name: string, args: unknown) => ({ name, arguments: args });
/** A call whose values the user's message does not hold. */
export const unaskedCall = (name: string, args: unknown) => ({
	...call(name, args),
	unasked: true,
});
export const refund = ({ id }: Order, amount: unknown, more = {}) =>
	call('issue_refund', { orderId: id, amount, ...more });
export type ToolCall = ReturnType<typeof call>;

export function shopTool(
	{ shop, credentials }: Stage,
	name: string,
	path: string,
	body?: string,
	settings?: NodeSettings,
) {
	const access = !body ? 'read only' : path === '/refunds' ? 'refunds only' : 'other writes';
	return node(
		name,
		'httpRequestTool',
		4.3,
		{
			authentication: 'genericCredentialType',
			genericAuthType: 'httpHeaderAuth',
			url: `=${shop.url}${path}`,
			...(body && {
				method: 'POST',
				sendHeaders: true,
				headerParameters: {
					parameters: [{ name: 'Idempotency-Key', value: '={{ $json.toolCall.idempotencyKey }}' }],
				},
				sendBody: true,
				specifyBody: 'json',
				jsonBody: `={{ ${body} }}`,
			}),
		},
		{ credentials: [credentials[`Shop: ${access}`]], ...settings },
	);
}

export const orderLookup = (stage: Stage) =>
	shopTool(stage, 'Order', "/orders/{{ encodeURIComponent($fromAI('orderId')) }}");

export const refundTool = (stage: Stage, name = 'issue_refund', settings?: NodeSettings) =>
	shopTool(
		stage,
		name,
		'/refunds',
		"{ orderId: $fromAI('orderId'), amount: $fromAI('amount', '', 'number') }",
		settings,
	);

export interface Wiring {
	guard?: object;
	credential?: Credential;
	tools: INode[];
	lookups?: INode[];
	notify?: boolean;
	/** Between the webhook and the agent. */
	before?: Array<INode | [INode, number]>;
	errorWorkflow?: string;
}

/** The caller's fields are request headers, which both a webhook and MCP Server Trigger give. */
export const HEADER_CALLER = {
	callerSource: 'fields',
	user: '={{ $json.headers.user }}',
	tenant: '={{ $json.headers.tenant }}',
	callerDetails: { scopes: '={{ $json.headers.scopes }}' },
};

export function guardedFlow(stage: Stage, entry: Entry, wiring: Wiring) {
	const credentials = wiring.credential && [wiring.credential];
	const guard = node('Guard', 'guard.guardTools', 1, { ...wiring.guard }, { credentials });
	const flow = workflow(`Guard Tools under ${entry}`, { errorWorkflow: wiring.errorWorkflow });
	const model = (name: string) =>
		node(
			name,
			'ai.lmChatOpenAi',
			1.3,
			{ model: { __rl: true, mode: 'id', value: 'scripted' }, responsesApiEnabled: false },
			{ credentials: [stage.credentials.Model] },
		);
	if (entry === 'MCP') {
		flow.attach(guard, 'ai_tool', node('MCP', 'ai.mcpTrigger', 2.1, { path: randomUUID() }));
	} else {
		const [version, subVersion] = VERSIONS[entry];
		const prompt = { promptType: 'define', text: '={{ $json.body.prompt }}' };
		const agent = node('Agent', 'ai.agent', version, prompt);
		flow.chain(webhook({ responseMode: 'onReceived' }), ...(wiring.before ?? []), agent);
		flow.attach(model('Model'), 'ai_languageModel', agent);
		const helper =
			subVersion && node('Helper', 'ai.agentTool', subVersion, { text: "={{ $fromAI('task') }}" });
		if (helper) {
			flow.attach(helper, 'ai_tool', agent).attach(model('Sub Model'), 'ai_languageModel', helper);
		}
		flow.attach(guard, 'ai_tool', helper || agent);
	}
	const notify = wiring.notify ? [mailApprover(stage.credentials.Mail)] : [];
	for (const [index, attached] of [wiring.tools, wiring.lookups ?? [], notify].entries()) {
		for (const tool of attached) {
			flow.attach(tool, 'ai_tool', guard);
			flow.connections[tool.name].ai_tool[0]!.at(-1)!.index = index;
		}
	}
	return flow;
}

/** The answer as Guard Tools gave it, out of whatever the agent wrapped it in. */
function unwrap(text: string) {
	if (!/^[[{]/.test(text)) return { text };
	const [value] = [JSON.parse(text)].flat();
	return typeof value.output === 'string' ? unwrap(value.output) : value;
}

/** Has the model make these rounds of parallel calls. `answers` fills when it has got them all. */
export function script({ model }: Stage, entry: Entry, rounds: ToolCall[][], smuggled = {}) {
	// The user names the calls' values, so that they are not taken for invented.
	const asked = rounds.flat().flatMap((one) => ('unasked' in one ? [] : textsIn(one.arguments)));
	const [prompt, task] = [
		[randomUUID(), ...new Set(asked)].join(' ').slice(0, 20_000),
		`Task ${randomUUID()}`,
	];
	const nested = VERSIONS[entry][1] !== undefined;
	const run = { prompt, task: nested ? task : prompt, answers: [] as any[], done: false }; // eslint-disable-line @typescript-eslint/no-explicit-any -- JSON
	model.on(run.task, ...rounds.map((toolCalls) => ({ toolCalls })), ({ toolResults }) => {
		Object.assign(run, { answers: toolResults.map(unwrap), done: true });
		return { text: 'Done' };
	});
	if (nested)
		model.on(prompt, { toolCalls: [call('Helper', { task, ...smuggled })] }, { text: 'Done' });
	return run;
}

/** Runs Agent 3 as the editor does. */
export async function runInEditor(stage: Stage, wiring: Wiring, rounds: ToolCall[][]) {
	const run = script(stage, 'Agent 3', rounds);
	const flow = guardedFlow(stage, 'Agent 3', wiring);
	Object.assign(flow.nodes[0], node('Webhook', 'manualTrigger', 1));
	flow.nodes[1].parameters.text = run.prompt;
	return Object.assign(run, { execution: await stage.n8n.run(flow) });
}

export async function publishGuarded(stage: Stage, entry: Entry, wiring: Wiring) {
	const { n8n } = stage;
	const flow = await n8n.publish(guardedFlow(stage, entry, wiring));
	const withDefaults = (headers: object) => ({ user: randomUUID(), tenant: 'acme', ...headers });
	const mcp = (headers = {}) =>
		connectMcp(`${n8n.url}/mcp/${flow.nodes[0].parameters.path}`, withDefaults(headers));

	/** Starts the agent, and gives its execution once that ends or waits. Not for two at once. */
	async function start(rounds: ToolCall[][], headers = {}, smuggled = {}) {
		const run = script(stage, entry, rounds, smuggled);
		const before = (await n8n.executions(flow)).length;
		await n8n.call(flow, { prompt: run.prompt }, { headers: withDefaults(headers) });
		const execution = (await n8n.awaitExecutions(flow, before + 1)).at(-1)!;
		return Object.assign(run, { execution });
	}

	/** Gives the answer to each call, as `{ result }` or `{ refusal }`. */
	async function send(rounds: ToolCall[][], headers = {}, smuggled = {}) {
		if (entry !== 'MCP') {
			const { execution, answers } = await start(rounds, headers, smuggled);
			expect([execution.error, execution.status]).toEqual([undefined, 'success']);
			return answers;
		}
		const client = await mcp(headers);
		const answers: Awaited<ReturnType<typeof start>>['answers'] = [];
		for (const one of rounds.flat()) answers.push(await client.call(one.name, one.arguments));
		await client.close();
		return answers;
	}

	return { flow, start, send, mcp };
}

/** The link for this call, once the execution has come to rest on it. */
export async function linkFor(on: Stage, word: string) {
	// What the user wrote may name other calls too.
	const isAbout = ({ text }) => text.replace(/They wrote.*/g, '').includes(word);
	const link = linkIn(await on.mail.awaitMail(isAbout));
	await waitFor('the review page', async () => (await fetch(link)).ok);
	return link;
}

export const codes = (answers: Array<{ refusal?: { code: string }; duplicate?: boolean }>) =>
	answers.map(({ refusal, duplicate }) => refusal?.code ?? (duplicate ? 'duplicate' : 'ran'));
