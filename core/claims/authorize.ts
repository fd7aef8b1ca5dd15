import { heldByRequest } from '../approvals/earlierRequest';
import type { Verdict } from '../checks/check';
import { checkAccess, evaluatePolicy } from '../checks/evaluatePolicy';
import type { Call } from '../model/call';
import type { RefusalWithReasons } from '../model/refusal';
import type { Tool } from '../registry/types';
import { callKey } from '../state/callKey';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { isSamePerson } from '../state/unscoped';
import { exceededLimit, limitAsks } from './limits';
import { standingClaim, type Standing } from './standingClaim';

export type Authorization = Verdict | ({ decision: 'repeat' } & Standing);

function denied(denial: RefusalWithReasons, observed: string[] = []): Verdict {
	return { decision: 'deny', denial, rules: [], observed };
}

/** A verdict's denial, with what the `observe` rules saw among its audit reasons. */
export function denialOf({
	denial,
	observed,
}: Extract<Verdict, { denial: RefusalWithReasons }>): RefusalWithReasons {
	return { refusal: denial.refusal, reasons: [...denial.reasons, ...observed] };
}

/** With the key of the call as it stands: an approver's edit or a fresh fact may change it. */
export function withKey(tool: Tool, call: Call): Call {
	const key = callKey(tool, call);
	return { ...call, key: 'refusal' in key ? undefined : key };
}

/** Every layer of the policy, limits included. It spends nothing. */
export async function judge(txn: DecisionTransaction, tool: Tool, call: Call): Promise<Verdict> {
	const verdict = evaluatePolicy(tool, await txn.ruleInput(call));
	if (verdict.decision === 'deny') return verdict;
	const [asking, denying] = [true, false].map((asks) =>
		verdict.charges.filter((charge) => (charge.asks ?? false) === asks),
	);
	const exceeded = await exceededLimit(txn, tool, call, denying);
	if (exceeded) return denied(exceeded, verdict.observed);
	const asks = await limitAsks(txn, tool, call, asking);
	if (asks.length === 0) return verdict;
	const rules = [...verdict.rules, ...asks.map(({ rule }) => rule)];
	return { ...verdict, decision: 'ask', asks: [...verdict.asks, ...asks], rules };
}

/**
 * What Policy Check and Idempotent Execute both ask. A person's own repeat needs access only: its
 * first run may have changed what the rules read. Anyone else learns of it only if the rules allow.
 */
export async function authorize(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	services?: string[],
): Promise<Authorization> {
	const standing = await standingClaim(txn, tool, call, services);
	if (call.key && !standing) {
		const verdict = await judge(txn, tool, call);
		if (verdict.decision === 'deny') return verdict;
		const held = await heldByRequest(txn, tool, call, verdict.decision === 'ask');
		return held ? denied(held, verdict.observed) : verdict;
	}
	const ruleInput = await txn.ruleInput(call);
	const denial = checkAccess(tool, ruleInput);
	if (denial || !standing) return denied(denial ?? (callKey(tool, call) as RefusalWithReasons));
	const verdict = isSamePerson(standing.claim.call, call) || evaluatePolicy(tool, ruleInput);
	return verdict !== true && verdict.decision === 'deny'
		? verdict
		: { decision: 'repeat', ...standing };
}
