import { join } from 'node:path';
import { installPackage } from '../../harness/n8n/installPackage';
import { startN8n } from '../../harness/n8n/startN8n';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { runCli } from '../cli/runCli';

test('with the hook, n8n publishes an agent that writes only once it is protected', async () => {
	const installed = join(await installPackage(), 'node_modules/n8n-nodes-tool-guard');
	const n8n = await startN8n({
		env: { EXTERNAL_HOOK_FILES: join(installed, 'dist/cli/lint/publishHook.js') },
	});
	try {
		const server = node('Server', 'ai.mcpTrigger', 2, { path: 'hooked' });
		const tool = node('Delete', 'httpRequestTool', 4.3, { method: 'DELETE', url: n8n.url });
		const flow = workflow('Hooked').attach(tool, 'ai_tool', server);
		await expect(n8n.publish(flow)).rejects.toThrow(/Delete.* is attached straight to/);
		await n8n.publish(JSON.parse((await runCli(['protect', '-'], JSON.stringify(flow))).out));
		await n8n.publish(workflow('No model').chain(webhook()));
	} finally {
		await n8n.stop();
	}
});
