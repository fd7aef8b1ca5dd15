import { refusalOf, type Approval } from '../approvals/approval';
import { withoutAnyone } from '../approvals/withoutAnyone';
import type { Verdict } from '../checks/check';
import { checkAccess, evaluatePolicy } from '../checks/evaluatePolicy';
import type { Claim } from '../claims/claim';
import { noteRefused } from '../identity/earlierTry';
import { findEarlier, type Relation, type Surroundings } from '../identity/findEarlier';
import { identityOf } from '../identity/identityOf';
import { questionsFor } from '../identity/questions';
import { exceededLimit, limitAsks } from '../limits/tallies';
import type { Call } from '../model/call';
import { NO_OTHER_WAY, refuse, type RefusalWithReasons } from '../model/refusal';
import { isSameAsker } from '../model/sameAsker';
import type { Tool } from '../registry/types';
import { asksOf, REVIEWER_RULE } from '../reviewer/objection';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { SAME_ANSWER } from './answerRepeat';

export interface Repeat {
	decision: 'repeat';
	claim: Claim;
	relation: Relation;
}

/** `call` has the key that it is to run under. `request` is the one that it joins or is held by. */
export type Authorization = { call: Call } & ((Verdict & { request?: Approval }) | Repeat);

const MAYBE_REPLACED: RefusalWithReasons = {
	refusal: refuse(
		'key_conflict',
		'This request has come before, and this call did not go through then. Another call may have taken its place, so it was not run now either. It needs a new request.',
	),
	reasons: ['repeat: another call followed it'],
};

function denied(denial: RefusalWithReasons, observed: string[] = []): Verdict {
	return { decision: 'deny', denial, rules: [], observed };
}

/** A verdict's denial, with what the `observe` rules saw among its audit reasons. */
export function denialOf({
	denial,
	observed,
}: Extract<Verdict, { denial: RefusalWithReasons }>): RefusalWithReasons {
	return { ...denial, reasons: [...denial.reasons, ...observed] };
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

/** A call that repeats none: the policy's verdict, with the guard's own questions. */
async function judgeNew(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	canAsk: boolean,
): Promise<Verdict> {
	const verdict = await judge(txn, tool, call);
	if (verdict.decision === 'deny') return verdict;
	const objection = call.trace?.objection;
	if (objection && !objection.question)
		return denied({ refusal: objection.refusal, reasons: [REVIEWER_RULE] }, verdict.observed);
	// A person has seen this very call, which is all that a question of the guard's own wants.
	const asks = call.approvalId
		? verdict.asks.filter(({ otherwise }) => !otherwise)
		: [...verdict.asks, ...(await questionsFor(txn, tool, call)), ...asksOf(objection)];
	if (asks.length > 0 && (canAsk || asks.some(({ otherwise }) => !otherwise)))
		return { ...verdict, decision: 'ask', asks };
	const denial = await withoutAnyone(txn, call, asks);
	return denial ? denied(denial, verdict.observed) : { ...verdict, decision: 'allow', asks: [] };
}

/** Why a call may not join the request that holds its key, if it may not. */
function blockedBy(
	request: Approval,
	relation: Relation,
	call: Call,
): RefusalWithReasons | undefined {
	if (relation === 'sameAnswer') return { refusal: SAME_ANSWER, reasons: ['repeat: same answer'] };
	const { id, state } = request;
	const isOwn = isSameAsker(request.call, call);
	const isOpen = state === 'pending' || state === 'approved';
	if (isOwn && !isOpen) return refusalOf(request);
	const isSame = relation !== 'otherArguments' && request.call.caller.agent === call.caller.agent;
	const turnedDown = request.outcome?.refusal;
	if (isOwn && isSame && turnedDown?.code === 'tool_refused')
		return { refusal: turnedDown, reasons: ['approval.approved: the tool refused it'] };
	if (isOwn && isSame) return undefined;
	const what = isOpen ? 'is with a person for approval' : 'was turned down by a person';
	const message = `An earlier call for the same thing ${what}, so this one was not run. ${NO_OTHER_WAY}`;
	const code = isOpen ? 'approval_pending' : 'approval_rejected';
	return {
		refusal: refuse(code, message, isOwn ? { approvalId: id } : {}),
		reasons: [`approval.${state}: ${id} holds the key`],
	};
}

/**
 * What every step asks. A person's own repeat needs access only: its first run may have changed
 * what the rules read. Anyone else learns of it only if the rules allow.
 */
export async function authorize(
	txn: DecisionTransaction,
	tool: Tool,
	given: Call,
	{ canAsk = false, ...surroundings }: Surroundings & { canAsk?: boolean } = {},
): Promise<Authorization> {
	if (!given.key) {
		const denial = checkAccess(tool, await txn.ruleInput(given));
		return { call: given, ...denied(denial ?? (identityOf(tool, given) as RefusalWithReasons)) };
	}
	const { key, earlier, maybeReplaced } = await findEarlier(txn, tool, given, surroundings);
	const call = { ...given, key };
	if (earlier?.kind === 'claim') {
		const { claim, relation } = earlier;
		const ruleInput = await txn.ruleInput(call);
		const denial = checkAccess(tool, ruleInput);
		if (denial) return { call, ...denied(denial) };
		const verdict = isSameAsker(claim.call, call) ? undefined : evaluatePolicy(tool, ruleInput);
		if (verdict?.decision === 'deny') return { call, ...verdict };
		return { call, decision: 'repeat', claim, relation };
	}
	if (!earlier || call.approvalId) {
		const verdict = await judgeNew(txn, tool, call, canAsk);
		if (verdict.decision === 'deny') await noteRefused(txn, call);
		else if (maybeReplaced) return { call, ...denied(MAYBE_REPLACED, verdict.observed) };
		return { call, ...verdict };
	}

	const { approval: request, relation } = earlier;
	const verdict = await judge(txn, tool, call);
	if (verdict.decision === 'deny') return { call, ...verdict };
	const denial = blockedBy(request, relation, call);
	return denial
		? { call, request, ...denied(denial, verdict.observed) }
		: { call, request, ...verdict, decision: 'ask', asks: request.asks };
}
