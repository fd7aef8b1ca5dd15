import { owner } from '../harness/n8n/owner';
import { startN8n } from '../harness/n8n/startN8n';

/** Keeps one n8n running, so that tests can be rerun without waiting for a start. */
async function main(): Promise<void> {
	const n8n = await startN8n();
	console.log(`Editor: ${n8n.url} (${owner.email}, ${owner.password})`);
	console.log(`Log:    ${n8n.logFile}`);
	console.log(`Tests:  TOOL_GUARD_TEST_N8N=${n8n.folder} npm test -- test/n8n`);
	console.log('Start it again after changing a node. Ctrl+C stops it.');
	for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void n8n.stop());
}

void main();
