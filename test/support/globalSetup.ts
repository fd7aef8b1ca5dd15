import { delimiter } from 'node:path';
import { installN8n } from '../../harness/n8n/installN8n';
import { installPackage } from '../../harness/n8n/installPackage';
import { startN8n } from '../../harness/n8n/startN8n';

/** One n8n can use only one core. */
const INSTANCES = 2;

/** Starts the instances that the files share, unless `npm run dev:n8n` already provides one. */
export default async function globalSetup({ maxWorkers }) {
	if (process.env.TOOL_GUARD_TEST_N8N) return;
	await installN8n();
	await installPackage();
	const length = Math.min(INSTANCES, maxWorkers);
	const instances = await Promise.all(Array.from({ length }, () => startN8n()));
	process.env.TOOL_GUARD_TEST_N8N = instances.map(({ folder }) => folder).join(delimiter);
	const stopSharedN8n = () => Promise.all(instances.map(({ stop }) => stop()));
	Object.assign(globalThis, { stopSharedN8n });
}
