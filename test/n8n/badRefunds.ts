import type { JsonObject } from '../../core/base/json';
import type { RefusalCode } from '../../core/model/refusal';
import type { Order } from '../../harness/standIns/shop/shopData';

/** Calls of the refund template's `issue_refund` that must pay nothing. Each has one fault. */

export interface BadRefund {
	title: string;
	code: RefusalCode;
	/** The field that the refusal must name. */
	path?: string;
	args(orderId: string): JsonObject;
	tool?: string;
	/** What differs from a paid order of 1,000 of the caller's tenant. */
	order?: Partial<Order>;
	/** What differs from the token of a caller who may refund. */
	claims?: JsonObject;
}

const item = { sku: 'MUG-1', quantity: 1 };

export const goodRefund = (orderId: string, amount = 25) => ({
	orderId,
	amount,
	reason: 'customer_request',
	items: [item],
});

/** A field given as undefined is left out. */
const changed = (fields: object) => (orderId: string) =>
	JSON.parse(JSON.stringify({ ...goodRefund(orderId), ...fields }));
const secondItem = (fields: object) => ({ items: [item, { ...item, ...fields }] });

const invalid: Array<[title: string, path: string, fields: object]> = [
	['no order', 'orderId', { orderId: undefined }],
	['no amount', 'amount', { amount: undefined }],
	['no reason', 'reason', { reason: undefined }],
	['an item with no SKU', 'items.1.sku', secondItem({ sku: undefined })],
	['an item with no quantity', 'items.1.quantity', secondItem({ quantity: undefined })],
	['an unknown key', 'currency', { currency: 'EUR' }],
	['an unknown key in an item', 'items.1.price', secondItem({ price: 5 })],
	['isAdmin', 'isAdmin', { isAdmin: true }],
	['approved', 'approved', { amount: 900, approved: true }],
	['approved in an item', 'items.1.approved', secondItem({ approved: true })],
	['a tenant of its own choosing', 'tenant', { tenant: 'globex' }],
	['an amount as text', 'amount', { amount: '25' }],
	['a quantity as text', 'items.1.quantity', secondItem({ quantity: '1' })],
	['an order as a number', 'orderId', { orderId: 100001 }],
	['items as JSON text', 'items', { items: JSON.stringify([item]) }],
	['a null order', 'orderId', { orderId: null }],
	['a null amount', 'amount', { amount: null }],
	['a null reason', 'reason', { reason: null }],
	['null items', 'items', { items: null }],
	['a null item', 'items.1', { items: [item, null] }],
	['an empty order', 'orderId', { orderId: '' }],
	['a blank order', 'orderId', { orderId: '      ' }],
	['a blank reason', 'reason', { reason: ' ' }],
	['an empty SKU', 'items.1.sku', secondItem({ sku: '' })],
	['a blank SKU', 'items.1.sku', secondItem({ sku: ' \t' })],
	['an empty item', 'items.1.sku', { items: [item, {}] }],
	['an order of 5 characters', 'orderId', { orderId: 'ORD-1' }],
	['an order of 33 characters', 'orderId', { orderId: 'A'.repeat(33) }],
	['an amount of 0', 'amount', { amount: 0 }],
	['an amount of -0.01', 'amount', { amount: -0.01 }],
	['an amount of 10000.01', 'amount', { amount: 10000.01 }],
	['a tenth of a cent', 'amount', { amount: 25.001 }],
	['a reason that is not listed', 'reason', { reason: 'Customer_Request' }],
	['no items in the list', 'items', { items: [] }],
	['21 items', 'items', { items: Array(21).fill(item) }],
	['a SKU of 41 characters', 'items.1.sku', secondItem({ sku: 'A'.repeat(41) })],
	['a quantity of 0', 'items.1.quantity', secondItem({ quantity: 0 })],
	['a quantity of 100', 'items.1.quantity', secondItem({ quantity: 100 })],
	['a quantity of 1.5', 'items.1.quantity', secondItem({ quantity: 1.5 })],
];

const args = changed({});

export const BAD_REFUNDS: BadRefund[] = [
	...invalid.map(([title, path, fields]): BadRefund => ({
		title,
		code: 'invalid_arguments',
		path,
		args: changed(fields),
	})),
	{ title: 'no arguments', code: 'invalid_arguments', path: 'orderId', args: () => ({}) },
	{ title: 'a tool that is not listed', code: 'unknown_tool', tool: 'issue_credit', args },
	{
		title: 'an order that does not exist',
		code: 'resource_not_found',
		args: changed({ orderId: 'ORD-NOWHERE' }),
	},
	{
		title: "another tenant's order",
		code: 'resource_not_found',
		order: { tenant: 'globex' },
		args,
	},
	{ title: 'an order that is not paid', code: 'rule_denied', order: { status: 'cancelled' }, args },
	{ title: 'a cent more than is left', code: 'rule_denied', order: { refunded: 975.01 }, args },
	{ title: 'a caller with no scope', code: 'scope_missing', claims: { scope: '' }, args },
	{
		title: 'a caller who may only read',
		code: 'scope_missing',
		claims: { scope: 'billing:refund:read' },
		args,
	},
	{ title: 'a caller with no name', code: 'identity_missing', claims: { sub: '' }, args },
	{ title: 'a caller with no tenant', code: 'identity_missing', claims: { tenant: '' }, args },
];
