import { randomBytes } from 'node:crypto';
import type { N8nClient } from '../../harness/n8n/n8nClient';
import { refundCall } from '../n8n/gates';
import type { Delivery } from './plan';
import type { Workflows } from './workflows';

const AT_ONCE = 16;
const PATIENCE_MS = 90_000;

export interface Reply {
	request: string;
	traceId: string;
	/** Absent if the execution failed, died or began to wait. */
	answer?: { refusal?: { code: string }; result?: { refundId?: string } };
}

/** The callers. They send through n8n's webhooks, and keep what they were told. */
export class Traffic {
	sent = 0;
	readonly replies: Reply[] = [];
	/** By trace. */
	readonly inFlight = new Map<string, Promise<void>>();
	/** Nothing is sent until this resolves, so that a delivery which counts has an n8n to reach. */
	open: Promise<unknown> = Promise.resolve();

	constructor(
		private readonly n8n: N8nClient,
		private readonly workflows: Workflows,
	) {}

	/** Sends the deliveries of each burst together, until the bursts end or `enough` says so. */
	async send(bursts: Iterable<Delivery[]>, enough = (): boolean => false): Promise<void> {
		for (const burst of bursts) {
			for (const delivery of burst) this.#start(delivery);
			while (this.inFlight.size >= AT_ONCE) await Promise.race(this.inFlight.values());
			await this.open;
			if (enough()) break;
		}
		await Promise.all(this.inFlight.values());
	}

	#start({ intent, amount, flow }: Delivery): void {
		const { request, user, tenant, orderId } = intent;
		const traceId = randomBytes(16).toString('hex');
		const replied = fetch(this.n8n.webhookUrl(this.workflows[flow]), {
			method: 'POST',
			headers: { 'content-type': 'application/json' },
			body: JSON.stringify({ call: refundCall(orderId, amount), request, user, tenant, traceId }),
			signal: AbortSignal.timeout(PATIENCE_MS),
		})
			.then((response) => response.json() as Promise<Reply['answer']>)
			.catch(() => undefined)
			.then((body) => {
				const answer = body?.refusal || body?.result ? body : undefined;
				this.replies.push({ request, traceId, answer });
				this.inFlight.delete(traceId);
			});
		this.sent++;
		this.inFlight.set(traceId, replied);
	}
}
