import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { N8nClient, type SavedWorkflow } from '../../harness/n8n/n8nClient';
import { signIn } from '../../harness/n8n/startN8n';
import { TEMPLATE_FOLDER } from '../../harness/stage';
import { TEMPLATE_FILES } from '../support/templates';

/** What a new user does: sets up the owner or signs in, and runs the imported first template. */
export async function runFirstTemplate(url: string, expected: 'paid' | 'duplicate') {
	const cookie = await signIn(url, expected === 'duplicate');
	const n8n = new N8nClient({ url, cookie, folder: '', logFile: '' });
	const listed = await n8n.rest<SavedWorkflow[]>('GET', '/workflows');
	assert.equal(listed.length, TEMPLATE_FILES.length);
	// Telegram's secret token is made of these, and the files' own are public.
	const files = TEMPLATE_FILES.map((file) => readFileSync(join(TEMPLATE_FOLDER, file))).join();
	for (const { id } of listed) {
		const { nodes } = await n8n.rest<SavedWorkflow>('GET', `/workflows/${id}`);
		const ids = [id, ...nodes.flatMap((node) => [node.id, node.webhookId ?? []].flat())];
		assert.deepEqual(
			ids.filter((one) => files.includes(one)),
			[],
		);
	}
	const { id } = listed.find(({ name }) => name === 'First guarded tool')!;
	const execution = await n8n.run(await n8n.rest<SavedWorkflow>('GET', `/workflows/${id}`));
	assert.equal(execution.status, 'success', JSON.stringify(execution.error));
	assert.equal(execution.ran('Pretend Refund'), expected === 'paid');
	assert.equal(execution.outputs('Idempotent Execute')[2].length, expected === 'paid' ? 0 : 1);
	return n8n;
}
