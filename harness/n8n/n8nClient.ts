import { parse } from 'flatted';
import type { ExecutionStatus, INode } from 'n8n-workflow';
import { waitFor } from '../waitFor';
import { Execution, type ExecutionSummary } from './execution';
import { loadTemplate, type TemplateValues } from './template';
import type { Credential, WorkflowJson } from './workflow';

export interface Connection {
	url: string;
	cookie: string;
	/** N8N_USER_FOLDER. n8n keeps its files in `.n8n` under it. */
	folder: string;
	logFile: string;
}

export interface SavedWorkflow extends WorkflowJson {
	id: string;
	versionId: string;
}

export interface WebhookReply {
	status: number;
	headers: Headers;
	/** Parsed if it is JSON. */
	body: unknown;
}

/** An execution in one of these states does nothing more by itself. */
const atRest: ExecutionStatus[] = ['success', 'error', 'crashed', 'canceled', 'waiting'];

const isWebhook = (node: INode): boolean =>
	node.type === 'n8n-nodes-base.webhook' && !node.disabled;
const methodOf = (node: INode): string => String(node.parameters.httpMethod ?? 'GET');

/** Drives n8n through the REST API that its editor uses. */
export class N8nClient implements Connection {
	readonly url: string;
	readonly cookie: string;
	readonly folder: string;
	readonly logFile: string;

	constructor({ url, cookie, folder, logFile }: Connection) {
		this.url = url;
		this.cookie = cookie;
		this.folder = folder;
		this.logFile = logFile;
	}

	async rest<T>(method: string, path: string, body?: object): Promise<T> {
		const response = await fetch(`${this.url}/rest${path}`, {
			method,
			headers: { cookie: this.cookie, 'content-type': 'application/json' },
			body: body && JSON.stringify(body),
		});
		const text = await response.text();
		if (!response.ok)
			throw new Error(`${method} ${path}: ${response.status} ${text.slice(0, 2000)}`);
		return JSON.parse(text).data;
	}

	async createCredential(type: string, data: object, name = type): Promise<Credential> {
		const { id } = await this.rest<Credential>('POST', '/credentials', { name, type, data });
		return { id, name, type };
	}

	/** Saves a credential and presses its Test button. */
	async testCredential(type: string, data: object): Promise<{ status: string; message: string }> {
		const saved = await this.createCredential(type, data);
		return this.rest('POST', '/credentials/test', { credentials: { ...saved, data } });
	}

	/** Saves a draft. */
	createWorkflow({ name, nodes, connections, settings }: WorkflowJson): Promise<SavedWorkflow> {
		const body = { name, nodes, connections, settings: { executionOrder: 'v1', ...settings } };
		return this.rest('POST', '/workflows', body);
	}

	/** Saves and publishes a workflow, and waits until its triggers are live. */
	async publish(workflow: WorkflowJson): Promise<SavedWorkflow> {
		return await this.activate(await this.createWorkflow(workflow));
	}

	private async activate(saved: SavedWorkflow): Promise<SavedWorkflow> {
		await this.rest('POST', `/workflows/${saved.id}/activate`, { versionId: saved.versionId });
		await this.untilPublished(saved);
		await this.untilLive(saved);
		return saved;
	}

	/** Saves an edit of a published workflow, and publishes that. */
	async republish({ id, nodes, connections }: SavedWorkflow): Promise<SavedWorkflow> {
		const saved = await this.rest<SavedWorkflow>('PATCH', `/workflows/${id}`, {
			nodes,
			connections,
		});
		return await this.activate(saved);
	}

	/** Publishing is asynchronous. */
	private async untilPublished({ id, name }: SavedWorkflow): Promise<void> {
		await waitFor(`"${name}" to be published`, async () => {
			const response = await fetch(`${this.url}/rest/workflows/${id}/publication-status`, {
				headers: { cookie: this.cookie },
			});
			const text = await response.text();
			if (/"status":"(failed|partial)"/.test(text))
				throw new Error(`"${name}" was not published: ${text}`);
			return !text.includes('"status":"in_progress"');
		});
	}

	importTemplate(file: string, values?: TemplateValues): Promise<SavedWorkflow> {
		return this.publish(loadTemplate(file, values));
	}

	/** A CORS preflight tells whether a webhook is registered, and runs nothing. */
	async untilLive(workflow: SavedWorkflow): Promise<void> {
		for (const node of workflow.nodes.filter(isWebhook)) {
			await waitFor(`the webhook of "${workflow.name}"`, async () => {
				const { headers } = await fetch(this.webhookUrl(workflow, node.name), {
					method: 'OPTIONS',
					headers: { origin: this.url },
				});
				return headers.get('access-control-allow-methods')?.includes(methodOf(node));
			});
		}
	}

