import { startN8n } from '../../demo/n8n/startN8n';

/** Starts the n8n that all files share, unless `npm run dev:n8n` already provides one. */
export default async function globalSetup() {
	if (process.env.TOOL_GUARD_TEST_N8N) return;
	const n8n = await startN8n();
	process.env.TOOL_GUARD_TEST_N8N = n8n.folder;
	Object.assign(globalThis, { stopSharedN8n: n8n.stop });
}
