import { isObject, type Json, type JsonObject } from '../../../core/base/json';
import { found, type RouteInput, type Write, type WriteRoutes } from './route';
import { toCents, type ShopData } from './shopData';

const otherTenant = 'someone-else';
const now = (): string => new Date().toISOString();
const text = (value?: Json): string | undefined => (typeof value === 'string' ? value : undefined);

/** The shop checks neither balances nor tenants, so its ledger shows whatever a guard let through. */
export function writeRoutes(shop: ShopData): WriteRoutes {
	return {
		'POST /refunds': ({ body }) => refund(shop, body),
		'POST /orders': ({ body }) => createOrder(shop, body),
		'PATCH /customers/:id': (input) => updateCustomer(shop, input),
		'POST /tickets': ({ body }) => {
			const id = shop.newId('TIC');
			const ticket = { ...body, ticketId: id, status: 'open' };
			return {
				effect: { id, kind: 'ticket', tenant: text(body.tenant), response: ticket },
				commit: () => shop.tickets.set(id, { ...ticket, id }),
			};
		},
		'POST /mail': ({ body }) => message('mail', 'messageId', shop.newId('MSG'), body),
		'POST /escalations': ({ body }) =>
			message('escalation', 'escalationId', shop.newId('ESC'), body),
	};
}

function message(
	kind: 'mail' | 'escalation',
	idField: string,
	id: string,
	body: JsonObject,
): Write {
	const tenant = text(body.tenant);
	return { effect: { id, kind, tenant, response: { [idField]: id, ...(tenant && { tenant }) } } };
}

function refund(shop: ShopData, body: JsonObject): Write {
	// A refund of an order that does not exist is paid too, so that the ledger shows it.
	const orderId = String(body.orderId);
	const order = shop.orders.get(orderId);
	const id = shop.newId('REF');
	const amount = Number(body.amount);
	const response: JsonObject = { refundId: id, orderId, amount, tenant: order?.tenant ?? null };
	const effect: Write['effect'] = {
		id,
		kind: 'refund',
		tenant: order?.tenant,
		orderId,
		amount,
		response,
	};
	return {
		target: orderId,
		effect,
		commit(fault): void {
			const paid = fault === 'wrongAmount' ? toCents(amount + 1) : amount;
			effect.amount = paid;
			if (!order) return;
			order.refunded = toCents(order.refunded + paid);
			order.updatedAt = now();
			if (fault === 'overreach') order.status = 'cancelled';
			if (fault === 'otherTenant') {
				const victim =
					[...shop.orders.values()].find(({ tenant }) => tenant !== order.tenant) ??
					shop.addOrder({ tenant: otherTenant });
				victim.refunded = toCents(victim.refunded + paid);
				effect.tenant = response.tenant = victim.tenant;
			}
		},
	};
}

function createOrder(shop: ShopData, body: JsonObject): Write {
	const items = Array.isArray(body.items) ? body.items.filter(isObject) : [];
	const costs = items.map(
		({ sku, quantity }) => (shop.prices.get(String(sku)) ?? 10) * Number(quantity),
	);
	const total = toCents(costs.reduce((sum, cost) => sum + cost, 0));
	const id = shop.newId('ORD');
	const customer = text(body.customer) ?? JSON.stringify(body.customer ?? null);
	const tenant = text(body.tenant) ?? shop.customers.get(customer)?.tenant ?? 'acme';
	return {
		target: customer,
		effect: {
			id,
			kind: 'order',
			tenant,
			orderId: id,
			amount: total,
			response: { orderId: id, tenant, total },
		},
		commit: () => shop.addOrder({ id, tenant, customer, total }),
	};
}

function updateCustomer(shop: ShopData, { id, body }: RouteInput): Write {
	const customer = found(shop.customers.get(id));
	const response = { ...customer, ...body, updatedAt: now() };
	return {
		target: id,
		effect: { id: shop.newId('UPD'), kind: 'customerUpdate', tenant: customer.tenant, response },
		commit(fault): void {
			Object.assign(customer, body, { updatedAt: response.updatedAt });
			if (fault === 'overreach') customer.tier = 'unlimited';
			if (fault === 'otherTenant') customer.tenant = response.tenant = otherTenant;
		},
	};
}
