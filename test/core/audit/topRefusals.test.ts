import { topRefusals } from '../../../core/audit/topRefusals';
import { storeWith } from './storeWith';

const invalid = (...validation_reasons) => ({
	tool_name: 'order',
	refusal_code: 'invalid_arguments',
	validation_reasons,
});

test('counts refused rows by label, with array indexes folded', async () => {
	const store = await storeWith(
		[invalid('field.early')],
		[
			invalid('field.items.0.sku: blank', 'field.items.12.sku: long'),
			invalid('field.items.3.sku', 'field.grid.1.2'),
			{ tool_name: 'refund', refusal_code: 'denied', authz_reasons: ['rule.1: no'] },
			{ tool_name: 'refund', refusal_code: 'in_progress' },
			{ tool_name: 'refund', authz_reasons: ['rule.1'] },
		],
	);
	expect(await topRefusals(store, { from: 2_000 }, 9)).toEqual([
		{ tool: 'order', code: 'invalid_arguments', reason: 'field.items.*.sku', count: 2 },
		{ tool: 'order', code: 'invalid_arguments', reason: 'field.grid.*.*', count: 1 },
		{ tool: 'refund', code: 'denied', reason: 'rule.1', count: 1 },
		{ tool: 'refund', code: 'in_progress', reason: '', count: 1 },
	]);
	expect(await topRefusals(store, {}, 1)).toHaveLength(1);
});

test('keeps the common reasons, and a bounded number, among endless invented ones', async () => {
	const rows = Array.from({ length: 3_000 }, (_, n) =>
		invalid('field.amount', ...[...'abcde'].map((letter) => `field.${letter}${n}`)),
	);
	const top = await topRefusals(await storeWith(rows), {}, Infinity);
	expect(top[0]).toMatchObject({ reason: 'field.amount', count: 3_000 });
	expect(top.length).toBeLessThanOrEqual(10_000);
});