	webhookUrl(workflow: WorkflowJson, node?: string): string {
		return `${this.url}/webhook/${findWebhook(workflow, node).parameters.path}`;
	}

	/** Calls the workflow's first Webhook node, or the one named. `token` is sent as a bearer token. */
	async call(
		workflow: WorkflowJson,
		body?: unknown,
		options: { token?: string; headers?: Record<string, string>; node?: string } = {},
	): Promise<WebhookReply> {
		const response = await fetch(this.webhookUrl(workflow, options.node), {
			method: methodOf(findWebhook(workflow, options.node)),
			headers: {
				'content-type': 'application/json',
				...(options.token && { authorization: `Bearer ${options.token}` }),
				...options.headers,
			},
			body: JSON.stringify(body),
		});
		const { status, headers } = response;
		const text = await response.text();
		const isJson = text && headers.get('content-type')?.includes('json');
		return { status, headers, body: isJson ? JSON.parse(text) : text };
	}

	/** Runs a workflow as the editor does, from its first node or the trigger named, until it ends or waits. */
	async run(
		workflow: WorkflowJson | SavedWorkflow,
		trigger = workflow.nodes[0].name,
	): Promise<Execution> {
		const saved = 'versionId' in workflow ? workflow : await this.createWorkflow(workflow);
		const { executionId } = await this.rest<{ executionId: string }>(
			'POST',
			`/workflows/${saved.id}/run`,
			{
				triggerToStartFrom: { name: trigger },
			},
		);
		return this.awaitExecution(executionId);
	}

	async execution(id: string): Promise<Execution> {
		const found = await this.rest<ExecutionSummary & { data: string }>('GET', `/executions/${id}`);
		return new Execution(found, parse(found.data));
	}

	/** Waits for one of the states given. By default, until it ends or waits. */
	awaitExecution(id: string, states = atRest): Promise<Execution> {
		return waitFor(`execution ${id} to be ${states.join(' or ')}`, async () => {
			const execution = await this.execution(id);
			return states.includes(execution.status) && execution;
		});
	}

	/** The execution's searchable data, which n8n saves after its status. */
	awaitLabels(id: string): Promise<Record<string, string>> {
		return waitFor(`the labels of execution ${id}`, async () => {
			const { customData } = await this.rest<{ customData?: Record<string, string> }>(
				'GET',
				`/executions/${id}`,
			);
			return customData?.traceId !== undefined && customData.decision !== undefined && customData;
		});
	}

	/** Oldest first. */
	async executions(workflow: { id: string }): Promise<ExecutionSummary[]> {
		const filter = JSON.stringify({ workflowId: workflow.id });
		const found = new Map<string, ExecutionSummary>();
		for (const query = new URLSearchParams({ filter, limit: '100' }); ;) {
			const page = await this.rest<{ results: ExecutionSummary[]; nextCursor?: string }>(
				'GET',
				`/executions?${query}`,
			);
			for (const summary of page.results) found.set(summary.id, summary);
			if (!page.nextCursor) return [...found.values()].sort((a, b) => Number(a.id) - Number(b.id));
			query.set('cursor', page.nextCursor);
		}
	}

	/** Waits until the workflow has at least `count` executions, all in the states given. Oldest first. */
	async awaitExecutions(
		workflow: { id: string },
		count = 1,
		states = atRest,
	): Promise<Execution[]> {
		const summaries = await waitFor(
			`${count} executions to be ${states.join(' or ')}`,
			async () => {
				const all = await this.executions(workflow);
				return all.length >= count && all.every(({ status }) => states.includes(status)) && all;
			},
		);
		return Promise.all(summaries.map(({ id }) => this.execution(id)));
	}

	/** Presses Retry on a failed execution, and gives the new one. */
	async retry(id: string, { loadWorkflow = false } = {}): Promise<Execution> {
		const retried = await this.rest<{ id: string }>('POST', `/executions/${id}/retry`, {
			loadWorkflow,
		});
		return this.awaitExecution(retried.id);
	}
}

function findWebhook(workflow: WorkflowJson, name?: string): INode {
	const found = workflow.nodes.find((node) => (name ? node.name === name : isWebhook(node)));
	if (!found) throw new Error(`"${workflow.name}" has no node ${name ?? 'of type Webhook'}`);
	return found;
}
