import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { N8nClient } from '../../demo/n8n/n8nClient';

/** The n8n that every file in test/n8n shares. A test that restarts n8n calls `startN8n()` instead. */
export function sharedN8n() {
	const folder = process.env.TOOL_GUARD_TEST_N8N;
	if (!folder) throw new Error('Only tests in test/n8n have a shared n8n');
	return new N8nClient(JSON.parse(readFileSync(join(folder, 'connection.json'), 'utf8')));
}
