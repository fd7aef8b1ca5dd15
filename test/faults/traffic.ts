import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import type { N8nClient, SavedWorkflow } from '../../harness/n8n/n8nClient';
import { listen, sendJson } from '../../harness/standIns/listen';
import {
	startModel,
	type ModelReply,
	type ModelRequest,
} from '../../harness/standIns/scriptedModel';
import { isAgent, type Delivery, type Flow } from './plan';
import type { Workflows } from './workflows';

const PATIENCE_MS = 180_000;

interface Answer {
	refusal?: { code: string };
	result?: { refundId?: string };
}

export interface Reply {
	request: string;
	traceId: string;
	flow: Flow;
	/** The last that it was told. Absent if the execution failed, died or still waits. */
	answer?: Answer;
}

/** One execution. */
export interface Sent {
	/** Of each delivery. Those of one agent are equal. */
	traces: string[];
	ended: Promise<void>;
	/** In queue mode, n8n never answers for an execution that was stopped or ran out of time. */
	hangUp(): void;
}

const newTrace = (): string => randomBytes(16).toString('hex');

/** The callers. They send through n8n's webhooks, and keep what they were told. */
export class Traffic {
	sent = 0;
	executions = 0;
	readonly replies: Reply[] = [];
	/** By trace. */
	readonly inFlight = new Map<string, Promise<void>>();
	/** Nothing is sent until this resolves, so that a delivery which counts has an n8n to reach. */
	open: Promise<unknown> = Promise.resolve();
	readonly #running = new Set<Promise<void>>();
	readonly #byTrace = new Map<string, Reply>();
	readonly #gathered = new Map<Flow, Delivery[]>();

	constructor(
		private readonly n8n: N8nClient,
		private readonly workflows: Workflows,
		private readonly batch: number,
	) {}

	/** Where workflows post their answers, and the model that makes an agent's calls and hears its answers. */
	async listen() {
		const told = await listen(
			createServer(async (request, response) => {
				const answers = (await json(request).catch(() => [])) as Array<[string, string?, string?]>;
				for (const [traceId, code, refundId] of answers)
					this.#hear(traceId, code ? { refusal: { code } } : { result: { refundId } });
				sendJson(response, 200, {});
			}),
		);
		const model = await startModel((request) => this.#asModel(request));
		const stop = () => Promise.all([told.stop(), model.stop()]);
		return { url: `http://127.0.0.1:${told.port}`, model: model.credential, stop };
	}

	/** Sends the deliveries of each burst together, until the bursts end or `enough` says so. */
	async send(bursts: Iterable<Delivery[]>, enough = (): boolean => false): Promise<void> {
		const atOnce = this.batch > 1 ? 8 : 16;
		for (const burst of bursts) {
			for (const delivery of burst) this.#gather(delivery);
			while (this.#running.size >= atOnce) await Promise.race(this.#running);
			await this.open;
			if (enough()) break;
		}
		for (const flow of this.#gathered.keys()) this.#flush(flow);
		await Promise.all(this.#running);
	}

	start(
		deliveries: Delivery[],
		to: SavedWorkflow = this.workflows.flows[deliveries[0].flow]!,
	): Sent {
		const shared = isAgent(deliveries[0].flow) ? newTrace() : undefined;
		const rows = deliveries.map(({ intent, amount, flow }) => {
			const { request, conversation = request, user, tenant, orderId } = intent;
			const reply = { request, flow, traceId: shared ?? newTrace() };
			this.replies.push(reply);
			if (!shared || deliveries.length === 1) this.#byTrace.set(reply.traceId, reply);
			const more =
				intent.tool === 'issue_refund'
					? { ref: request }
					: { note: intent.reworded ? `Goodwill, said ${this.replies.length} ways` : 'Goodwill' };
			const call = { tool: intent.tool, arguments: { orderId, amount, ...more } };
			return { call, request: conversation, user, tenant, traceId: reply.traceId };
		});
		const traces = rows.map(({ traceId }) => traceId);
		const line = new AbortController();
		const ended: Promise<void> = fetch(this.n8n.webhookUrl(to), {
			method: 'POST',
			headers: { 'content-type': 'application/json' },
			body: JSON.stringify({
				rows: shared ? [{ ...rows[0], prompt: JSON.stringify(rows) }] : rows,
			}),
			signal: AbortSignal.any([line.signal, AbortSignal.timeout(PATIENCE_MS)]),
		})
			.then((response) => response.text())
			.catch(() => undefined)
			.then(() => {
				this.#running.delete(ended);
				for (const trace of traces) this.inFlight.delete(trace);
			});
		this.sent += rows.length;
		this.executions++;
		this.#running.add(ended);
		for (const trace of traces) this.inFlight.set(trace, ended);
		return { traces, ended, hangUp: () => line.abort() };
	}

	/** A review page with one request on it is all that the approver knows how to read. */
	#gather(delivery: Delivery): void {
		const { flow } = delivery;
		const asks = ({ intent }: Delivery): boolean => intent.decision !== undefined;
		if (asks(delivery) && this.#gathered.get(flow)?.some(asks)) this.#flush(flow);
		// With no key, two calls in one execution are two wishes, and no redelivery.
		const isTwin = ({ intent }: Delivery): boolean => intent === delivery.intent;
		if (delivery.intent.tool === 'give_credit' && this.#gathered.get(flow)?.some(isTwin))
			this.#flush(flow);
		const gathered = [...(this.#gathered.get(flow) ?? []), delivery];
		this.#gathered.set(flow, gathered);
		if (gathered.length >= this.batch || isAgent(flow)) this.#flush(flow);
	}

	#flush(flow: Flow): void {
		this.start(this.#gathered.get(flow)!);
		this.#gathered.delete(flow);
	}

	#hear(traceId: string, answer: Answer): void {
		const reply = this.#byTrace.get(traceId);
		if (reply) reply.answer = answer;
	}

	#asModel({ prompt, turn, toolResults }: ModelRequest): ModelReply {
		const rows: Array<{ traceId: string; call: { tool: string; arguments: object } }> =
			JSON.parse(prompt);
		if (turn === 0)
			return {
				toolCalls: rows.map(({ call }) => ({ name: call.tool, arguments: call.arguments })),
			};
		const [{ refusal, result }]: Answer[] = /^[[{]/.test(toolResults[0])
			? [JSON.parse(toolResults[0])].flat()
			: [{}];
		if (refusal) this.#hear(rows[0].traceId, { refusal });
		else if (result) this.#hear(rows[0].traceId, { result: { refundId: result.refundId } });
		return { text: 'Done' };
	}
}
