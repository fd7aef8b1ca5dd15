import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { N8nClient } from '../../harness/n8n/n8nClient';

/** An n8n that this file shares with others in test/n8n. A test that restarts n8n calls `startN8n()` instead. */
export function sharedN8n() {
	const folders = process.env.TOOL_GUARD_TEST_N8N?.split(delimiter);
	if (!folders) throw new Error('Only tests in test/n8n have a shared n8n');
	const folder = folders[Number(process.env.JEST_WORKER_ID ?? 0) % folders.length];
	return new N8nClient(JSON.parse(readFileSync(join(folder, 'connection.json'), 'utf8')));
}
