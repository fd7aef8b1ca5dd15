import { setTimeout as sleep } from 'node:timers/promises';
import type { N8nClient } from '../../harness/n8n/n8nClient';
import type { Shop } from '../../harness/standIns/shop/startShop';
import { waitFor } from '../../harness/waitFor';
import { atOnce, type Delivery, type Flow, type Plan } from './plan';
import type { Traffic } from './traffic';
import { PAY_TIMEOUT_MS, refundFlows, type Workflows } from './workflows';

const CALLS = 3;
const MORE_TRIES = 10;
const RETRY_PATIENCE_MS = 30_000;

/** An execution that was ended while its first payments hung, as many as it sends at once. */
export interface Interruption {
	how: 'Stop' | 'time-out';
	flow: Flow;
	traces: string[];
	/** Of its calls, in order. */
	orders: string[];
}

/** What people and n8n do to executions, short of killing a process. */
export class Disturbances {
	readonly interruptions: Interruption[] = [];
	/** Traces that were sent while the stop switch covered their user. */
	readonly switchedOff: string[] = [];
	/** The executions that n8n's Retry began. */
	readonly retries: string[] = [];
	readonly #pressed = new Set<string>();

	constructor(
		private readonly n8n: N8nClient,
		private readonly shop: Shop,
		private readonly plan: Plan,
		private readonly traffic: Traffic,
		private readonly workflows: Workflows,
	) {}

	/** Each of them on each flow, beside the ordinary traffic. */
	async round(): Promise<void> {
		await Promise.all([
			...this.plan.flows.flatMap((flow) => [this.#stop(flow), this.#timeOut(flow)]),
			this.#switchOff(),
			this.#breakLookup(),
		]);
		const [flow] = this.plan.flows;
		await this.#untilLanded('Stop', () => this.#stop(flow));
		await this.#untilLanded('time-out', () => this.#timeOut(flow));
		await this.retryFailed();
	}

	/** On a busy machine every try of a round may miss the payment that hangs. */
	async #untilLanded(how: Interruption['how'], strike: () => Promise<void>): Promise<void> {
		const paid = (order: string): boolean =>
			this.shop.requests.some(({ body }) => body.orderId === order);
		const landed = (): boolean =>
			this.interruptions.some(
				(one) => one.how === how && one.orders.some(paid) && !one.orders.every(paid),
			);
		for (let tries = 0; tries < MORE_TRIES && !landed(); tries++) await strike();
	}

	/** Presses Retry on every execution that ended badly, whatever it had done. n8n refuses some. */
	async retryFailed(): Promise<void> {
		for (const { id: workflowId } of refundFlows(this.workflows)) {
			const filter = JSON.stringify({ workflowId, status: ['error', 'crashed', 'canceled'] });
			const query = new URLSearchParams({ filter, limit: '100' });
			const { results } = await this.n8n.rest<{ results: Array<{ id: string; retryOf?: string }> }>(
				'GET',
				`/executions?${query}`,
			);
			const fresh = results.filter(({ id, retryOf }) => !retryOf && !this.#pressed.has(id));
			this.retries.push(...results.filter(({ retryOf }) => retryOf).map(({ id }) => id));
			await Promise.all(fresh.map(({ id }) => this.#retry(id)));
		}
	}

	async #retry(id: string): Promise<void> {
		this.#pressed.add(id);
		const retry = this.n8n.rest<{ id: string }>('POST', `/executions/${id}/retry`, {}).then(
			(begun) => this.retries.push(begun.id),
			() => undefined,
		);
		// In queue mode n8n never answers if the retry times out in its turn.
		await Promise.race([retry, sleep(RETRY_PATIENCE_MS, undefined, { ref: false })]);
	}

	#hanging(flow: Flow): { deliveries: Delivery[]; orders: string[] } {
		const deliveries = this.plan.errand(flow, atOnce(flow) + CALLS - 1);
		const orders = deliveries.map(({ intent }) => intent.orderId);
		for (const order of orders.slice(0, atOnce(flow)))
			this.shop.faults.next(order, 'commitThenHang');
		return { deliveries, orders };
	}

	async #stop(flow: Flow): Promise<void> {
		const { deliveries, orders } = this.#hanging(flow);
		const { traces, ended, hangUp } = this.traffic.start(deliveries);
		let hasEnded = false;
		void ended.then(() => (hasEnded = true));
		const payment = () => this.shop.requests.findLast(({ body }) => body.orderId === orders[0]);
		await waitFor('a payment to hang', () => hasEnded || payment(), 600_000);
		if (hasEnded) return;
		const givenUp = sleep(PAY_TIMEOUT_MS);
		const began = performance.now();
		const stopped = await this.n8n
			.rest('POST', `/executions/${payment()!.body.execution}/stop`)
			.then(
				() => true,
				() => false,
			);
		// On a busy machine the press may come after the payment was given up, and the next has begun.
		if (stopped && performance.now() - began < PAY_TIMEOUT_MS / 2)
			this.interruptions.push({ how: 'Stop', flow, traces, orders });
		await givenUp;
		if (stopped) hangUp();
	}

	async #timeOut(flow: Flow): Promise<void> {
		const { deliveries, orders } = this.#hanging(flow);
		const hasty = this.workflows.hasty[flow]!;
		const ends = async (): Promise<number> =>
			(await this.n8n.executions(hasty)).filter(
				({ status }) => !['new', 'running'].includes(status),
			).length;
		const before = await ends();
		const { traces, hangUp } = this.traffic.start(deliveries, hasty);
		await waitFor('the time-out', async () => (await ends()) > before, 600_000);
		hangUp();
		this.interruptions.push({ how: 'time-out', flow, traces, orders });
	}

	async #switchOff(): Promise<void> {
		const user = `stopped-${this.plan.intents.size}`;
		const turn = async (node: string): Promise<void> => {
			const { status, body } = await this.n8n.call(this.workflows.stopSwitch!, { user }, { node });
			if (status !== 200) throw new Error(`The stop switch failed: ${JSON.stringify(body)}`);
		};
		await turn('On');
		const sent = this.plan.flows.map((flow) => this.traffic.start(this.plan.errand(flow, 1, user)));
		await Promise.all(sent.map(({ ended }) => ended));
		this.switchedOff.push(...sent.flatMap(({ traces }) => traces));
		await turn('Off');
	}

	/** Gives Retry an execution that failed between two gates. */
	async #breakLookup(): Promise<void> {
		const deliveries = this.plan.errand('nextNodes', CALLS);
		this.shop.faults.next(`GET /orders/${deliveries[1].intent.orderId}`, 'drop');
		await this.traffic.start(deliveries).ended;
	}
}
