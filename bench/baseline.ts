import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { loadTemplate, type TemplateValues } from '../harness/n8n/template';
import type { WorkflowJson } from '../harness/n8n/workflow';

/** The same jobs built from stock nodes. They are not part of this repository. */
const FOLDER = join(__dirname, '..', '..', 'shared', 'baseline');

export function hasBaseline(benchmark: string): boolean {
	if (!existsSync(FOLDER)) console.log(`skipped  ${benchmark}: ../shared/baseline is missing`);
	return existsSync(FOLDER);
}

export function baseline(file: string, values?: TemplateValues): WorkflowJson {
	return loadTemplate(join(FOLDER, file), values);
}

/** What the stock workflows accept. */
export function stockRefund(orderId: string): Record<string, unknown> {
	return {
		orderId,
		reason: 'customer_request',
		amount: 25,
		email: 'customer@example.com',
		date: '2026-01-15',
		items: [{ sku: 'MUG-1', qty: 2 }],
	};
}
