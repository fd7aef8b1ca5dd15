import type { INodeExecutionData } from 'n8n-workflow';
import { runData } from '../runData';

type Holder = Record<string, unknown>;

/**
 * Does `work` with `earlier` in every field that holds the `present` message, on these items and on
 * those of each node that has run. Nothing else runs meanwhile, and all is put back before n8n saves it.
 */
export async function asIfTyped<Result>(
	context: object,
	items: INodeExecutionData[],
	{ present, earlier }: { present: string; earlier: string },
	work: () => Promise<Result>,
): Promise<Result> {
	const outputs = Object.values(runData(context)?.resultData.runData ?? {})
		.flat()
		.flatMap((run) => run?.data?.main?.flatMap((output) => output ?? []) ?? []);
	const holders = new Set<Holder>([...items, ...outputs].map(({ json }) => json));
	const changed: Array<[Holder, string, string]> = [];
	for (const holder of holders) {
		for (const [name, value] of Object.entries(holder)) {
			if (typeof value === 'object' && value !== null) holders.add(value as Holder);
			else if (typeof value === 'string' && value.trim() === present)
				changed.push([holder, name, value]);
		}
	}
	for (const [holder, name] of changed) holder[name] = earlier;
	try {
		return await work();
	} finally {
		for (const [holder, name, value] of changed) holder[name] = value;
	}
}
