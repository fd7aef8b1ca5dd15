import { fingerprint } from '../base/json';
import { valueAt } from '../base/path';
import { RecentCache } from '../base/recentCache';
import { readClaim, saveAliases, saveClaim, standingAt } from '../claims/claim';
import type { Call } from '../model/call';
import type { Store, Transaction } from '../model/store';
import { runsOnce, type Registry, type Tool } from '../registry/types';
import { decideEach, inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { identityOf, toolIdOf } from './identityOf';
import { historyId, keyedOf, readHistory, type KnownTool } from './toolHistory';

/** Of each tool. A claim under an older form was carried to each later one when that came. */
const FORMS_KEPT = 8;
const BATCH = 100;

const upToDate = new WeakMap<Store, RecentCache<string, true>>();

declare module '../model/store' {
	interface Records {
		workflowPolicies: { policies: string[] };
	}
}

function describe(tool: Tool, call: Call, registry: Registry): KnownTool {
	const key = tool.once.key.map((part) => part.source);
	const normalize = valueAt(registry.document, ['tools', tool.name, 'normalize']) ?? null;
	const form = fingerprint([true, key, normalize, tool.once.keepMs]);
	return { name: toolIdOf(call), key, form, carriedFor: [] };
}

/** Notes that a workflow has made calls in a policy. Gives whether it has made any in another. */
export async function notePolicy(
	tx: Transaction,
	workflowId: string,
	policy: string,
): Promise<boolean> {
	const policies = (await tx.get('workflowPolicies', workflowId))?.policies ?? [];
	if (!policies.includes(policy))
		tx.put('workflowPolicies', workflowId, { policies: [...policies, policy] });
	return policies.some((other) => other !== policy);
}

/** Adds the form to the policy's history. Gives whether there may be claims to carry over to it. */
async function noteForm(
	txn: DecisionTransaction,
	call: Call,
	now: KnownTool,
	isCarried: boolean,
): Promise<boolean> {
	const { tx, guard } = txn;
	const history = await readHistory(txn, call);
	const others = history.filter(({ name }) => name !== now.name);
	const forms = history.filter(({ name }) => name === now.name);
	const known = forms.find(({ form }) => form === now.form) ?? now;
	if (known.carriedFor.includes(guard.workflowId)) return false;

	const earlier = forms.filter((form) => form !== known);
	const hasMoved = await notePolicy(tx, guard.workflowId, call.policy);
	const isDue = !isCarried && (hasMoved || earlier.length > 0);
	const carriedFor = isDue ? known.carriedFor : [...known.carriedFor, guard.workflowId];
	const kept = [...earlier, { ...known, carriedFor }].slice(-FORMS_KEPT);
	tx.put('toolHistory', historyId(call), { tools: [...others, ...kept] });
	return isDue;
}

async function carryClaim(
	txn: DecisionTransaction,
	tool: Tool,
	scope: Call,
	key: string,
): Promise<void> {
	const claim = await readClaim(txn, key);
	if (!claim || claim.state === 'released') return;
	const now = identityOf(tool, keyedOf(tool, claim, scope));
	const isFree = 'id' in now && !(await standingAt(txn, now.id));
	if (isFree) claim.aliases = [...(claim.aliases ?? []), now.id];
	if (!isFree && claim.keepMs >= tool.once.keepMs) return;
	claim.keepMs = Math.max(claim.keepMs, tool.once.keepMs);
	saveClaim(txn, claim);
	saveAliases(txn, claim);
}

async function carryClaims(guard: GuardContext, tool: Tool, call: Call): Promise<void> {
	const keys: string[] = [];
	const flush = async (): Promise<unknown> =>
		await decideEach(guard, keys.splice(0), (txn, key) => carryClaim(txn, tool, call, key));
	for await (const claim of listAll(guard.store, { kind: 'claim' })) {
		const { policy, environment = call.environment } = claim.call;
		const isOurs = policy === call.policy || claim.workflowId === guard.workflowId;
		if (isOurs && environment === call.environment && toolIdOf(claim.call) === toolIdOf(call))
			keys.push(claim.key);
		if (keys.length >= BATCH) await flush();
	}
	await flush();
}

/**
 * Keeps what was paid when a tool gets another key or a longer memory, or its workflow moves to
 * another policy. It reads the store's claims once for each such change.
 */
export async function carryOver(
	guard: GuardContext,
	tool: Tool,
	call: Call,
	registry: Registry,
): Promise<void> {
	if (!runsOnce(tool)) return;
	const { store, workflowId } = guard;
	if (!upToDate.has(store)) upToDate.set(store, new RecentCache(1024));
	const seen = [call.policy, call.environment, workflowId, registry.hash, toolIdOf(call)].join(
		'\n',
	);
	if (upToDate.get(store)!.get(seen)) return;

	const now = describe(tool, call, registry);
	// First the history, so that a call which is claimed meanwhile is given its new key too.
	if (await inTransaction(guard, (txn) => noteForm(txn, call, now, false))) {
		await carryClaims(guard, tool, call);
		await inTransaction(guard, (txn) => noteForm(txn, call, now, true));
	}
	upToDate.get(store)!.set(seen, true);
}
