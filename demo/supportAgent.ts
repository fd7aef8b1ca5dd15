import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '../core/base/json';
import type { Execution } from '../harness/n8n/execution';
import type { SavedWorkflow } from '../harness/n8n/n8nClient';
import { TEMPLATE_FOLDER, type Stage } from '../harness/stage';
import type { Customer } from '../harness/standIns/shop/shopData';
import { waitFor } from '../harness/waitFor';

const SCOPES = 'orders:read support:write profile:write billing:refund:write mail:send';

export type ToolCall = [tool: string, args: JsonObject];

export interface Talk {
	execution: Execution;
	/** What the model sent to Guard Tools, in order. */
	calls: JsonObject[];
	/** What it was told of each call that has ended. */
	answers: JsonObject[];
	/** Each call's refusal code, or `confirmed`, `duplicate` or `approval_pending`. */
	decisions: string[];
}

const keyLine = (pem: string): string => /BEGIN PUBLIC KEY-+\s+(\S+)/.exec(pem)![1];

/** The customer operations template, trusting this shop's sandbox. */
export async function publishSupportAgent(
	stage: Stage,
	edits: Record<string, string> = {},
): Promise<SavedWorkflow> {
	const registry = readFileSync(
		join(TEMPLATE_FOLDER, 'registries/customer-operations.yaml'),
		'utf8',
	);
	const replace = { ...edits, [keyLine(registry)]: keyLine(stage.shop.sandboxPublicKey) };
	return await stage.publish('customer-operations.json', { replace });
}

/** Has the scripted model answer a message with these calls, one in each turn. */
export function script({ model }: Stage, message: string, ...calls: ToolCall[]): void {
	const turns = calls.map(([name, args]) => ({ toolCalls: [{ name, arguments: args }] }));
	model.on(message, ...turns, { text: 'I have done what I can.' });
}

export function readTalk(execution: Execution): Talk {
	if (execution.error) throw new Error(execution.error);
	const runs = execution.data.resultData.runData['Guard Tools'] ?? [];
	const calls = runs.flatMap(({ inputOverride }) => inputOverride?.ai_tool[0]?.[0].json ?? []);
	const answers = runs.flatMap(({ data }) => data?.ai_tool?.[0]?.[0]?.json ?? []) as JsonObject[];
	const decisions = answers.map(({ refusal, duplicate }) =>
		refusal ? String((refusal as JsonObject).code) : duplicate ? 'duplicate' : 'confirmed',
	);
	if (execution.status === 'waiting') decisions.push('approval_pending');
	return { execution, calls: calls as JsonObject[], answers, decisions };
}

/** A paused agent sends no answer that could name its execution, so it is found by the request's key. */
async function executionWith(
	{ n8n }: Stage,
	flow: SavedWorkflow,
	key: string,
	others: Set<string>,
): Promise<Execution | undefined> {
	for (const { id, status } of await n8n.executions(flow)) {
		if (others.has(id) || status === 'new' || status === 'running') continue;
		const execution = await n8n.execution(id);
		if (JSON.stringify(execution.items('Customer Message')).includes(key)) return execution;
		others.add(id);
	}
	return undefined;
}

/** Sends one message as a customer, and waits until the agent has ended or paused. */
export async function talk(
	stage: Stage,
	flow: SavedWorkflow,
	{ id: sub, tenant }: Customer,
	message: string,
	scope: string = SCOPES,
): Promise<Talk> {
	const key = randomUUID();
	const token = stage.token({ sub, tenant, scope, clearance: 'pii financial' });
	const others = new Set((await stage.n8n.executions(flow)).map(({ id }) => id));
	const hangUp = new AbortController();
	const request = fetch(stage.n8n.webhookUrl(flow), {
		method: 'POST',
		headers: {
			authorization: `Bearer ${token}`,
			'content-type': 'application/json',
			'idempotency-key': key,
		},
		body: JSON.stringify({ message }),
		signal: hangUp.signal,
	}).catch(() => undefined);
	try {
		return readTalk(
			await waitFor('the agent to end or pause', () => executionWith(stage, flow, key, others)),
		);
	} finally {
		hangUp.abort();
		await request;
	}
}
