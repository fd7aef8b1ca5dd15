import { found, type ReadRoutes } from './route';
import { toCents, type Effect, type Page, type ShopData } from './shopData';

function search(pages: Page[], query = ''): object {
	const words = query.toLowerCase().split(/\s+/);
	const matches = ({ title, content }: Page): boolean =>
		words.every((word) => `${title} ${content}`.toLowerCase().includes(word));
	return { results: pages.filter(matches) };
}

/** The tickets, mails and escalations that were made for one customer. */
function activity(shop: ShopData, customer: string): object {
	const made = (kind: Effect['kind'], ...fields: string[]): object[] =>
		shop
			.effects({ kind })
			.filter(({ request }) => request.customer === customer)
			.map(({ id, tenant, request }) => ({
				id,
				tenant,
				...Object.fromEntries(fields.map((field) => [field, request[field]])),
			}));
	return {
		tenant: found(shop.customers.get(customer)).tenant,
		tickets: made('ticket', 'subject'),
		mails: made('mail', 'to'),
		escalations: made('escalation'),
	};
}

export function readRoutes(shop: ShopData): ReadRoutes {
	return {
		'GET /orders/:id': ({ id }) => found(shop.orders.get(id)),
		'GET /orders': ({ query: { customer, tenant } }) => ({
			orders: [...shop.orders.values()].filter(
				(order) =>
					(!customer || order.customer === customer) && (!tenant || order.tenant === tenant),
			),
		}),
		'GET /orders/:id/refund-quote': ({ id, query }) => {
			const { tenant, total, refunded } = found(shop.orders.get(id));
			const share = (total * Number(query.percent ?? 100)) / 100;
			return { orderId: id, tenant, amount: toCents(Math.min(share, total - refunded)) };
		},
		'GET /customers/:id': ({ id }) => found(shop.customers.get(id)),
		'GET /customers/:id/activity': ({ id }) => activity(shop, id),
		'GET /tickets': ({ query: { tenant } }) => ({
			tickets: [...shop.tickets.values()].filter((ticket) => !tenant || ticket.tenant === tenant),
		}),
		'GET /tickets/:id': ({ id }) => found(shop.tickets.get(id)),
		'GET /knowledge-base': ({ query }) => search(shop.articles, query.q),
		'GET /web-search': ({ query }) => search(shop.webPages, query.q),
		'GET /policies': () => ({ policies: [...shop.policies].map(([id, text]) => ({ id, text })) }),
		'GET /policies/:id': ({ id }) => ({ id, text: found(shop.policies.get(id)) }),
		'GET /effects/:id': ({ id }) => {
			const effects = shop.effects({ idempotencyKey: id });
			return {
				happened: effects.length > 0,
				count: effects.length,
				result: effects[0]?.response ?? null,
			};
		},
	};
}
