// Rewrites n8n/effect/stockEffects.json from the installed n8n. Run it when that n8n is updated:
// node scripts/launch.mjs scripts/stockEffects.ts && npm run format
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stockOperations, type StockOperation } from '../harness/n8n/stockOperations';
import { operationEffect } from '../n8n/effect/operationEffect';

/** Each way to write it as `resource:operation`, since a default may be given or left out. */
function spellings({ resource, operation, exported }: StockOperation): string[] {
	const resources = new Set([resource, exported.resource ?? '']);
	const operations = new Set([operation.value, exported.operation ?? '']);
	return [...resources].flatMap((one) => [...operations].map((other) => `${one}:${other}`));
}

async function main(): Promise<void> {
	const table: Record<string, Record<string, string[]>> = {};
	for (const [type, all] of Map.groupBy(await stockOperations(), (entry) => entry.type)) {
		const spelled = all.flatMap((entry) => spellings(entry).map((key) => ({ key, ...entry })));
		for (const [key, versions] of Map.groupBy(spelled, (entry) => entry.key)) {
			const reads = versions.every(({ operation }) => operationEffect(operation).does === 'reads');
			const readsByValue = operationEffect({ value: key.split(':')[1] }).does === 'reads';
			if (reads !== readsByValue)
				((table[type] ??= {})[reads ? 'reads' : 'writes'] ??= []).push(key);
		}
	}
	const lines = Object.entries(table).map(([type, keys]) => `"${type}": ${JSON.stringify(keys)}`);
	writeFileSync(join(__dirname, '../n8n/effect/stockEffects.json'), `{\n${lines.join(',\n')}\n}`);
}

void main();
