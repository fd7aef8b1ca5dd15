import type { N8nClient } from '../harness/n8n/n8nClient';

const SAMPLE = 20;

/** Prints where the workflow's latest executions spent their time, by n8n's own record. */
export async function showNodeTimes(
	n8n: N8nClient,
	flow: { id: string; name: string },
): Promise<void> {
	const latest = (await n8n.executions(flow)).slice(-SAMPLE);
	const totals = new Map<string, number>();
	for (const { id } of latest) {
		const { runData } = (await n8n.awaitExecution(id)).data.resultData;
		for (const [name, [run]] of Object.entries(runData)) {
			totals.set(name, (totals.get(name) ?? 0) + run.executionTime);
		}
	}
	const times = [...totals].map(([name, total]) => `${name} ${(total / latest.length).toFixed(0)}`);
	console.log(`        ms a node in "${flow.name}": ${times.join(', ')}`);
}
