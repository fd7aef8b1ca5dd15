import { hash } from 'node:crypto';
import type { Effect, ShopData } from '../../harness/standIns/shop/shopData';

/** The most that one user may be refunded, over all orders. */
export const USER_BUDGET = 1000;

/** One thing that a customer wants. However often it is delivered, it may be paid once at most. */
export interface Intent {
	request: string;
	/** The Request ID that the caller sends, where several intents share one. */
	conversation?: string;
	/** `issue_refund` has a key. `give_credit` has none, so only its Request ID tells a redelivery. */
	tool: 'issue_refund' | 'give_credit';
	/** Each delivery of it is worded anew, as a model would. */
	reworded?: boolean;
	user: string;
	tenant: string;
	orderId: string;
	/** More than one: its deliveries disagree. */
	amounts: number[];
	/** What must hold for it to be paid. The plan says so, and not the guard. */
	payable: 'always' | 'never' | 'ifApproved';
	decision?: 'approve' | 'edit' | 'reject' | 'ignore';
}

/** Intents that arrive together, and how many of them must be paid in the end. */
export interface Scene {
	intents: Intent[];
	owed: number;
}

/** Gives how many payments the ledger still owes a scene. */
export function owedBy(ledger: Effect[]): (scene: Scene) => number {
	const paid = new Set(ledger.map(({ request }) => request.request));
	return ({ intents, owed }) =>
		Math.max(0, owed - intents.filter(({ request }) => paid.has(request)).length);
}

/** The gates in both modes, Run Tool Call, and Guard Tools under two versions of AI Agent. */
export const FLOWS = ['nextNodes', 'subWorkflow', 'runToolCall', 'agent3', 'agent2'] as const;
export type Flow = (typeof FLOWS)[number];
export const isAgent = (flow: Flow): boolean => flow.startsWith('agent');

/** The bound on Run Tool Call and Guard Tools. */
export const CALLS_AT_ONCE = 4;
export const atOnce = (flow: Flow): number =>
	flow === 'runToolCall' || flow === 'agent2' ? CALLS_AT_ONCE : 1;

/** How many in 12 deliveries go to each, when each is an execution. */
const SHARES: Record<Flow, number> = {
	nextNodes: 4,
	subWorkflow: 3,
	runToolCall: 3,
	agent3: 1,
	agent2: 1,
};

export interface Delivery {
	intent: Intent;
	amount: number;
	flow: Flow;
}

/** An endless series of bursts of deliveries. The same seed gives the same series. */
export class Plan {
	readonly scenes: Scene[] = [];
	readonly intents = new Map<string, Intent>();
	/** Those that need a person, by order. */
	readonly asking = new Map<string, Intent>();
	/** Whether the series has come round to every kind of call. */
	complete = false;
	/** Those that are published. */
	flows: Flow[] = [];
	/** False while an earlier release is installed, which may pay a reworded redelivery again. */
	rewords = true;
	#draws = 0;

	constructor(
		private readonly shop: ShopData,
		private readonly seed: number,
		/** The most calls in one execution. An agent has one caller, and so gets no batch. */
		private readonly batch = 1,
	) {}

	*bursts(): Generator<Delivery[]> {
		const series: Scene[] = [];
		for (; ; this.complete = true) {
			const deck = this.#deck();
			while (deck.length > 0) {
				const scene = deck.splice(this.#below(deck.length), 1)[0]();
				this.scenes.push(scene);
				series.push(scene);
				const copies = scene.intents.length > 1 ? 1 : 1 + this.#below(3);
				yield scene.intents.flatMap((intent) => this.deliveries(intent, copies));
				// A late redelivery meets its first in any state: running, waiting, unknown or done.
				const { intents } = series.at(-1 - this.#below(Math.min(series.length, 30)))!;
				if (this.#below(2)) yield this.deliveries(intents[this.#below(intents.length)], 1);
			}
		}
	}

	deliveries(intent: Intent, copies: number): Delivery[] {
		const weight = (flow: Flow): number =>
			SHARES[flow] * (isAgent(flow) ? 1 : Math.ceil(this.batch / 2));
		const lots = this.flows.flatMap((flow) => Array<Flow>(weight(flow)).fill(flow));
		return Array.from({ length: copies }).flatMap(() =>
			intent.amounts.map((amount) => ({ intent, amount, flow: lots[this.#below(lots.length)] })),
		);
	}

	/** Small refunds for one user in one request, outside the series. Each must be paid in the end. */
	errand(flow: Flow, size: number, user?: string): Delivery[] {
		const conversation = `errand-${this.intents.size}`;
		const fields = { amounts: [10], conversation, user: user ?? conversation };
		const intents = Array.from({ length: size }, () => this.#intent(fields));
		this.scenes.push({ intents, owed: size });
		return intents.map((intent) => ({ intent, amount: 10, flow }));
	}

	#deck(): Array<() => Scene> {
		const small = (): number => (100 + this.#below(40_000)) / 100;
		const one = (owed: number, fields: Partial<Intent>): Scene => ({
			intents: [this.#intent(fields)],
			owed,
		});
		const large = (owed: number, decision: Intent['decision']): Scene =>
			one(owed, { amounts: [600 + this.#below(300)], payable: 'ifApproved', decision });
		const crowd = (owed: number, size: number, fields: Partial<Intent>): Scene => ({
			intents: Array.from({ length: size }, () => this.#intent(fields)),
			owed,
		});
		const credit = (): Partial<Intent> => ({ tool: 'give_credit', reworded: this.rewords });
		return [
			// An execution holds at most one call that asks, so batches need more that do not.
			...Array(Math.max(8, this.batch * 4)).fill(() => one(1, { amounts: [small()] })),
			...Array(4).fill(() => large(1, 'approve')),
			...Array(Math.max(3, this.batch)).fill(() => one(1, { amounts: [small()], ...credit() })),
			() => one(1, { amounts: [600], payable: 'ifApproved', decision: 'approve', ...credit() }),
			// One customer who wants the very same thing three times.
			() =>
				crowd(3, 3, {
					tool: 'give_credit',
					amounts: [3.5],
					user: `regular-${this.scenes.length}`,
					orderId: this.shop.addOrder({ total: 500 }).id,
				}),
			() => large(1, 'edit'),
			() => large(0, 'reject'),
			() => large(0, 'ignore'),
			() => one(1, { amounts: [small(), 450] }),
			() => one(0, { amounts: [small()], tenant: 'someone-else', payable: 'never' }),
			() => one(0, { amounts: [1000.01], payable: 'never' }),
			() => one(0, { amounts: [-small()], payable: 'never' }),
			() => crowd(5, 7, { amounts: [99], orderId: this.shop.addOrder({ total: 500 }).id }),
			() => crowd(2, 4, { amounts: [USER_BUDGET * 0.4], user: `regular-${this.scenes.length}` }),
		];
	}

	#intent(fields: Partial<Intent>): Intent {
		const request = `request-${this.intents.size + 1}`;
		const intent: Intent = {
			request,
			tool: 'issue_refund',
			user: `user-of-${request}`,
			tenant: 'acme',
			orderId: fields.orderId ?? this.shop.addOrder({ total: 1000 }).id,
			amounts: [],
			payable: 'always',
			...fields,
		};
		this.intents.set(request, intent);
		if (intent.decision) this.asking.set(intent.orderId, intent);
		return intent;
	}

	#below(bound: number): number {
		return hash('sha256', `plan:${this.seed}:${this.#draws++}`, 'buffer').readUInt32BE() % bound;
	}
}
