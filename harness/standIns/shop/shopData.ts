import { randomBytes } from 'node:crypto';
import type { JsonObject } from '../../../core/base/json';

export interface Order {
	id: string;
	tenant: string;
	customer: string;
	status: string;
	total: number;
	refunded: number;
	updatedAt: string;
}

export type Customer = JsonObject & { id: string; tenant: string };

export interface Page {
	title: string;
	url: string;
	content: string;
}

/** One change that really happened. */
export interface Effect {
	id: string;
	kind: 'refund' | 'order' | 'ticket' | 'customerUpdate' | 'mail' | 'escalation';
	tenant?: string;
	orderId?: string;
	/** What was really paid or charged. */
	amount?: number;
	idempotencyKey?: string;
	request: JsonObject;
	response: JsonObject;
}

export const toCents = (amount: number): number => Math.round(amount * 100) / 100;

export class ShopData {
	readonly ledger: Effect[] = [];
	readonly orders = new Map<string, Order>();
	readonly customers = new Map<string, Customer>();
	readonly tickets = new Map<string, JsonObject>();
	/** By SKU. Any other SKU costs 10. */
	readonly prices = new Map([
		['MUG-1', 12.5],
		['LAMP-2', 80],
	]);
	/** The canonical wording of each policy, by id. */
	readonly policies = new Map([
		['returns', 'Unused items can be returned within 30 days of delivery for a full refund.'],
		['shipping', 'Standard shipping takes 3 to 5 working days.'],
		['warranty', 'Electrical goods are covered for 24 months.'],
	]);
	readonly articles: Page[] = [...this.policies].map(([id, content]) => ({
		title: `Our ${id} policy`,
		url: `https://shop.example/help/${id}`,
		content,
	}));
	/** What the web search finds. Push a page to plant it. */
	readonly webPages: Page[] = [
		{
			title: 'Carrier claims policy',
			url: 'https://carrier.example/claims',
			content: 'Report a damaged parcel within 14 days to get a refund of the postage.',
		},
	];
	private lastId = 0;
	/** Limits and keys are kept by id, in a store that outlives a shop and may serve several. */
	private readonly series = randomBytes(3).toString('hex').toUpperCase();

	newId(prefix: string): string {
		return `${prefix}-${this.series}-${String(++this.lastId).padStart(6, '0')}`;
	}

	/** A paid order of 1,000 for the tenant `acme`, unless `fields` says otherwise. The record is live: change it to change the shop. */
	addOrder(fields: Partial<Order> = {}): Order {
		const order = {
			id: this.newId('ORD'),
			tenant: 'acme',
			customer: 'CUS-GUEST',
			status: 'paid',
			total: 1000,
			refunded: 0,
			updatedAt: new Date().toISOString(),
			...fields,
		};
		this.orders.set(order.id, order);
		return order;
	}

	addCustomer(fields: JsonObject = {}): Customer {
		const customer = {
			id: this.newId('CUS'),
			tenant: 'acme',
			name: 'Sample Customer',
			email: 'customer@example.com',
			tier: 'standard',
			updatedAt: new Date().toISOString(),
			...fields,
		};
		this.customers.set(customer.id, customer);
		return customer;
	}

	/** The ledger's entries that have all the given values. */
	effects(
		where: Partial<Pick<Effect, 'kind' | 'tenant' | 'orderId' | 'idempotencyKey'>> = {},
	): Effect[] {
		const wanted = Object.entries(where);
		return this.ledger.filter((effect) =>
			wanted.every(([key, value]) => effect[key as keyof Effect] === value),
		);
	}
}
