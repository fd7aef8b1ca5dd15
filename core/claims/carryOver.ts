import type { Call } from '../model/call';
import { loadDocument } from '../state/documents';
import { decideEach, inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { fingerprint, type JsonObject } from '../base/json';
import { listAll } from '../state/listAll';
import { valueAt } from '../base/path';
import { RecentCache } from '../base/recentCache';
import { runsOnce, type Registry, type Tool } from '../registry/types';
import type { Store } from '../model/store';
import { callKey } from '../state/callKey';
import { readClaim, saveAliases, saveClaim, standingAt, type Claim } from './claim';
import { earlierNames, historyId, keyedOf, readHistory, type KnownTool } from './toolHistory';

/** Of each tool. A claim under an older form was carried to each later one when that came. */
const FORMS_KEPT = 8;
const BATCH = 100;

const upToDate = new WeakMap<Store, RecentCache<string, true>>();

const entryOf = (document: JsonObject, name: string): unknown => valueAt(document, ['tools', name]);

function describe(tool: Tool, registry: Registry, source: string): KnownTool {
	const key = runsOnce(tool) ? tool.once.key.map((part) => part.source) : [];
	const normalize = valueAt(registry.document, ['tools', tool.name, 'normalize']) ?? null;
	return {
		name: tool.name,
		key,
		form: fingerprint([runsOnce(tool), key, normalize, tool.once.keepMs]),
		argumentNames: [...(tool.input.fieldsAt([]) ?? [])].sort(),
		source,
		earlierNames: [],
		carriedFor: [],
	};
}

/** A new tool is taken for one that has left the same registry with the same key or arguments. */
function renamedFrom(history: KnownTool[], tool: KnownTool, registry: Registry): string[] {
	if (history.some(({ name }) => name === tool.name)) return [];
	const same = (a: string[], b: string[]): boolean => a.join() === b.join();
	return history
		.filter(({ name, source }) => source === tool.source && !registry.tools.has(name))
		.filter(
			({ key, argumentNames }) =>
				same(argumentNames, tool.argumentNames) || (key.length > 0 && same(key, tool.key)),
		)
		.flatMap((gone) => [gone.name, ...gone.earlierNames]);
}

async function changeHistory(
	guard: GuardContext,
	call: Call,
	change: (history: KnownTool[]) => void,
): Promise<KnownTool[]> {
	return await inTransaction(guard, async (txn) => {
		const history = await readHistory(txn, call);
		const asRead = JSON.stringify(history);
		change(history);
		const tools = history.filter(
			({ name }, i) => history.slice(i).filter((later) => later.name === name).length <= FORMS_KEPT,
		);
		if (JSON.stringify(tools) !== asRead) txn.tx.put('toolHistory', historyId(call), { tools });
		return tools;
	});
}

/** With no history to go by, only a tool whose whole entry has moved to another name was renamed. */
async function renamedBefore(store: Store, claim: Claim, registry: Registry): Promise<Tool[]> {
	if (claim.source !== undefined || registry.tools.has(claim.call.tool)) return [];
	const before = await loadDocument<JsonObject>(store, claim.registryHash);
	const entry = fingerprint(entryOf(before, claim.call.tool));
	return [...registry.tools.values()].filter(
		({ name }) => !entryOf(before, name) && fingerprint(entryOf(registry.document, name)) === entry,
	);
}

async function carryClaim(
	txn: DecisionTransaction,
	tool: Tool,
	scope: Call,
	key: string,
): Promise<void> {
	const claim = await readClaim(txn, key);
	if (!claim || claim.state === 'released') return;
	const now = callKey(tool, keyedOf(tool, claim, scope));
	const isFree = 'id' in now && !(await standingAt(txn, now.id));
	if (isFree) Object.assign(claim, { aliases: [...(claim.aliases ?? []), now.id] });
	if (!isFree && claim.keepMs >= tool.once.keepMs) return;
	claim.keepMs = Math.max(claim.keepMs, tool.once.keepMs);
	claim.lasting ||= 'id' in now && now.lasting;
	saveClaim(txn, claim);
	saveAliases(txn, claim);
}

/** Gives the earlier names that it found, by tool. */
async function carryClaims(
	guard: GuardContext,
	call: Call,
	registry: Registry,
	changed: Tool[],
	history: KnownTool[],
): Promise<Map<string, string>> {
	const renamed = new Map<string, string>();
	const batch: Array<{ tool: Tool; key: string }> = [];
	const flush = async (): Promise<unknown> =>
		await decideEach(guard, batch.splice(0), (txn, { tool, key }) =>
			carryClaim(txn, tool, call, key),
		);
	const names = changed.map(({ name }) => [name, ...earlierNames(history, name)]);
	for await (const claim of listAll<Claim>(guard.store, { kind: 'claim' })) {
		const { policy, environment = call.environment, tool: name } = claim.call;
		const isOurs = policy === call.policy || claim.workflowId === guard.workflowId;
		if (!isOurs || environment !== call.environment || claim.unmarked) continue;
		const moved = await renamedBefore(guard.store, claim, registry);
		for (const [i, tool] of changed.entries()) {
			if (moved.includes(tool)) renamed.set(tool.name, name);
			if (moved.includes(tool) || names[i].includes(name)) batch.push({ tool, key: claim.key });
		}
		if (batch.length >= BATCH) await flush();
	}
	await flush();
	return renamed;
}

/**
 * Keeps what was paid and spent when a tool is renamed, gets another key or a longer memory, or
 * moves to another policy. It reads the store's claims once for each such change.
 */
export async function carryOver(
	guard: GuardContext,
	call: Call,
	registry: Registry,
): Promise<void> {
	const { store, workflowId } = guard;
	const source = call.registry.source ?? workflowId;
	if (!upToDate.has(store)) upToDate.set(store, new RecentCache(1024));
	const seen = [call.policy, call.environment, workflowId, source, registry.hash].join('\n');
	if (upToDate.get(store)!.get(seen)) return;

	const tools = [...registry.tools.values()].filter(
		(tool) => runsOnce(tool) || tool.limits.some(({ owner }) => owner),
	);
	const described = new Map(tools.map((tool) => [tool, describe(tool, registry, source)]));
	const find = (history: KnownTool[], tool: Tool): KnownTool | undefined =>
		history.find(({ name, form }) => name === tool.name && form === described.get(tool)!.form);
	// First the history, so that a call which is claimed meanwhile is given its new name too.
	const history = await changeHistory(guard, call, (known) => {
		for (const [tool, now] of described) {
			if (!find(known, tool))
				known.push({ ...now, earlierNames: renamedFrom(known, now, registry) });
		}
	});
	const changed = tools.filter(
		(tool) => runsOnce(tool) && !find(history, tool)!.carriedFor.includes(workflowId),
	);
	if (changed.length > 0) {
		const renamed = await carryClaims(guard, call, registry, changed, history);
		await changeHistory(guard, call, (known) => {
			for (const tool of changed) {
				find(known, tool)?.carriedFor.push(workflowId);
				if (renamed.has(tool.name)) find(known, tool)?.earlierNames.push(renamed.get(tool.name)!);
			}
		});
	}
	upToDate.get(store)!.set(seen, true);
}
