import type { Outcome } from '../../../core/results/types';
import type { Delivery } from './rig';

export const input = (properties: object) => ({ type: 'object', properties });

/** A registry whose one tool, `refund`, needs no approval unless `settings` says so. */
export function refunds(settings: object = {}, top: object = {}) {
	const refund = {
		class: 4,
		input: input({
			orderId: { type: ['string', 'integer'] },
			amount: { type: 'number' },
			note: { type: 'string' },
		}),
		...settings,
	};
	return { ...top, tools: { refund, ...top['tools'] } };
}

export const KEYED = { key: ['caller.request', 'args.orderId'] };
export const ORDER_TOTAL = { id: 'total', per: 'args.orderId', sum: 'args.amount', max: 500 };

export function refund(amount = 5, request = 'r1', more: Delivery = {}): Delivery {
	return { args: { orderId: 'A1', amount }, ...more, caller: { request, ...more.caller } };
}

export const order = (fields: object = {}) => ({
	order: { tenant: 'acme', status: 'paid', total: 500, refunded: 0, ...fields },
});

export const success = (body): Outcome => ({ kind: 'success', body });
export const TRANSIENT: Outcome = { kind: 'transient', detail: '429 Too many requests' };
export const REFUSED: Outcome = { kind: 'refused', detail: '422 Card expired' };
export const TIMEOUT: Outcome = { kind: 'ambiguous', detail: 'The connection timed out' };

export const times = <Each>(count: number, make: (i: number) => Each): Each[] =>
	Array.from({ length: count }, (_, i) => make(i));
