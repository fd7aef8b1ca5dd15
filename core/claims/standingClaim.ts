import { workflowPolicy } from '../state/policyOf';
import { areSameInOtherWords } from '../model/subject';
import type { Call } from '../model/call';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { fingerprint } from '../base/json';
import type { Tool } from '../registry/types';
import type { RecordKey } from '../model/store';
import { formOf, keyUnder, unscopedId, type KeyForm } from '../state/callKey';
import { firstStanding, standingAt, type Claim } from './claim';
import { latestClaim, recentCallsId, repeatedCall } from './recentCalls';
import { historyId, keyedOf, otherForms } from './toolHistory';
import { unscopedKeys } from '../state/unscoped';

/** A claim that keeps a call from running afresh, and what it is to that call. */
export interface Standing {
	claim: Claim;
	/**
	 * - `own`: it has the call's key.
	 * - `doubt`: another call of its tool on the same record, whose outcome nobody knows.
	 * - `foreign`: another workflow's, for what may be the same effect.
	 */
	relation: 'own' | 'doubt' | 'foreign';
}

/** How long an unknown call holds back others, where no key or Request ID ties them to it. */
const DOUBT_HOLDS_MS = 3_600_000;

function idsUnder(forms: KeyForm[], call: Call): string[] {
	return forms.map((form) => keyUnder(form, call)).flatMap((key) => ('id' in key ? key.id : []));
}

/** Finds the claim by what the model proposed, after an approver has changed the arguments. */
function proposalAlias({ policy, environment, caller, tool, proposalHash }: Call): string {
	const { tenant, user, request } = caller;
	return fingerprint(['proposed', policy, environment, tenant, user, request, tool, proposalHash]);
}

/** A copy of a workflow has another policy, but the same tool, the same key and the same service. */
function copyAliases(tool: Tool, call: Call, services: string[]): string[] {
	const id = unscopedId(formOf(tool), call);
	if (typeof id !== 'string' || !call.key?.lasting) return [];
	return services.map((service) => fingerprint(['copy', call.environment, id, service]));
}

/** The names, beside its key, by which a new claim must be found. */
export async function aliasesFor(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	services: string[],
): Promise<string[]> {
	if (tool.once.unmarked) return [];
	return [
		...idsUnder(await otherForms(txn, tool, call), call),
		...(call.key?.named && call.inputHash !== call.proposalHash ? [proposalAlias(call)] : []),
		...copyAliases(tool, call, services),
	];
}

/** The claim that this call has under an earlier key or name of its tool. */
async function carriedOver(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Claim | undefined> {
	const own = formOf(tool);
	const others = await otherForms(txn, tool, call);
	// A better key tells apart what the old one took for the same call.
	const isSameNow = (claim: Claim): boolean => {
		const key = keyUnder(own, keyedOf(tool, claim, call));
		return !call.key!.named || !('id' in key) || key.id === call.key!.id;
	};
	const inProduction = call.testRun && !call.key!.named ? [own] : [];
	const names = [
		...idsUnder(inProduction, { ...call, testRun: false }),
		...idsUnder(others, call),
		...[own, ...others].flatMap((form) => unscopedKeys(form, call)),
	];
	return await firstStanding(txn, names, isSameNow);
}

async function ownClaim(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Claim | undefined> {
	const { id, named } = call.key!;
	const recent = named ? undefined : await repeatedCall(txn, tool, call);
	if (recent) return recent === 'returns' ? undefined : recent;
	const claim = await standingAt(txn, id);
	if (claim) return claim;
	const edited = named ? await standingAt(txn, proposalAlias(call)) : undefined;
	return edited ?? (await carriedOver(txn, tool, call));
}

function inDoubt(
	{ tx }: DecisionTransaction,
	{ caller }: Call,
	{ state, startedAt, unmarked }: Claim,
): boolean {
	const tied = caller.request !== '' && !unmarked;
	return state === 'unknown' && (tied || tx.now < startedAt + DOUBT_HOLDS_MS);
}

/** Whether a call repeats one whose result the model has not seen. */
function isBlindRepeat(txn: DecisionTransaction, call: Call, claim: Claim): boolean {
	if (claim.state !== 'unknown') {
		return claim.proposalHash === call.proposalHash && claim.call.modelAnswer === call.modelAnswer;
	}
	return inDoubt(txn, call, claim) && areSameInOtherWords(claim.arguments, call.arguments);
}

/** A claim that names no policy is another's unless it has this workflow's id or registry. */
function isForeign({ guard }: DecisionTransaction, call: Call, claim: Claim): boolean {
	const alone = claim.call.policy === undefined && call.policy === workflowPolicy(guard.workflowId);
	return (
		alone && claim.workflowId !== guard.workflowId && claim.registryHash !== call.registry.hash
	);
}

export async function standingClaim(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	services: string[] = [],
): Promise<Standing | undefined> {
	if (!tool.once.claims || !call.key) return undefined;
	if (tool.once.unmarked) {
		const claim = await latestClaim(txn, tool, call, (one) => isBlindRepeat(txn, call, one));
		return claim && { claim, relation: 'own' };
	}
	const claim = await ownClaim(txn, tool, call);
	if (claim) return { claim, relation: isForeign(txn, call, claim) ? 'foreign' : 'own' };

	const doubted =
		!call.key.named && (await latestClaim(txn, tool, call, (one) => inDoubt(txn, call, one)));
	if (doubted) return { claim: doubted, relation: 'doubt' };

	// A builder who has named a policy, or put it in a credential, has said whose calls these are.
	if (call.policy !== workflowPolicy(txn.guard.workflowId)) return undefined;
	const isOthers = (other: Claim): boolean => other.call.policy !== call.policy;
	const copied = await firstStanding(txn, copyAliases(tool, call, services), isOthers);
	return copied && { claim: copied, relation: 'foreign' };
}

/** The records that `standingClaim` is likely to read. */
export function likelyRecords(tool: Tool, call: Call, services: string[]): RecordKey[] {
	const history: RecordKey = { kind: 'toolHistory', id: historyId(call) };
	if (!tool.once.claims || !call.key) return tool.limits.length > 0 ? [history] : [];
	const { id, named } = call.key;
	const names = [id, ...unscopedKeys(formOf(tool), call), ...copyAliases(tool, call, services)];
	const recent: RecordKey = { kind: 'recentCalls', id: recentCallsId(tool, call) };
	return [
		history,
		...(named ? [] : [recent]),
		...[...names, ...(named ? [proposalAlias(call)] : [])].flatMap((name): RecordKey[] => [
			{ kind: 'claim', id: name },
			{ kind: 'claimAlias', id: name },
		]),
	];
}
