import { protect } from '../../n8n/tools/protect';
import type { WorkflowJson } from '../../harness/n8n/workflow';
import { compare, failedCalls, failureOf, type Comparison } from './compare';
import { isolate } from './isolate';
import { observe, toolNamed } from './observe';
import type { Rig } from './rig';

export interface Outcome extends Omit<Comparison, 'verdict'> {
	name: string;
	verdict: Comparison['verdict'] | 'nothing to run';
	hosts: string[];
	/** Node types: one for each call made, for each tool that was only listed, and for each taken out. */
	called: string[];
	listed: string[];
	dropped: string[];
	/** How many requests reached the services in the unguarded run. */
	requests: number;
	/** How many calls ended in an error there. */
	failedCalls: number;
	remarks: string[];
}

/** Runs one workflow's agents as they are, and again as `tool-guard protect` leaves them. */
export async function differential(
	rig: Rig,
	source: WorkflowJson,
	streams: boolean,
): Promise<Outcome> {
	const { flow, hosts, dropped } = await isolate(source, streams, rig);
	const tools = hosts.flatMap((host) => host.tools);
	const { workflow: guarded, remarks } = protect({ ...flow });
	const streamed = hosts.filter(({ name }) => {
		const host = flow.nodes.find((node) => node.name === name);
		return streams && host?.type.endsWith('.agent') && host.typeVersion >= 2.1;
	});
	const kinds = [
		...hosts.map(({ kind }) => kind),
		...streamed.map(({ kind }) => `${kind}, streaming`),
	];
	const outcome: Outcome = {
		name: source.name,
		verdict: 'nothing to run',
		notes: [],
		hosts: [...new Set(kinds)],
		called: [],
		listed: tools.filter(({ reach }) => reach === 'listed').map(({ type }) => type),
		dropped,
		requests: 0,
		failedCalls: 0,
		remarks,
	};
	if (tools.length === 0) return outcome;

	const plain = await observe(rig, flow, hosts);
	const failure = failureOf(plain);
	if (failure) return { ...outcome, verdict: 'fails unguarded', notes: [failure] };
	return {
		...outcome,
		...compare(plain, await observe(rig, guarded, hosts, plain)),
		called: plain.hosts.flatMap(({ calls }, i) =>
			calls.map(({ name }) => toolNamed(hosts[i], name)!.type),
		),
		requests: plain.requests.length,
		failedCalls: failedCalls(plain),
	};
}
