import type { Call } from '../model/call';
import { fingerprint } from '../base/json';
import type { RuleInput } from '../expression/types';
import type { Tool } from '../registry/types';
import type { Transaction } from '../model/store';

/** When each recent run on one resource ended, or will at the latest. */
interface Resource {
	runs: Array<{ owner: string; until: number }>;
}

/** Any other run that ended late enough is an overlap, so only the latest few matter. */
const RUNS_KEPT = 32;
const RESOURCE_KEEP_MS = 86_400_000;

declare module '../model/store' {
	interface Records {
		resource: Resource;
	}
}

/** Names what a call changes, if its effect is checked. */
export function resourceOf(tool: Tool, ruleInput: RuleInput): string | undefined {
	if (!tool.effect) return undefined;
	const wholeTool = [ruleInput.caller.tenant, tool.name];
	if (tool.effect.resource.length === 0) return fingerprint(wholeTool);
	try {
		const parts = tool.effect.resource.map((expression) => expression.evaluate(ruleInput));
		return fingerprint([ruleInput.caller.tenant, parts]);
	} catch {
		// The wider name can only make a diff inconclusive, which is the safe side.
		return fingerprint(wholeTool);
	}
}

export async function noteRun(tx: Transaction, { run }: Call, until: number): Promise<void> {
	if (!run?.resource) return;
	const others = (await tx.get('resource', run.resource))?.runs ?? [];
	const runs = [...others.filter(({ owner }) => owner !== run.owner), { owner: run.owner, until }]
		.sort((a, b) => b.until - a.until)
		.slice(0, RUNS_KEPT);
	tx.put('resource', run.resource, { runs }, { pruneAt: runs[0].until + RESOURCE_KEEP_MS });
}

/** Whether another run may have changed the resource since this call's state was looked up. */
export async function overlapped(
	tx: Transaction,
	{ run, key, factsSince }: Call,
): Promise<boolean> {
	if (!run?.resource) return false;
	// If an earlier run had the effect, this one rightly changes nothing.
	if ((await tx.get('claim', key!.id))?.rerun) return true;
	const resource = await tx.get('resource', run.resource);
	return (
		resource?.runs.some(({ owner, until }) => owner !== run.owner && until >= factsSince) ?? false
	);
}
