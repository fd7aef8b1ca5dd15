import { fingerprint } from '../base/json';
import { counterFor, type Limit } from '../checks/limits';
import type { Expression, RuleInput } from '../expression/types';
import type { Call, CallLabel } from '../model/call';
import { withoutSender } from '../model/caller';
import { withoutDefaults } from '../model/defaults';
import type { Store } from '../model/store';
import { runsOnce, type Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { workflowPolicy } from '../state/policyOf';
import type { GuardContext } from '../state/guardContext';
import { inPolicy, keyOf, localName, toolIdOf } from './identityOf';
import { callOf, occupantAt, type Occupant } from './occupant';
import { isSameUnderKey, otherForms, readHistory } from './toolHistory';

// What earlier releases stored under names that cannot be rewritten, as they are hashes.
// Format 1 names no policy, environment, sender or default. Format 2 takes no ID from a trigger.

/** A store has this record only if an earlier release wrote to it. */
export const UPGRADE = { kind: 'upgrade', id: 'all' } as const;

const upgraded = new WeakMap<Store, boolean>();

declare module '../model/store' {
	interface Records {
		upgrade: { done?: boolean };
	}
}

export async function isUpgraded(store: Store): Promise<boolean> {
	if (!upgraded.has(store)) upgraded.set(store, !!(await store.read(UPGRADE.kind, UPGRADE.id)));
	return upgraded.get(store)!;
}

export async function hasOlderRecords(txn: DecisionTransaction): Promise<boolean> {
	return (await txn.readOnce(UPGRADE.kind, UPGRADE.id)) !== undefined;
}

export function withoutItsSender<Given extends Pick<Call, 'caller'>>(call: Given): Given {
	return { ...call, caller: { ...call.caller, user: withoutSender(call.caller.user) } };
}

/** A call that waited through an upgrade, with what every call has today. */
export function withOrigin(guard: GuardContext, call: Call): Call {
	if ((call as CallLabel).origin) return call;
	const own = call.ref ?? call.id;
	const execution = `${guard.workflowId}/${guard.executionId}`;
	const origin = { execution, position: own, thread: own, answer: '', nth: 0, input: '' };
	return { ...call, request: call.caller.request || own, origin };
}

function asFormat1(call: Call): Call {
	const { defaults, inputHash, proposalHash } = call;
	const given = defaults && inputHash === proposalHash && withoutDefaults(call.arguments, defaults);
	return withoutItsSender(given ? { ...call, proposalHash: fingerprint(given) } : call);
}

/** The keys that earlier releases would have given this call. Production's come first. */
export function olderNames(tool: Tool, given: Call, key: Expression[] = keyOf(tool)): string[] {
	const call = { ...given, reads: undefined };
	const named = key.length > 0;
	// An unmarked tool's call with no Request ID was never a duplicate.
	const withoutId = named || (tool.once.claims && !runsOnce(tool)) ? [] : [''];
	return [...new Set([call.caller.request, ...withoutId])].flatMap((request) => {
		const [first, second] = [asFormat1(call), call].map((one) => localName(key, one, request));
		if (typeof first !== 'string' || typeof second !== 'string') return [];
		if (!named && !request && withoutId.length === 0) return [];
		const ofTests = [fingerprint(['test', first]), inPolicy(call, second, true)];
		if (named) return [first, ofTests[0]];
		return [first, inPolicy(call, second, false), ...(call.testRun ? ofTests : [])];
	});
}

function counts(tool: Tool, occupant: Occupant, call: Call): boolean {
	if (callOf(occupant).origin) return false;
	if (occupant.kind === 'claim') return isSameUnderKey(tool, occupant.claim, call);
	const { state, call: asked } = occupant.approval;
	if (asked.environment !== call.environment) return false;
	// The "no" of a request that names no policy holds for any, and its "yes" for its registry only.
	const { hash, credentialId } = asked.registry;
	const isOwn = hash === call.registry.hash || (credentialId ?? 0) === call.registry.credentialId;
	return asked.policy !== undefined || isOwn || state === 'rejected' || state === 'revoked';
}

export async function inOlderFormat(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Occupant | undefined> {
	if (!(await hasOlderRecords(txn))) return undefined;
	for (const key of [keyOf(tool), ...(runsOnce(tool) ? await otherForms(txn, tool, call) : [])]) {
		for (const name of olderNames(tool, call, key)) {
			const occupant = await occupantAt(txn, tool, call, name);
			if (occupant && counts(tool, occupant, call)) return occupant;
		}
	}
	return undefined;
}

/** A claim that names no policy is another's unless it has this workflow's id or registry. */
export function isOfOtherWorkflow(
	{ guard }: DecisionTransaction,
	occupant: Occupant,
	call: Call,
): boolean {
	if (occupant.kind !== 'claim' || occupant.claim.call.policy !== undefined) return false;
	const { workflowId, registryHash } = occupant.claim;
	const isAlone = call.policy === workflowPolicy(guard.workflowId);
	return isAlone && workflowId !== guard.workflowId && registryHash !== call.registry.hash;
}

/** The service has seen the key of a released format 1 claim, and its run may still report. */
export async function releasedInFormat1(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<string | undefined> {
	const name = (await hasOlderRecords(txn)) && localName(keyOf(tool), asFormat1(call));
	if (typeof name !== 'string' || !call.key!.lasting) return undefined;
	const key = call.testRun ? fingerprint(['test', name]) : name;
	const claim = await txn.tx.get('claim', key);
	return claim?.state === 'released' && claim.workflowId === txn.guard.workflowId ? key : undefined;
}

/** The names under which format 2 counted a tool that it took for renamed. */
export async function formerOwners(txn: DecisionTransaction, call: Call): Promise<string[]> {
	const forms = (await readHistory(txn, call)).filter(({ name }) => name === toolIdOf(call));
	return [...new Set(forms.flatMap(({ earlierNames = [] }) => earlierNames))];
}

export function format1Counter(limit: Limit, ruleInput: RuleInput): string {
	return counterFor(limit, withoutItsSender(ruleInput));
}
