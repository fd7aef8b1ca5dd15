import { readCaller } from '../core/model/readCaller';
import type { JsonObject } from '../core/base/json';
import { loadRegistry } from '../core/registry/loadRegistry';
import type { Registry } from '../core/registry/types';

export const ORDER_SCHEMA = {
	type: 'object',
	required: ['customer', 'items'],
	additionalProperties: false,
	properties: {
		customer: { type: 'string', minLength: 1, maxLength: 64 },
		items: {
			type: 'array',
			minItems: 1,
			maxItems: 50,
			items: {
				type: 'object',
				required: ['sku', 'quantity'],
				additionalProperties: false,
				properties: {
					sku: { type: 'string', minLength: 1, maxLength: 32 },
					quantity: { type: 'integer', minimum: 1, maximum: 1000 },
				},
			},
		},
	},
};

export const ORDER_ARGUMENTS = {
	customer: 'CUS-000001',
	items: [
		{ sku: 'MUG-1', quantity: 2 },
		{ sku: 'LAMP-2', quantity: 1 },
	],
};

export const ORDER_FACTS: JsonObject = { customer: { tenant: 'acme', status: 'active' } };

export const ORDER_CALLER = readCaller({ user: 'buyer', tenant: 'acme', scopes: 'orders:write' });

/** `createOrder`, and as many tools like it as make `size`. Each `edition` is another registry. */
export function orderRegistry(size = 1, edition = 0, more: object = {}): Registry {
	const tool = (mark: number): object => ({
		class: 5,
		input: { ...ORDER_SCHEMA, description: `Order form ${mark}` },
		scopes: ['orders:write'],
		tenant: 'facts.customer.tenant',
		rules: [
			{ id: 'active', require: 'facts.customer.status == "active"' },
			{ id: 'bulk', askWhen: `args.items.exists(item, item.quantity > ${100 + mark})` },
		],
		output: { type: 'object', required: ['orderId'], properties: { orderId: { type: 'string' } } },
	});
	const others = Array.from({ length: size - 1 }, (_, i) => [`other${i}`, tool(i + 1)]);
	const tools = { ...Object.fromEntries(others), createOrder: { ...tool(edition), ...more } };
	return loadRegistry(JSON.stringify({ version: 1, tools }));
}
