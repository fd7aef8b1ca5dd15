// Rewrites n8n/defaultReads.json from the installed n8n. Run it when that n8n is updated:
// node scripts/launch.mjs scripts/defaultReads.ts && npm run format
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readsByName } from '../n8n/nodeKind';
import { stockOperations } from '../harness/n8n/stockOperations';

/** By node type, the resources whose default operation reads, in every version. '' is the default. */
async function main(): Promise<void> {
	const table: Record<string, string[]> = {};
	const implied = (await stockOperations()).filter(({ exported }) => !exported.operation);
	for (const [type, cases] of Map.groupBy(implied, (entry) => entry.type)) {
		const reading = [...Map.groupBy(cases, ({ exported }) => String(exported.resource ?? ''))]
			.filter(([, versions]) => versions.every(({ operation }) => readsByName(operation)))
			.map(([resource]) => resource);
		if (reading.length > 0) table[type] = reading.sort();
	}
	const file = join(__dirname, '..', 'n8n', 'defaultReads.json');
	writeFileSync(file, JSON.stringify(table, null, '\t'));
}

void main();
