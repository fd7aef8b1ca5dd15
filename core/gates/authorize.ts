import type { Call } from '../call/types';
import { callKey } from '../execution/callKey';
import { standingClaim, type Claim } from '../execution/claim';
import { exceededLimit } from '../execution/limits';
import { checkAccess, evaluatePolicy } from '../policy/evaluatePolicy';
import type { Verdict } from '../policy/types';
import type { Denial } from '../refusal';
import type { Tool } from '../registry/types';
import type { Turn } from './turn';

export type Permit = Extract<Verdict, { asks: unknown }>;
export type Authorization = Verdict | { decision: 'repeat'; claim: Claim };

function denied(denial: Denial, observed: string[] = []): Verdict {
	return { decision: 'deny', denial, rules: [], observed };
}

/** A verdict's denial, with what the `observe` rules saw among its audit reasons. */
export function denialOf({ denial, observed }: Extract<Verdict, { denial: Denial }>): Denial {
	return { refusal: denial.refusal, reasons: [...denial.reasons, ...observed] };
}

/** The key is fixed the first time, so that an approver's edit does not make it another call. */
export function withKey(tool: Tool, call: Call): Call {
	const key = call.key ?? callKey(tool, call);
	return 'refusal' in key ? call : { ...call, key };
}

/** Every layer of the policy, limits included. It spends nothing. */
export async function judge(turn: Turn, tool: Tool, call: Call): Promise<Verdict> {
	const verdict = evaluatePolicy(tool, await turn.situation(call));
	if (verdict.decision === 'deny') return verdict;
	const exceeded = await exceededLimit(turn.tx, verdict.charges, call.testRun);
	return exceeded ? denied(exceeded, verdict.observed) : verdict;
}

/**
 * What Policy Check and Idempotent Execute both ask. A repeat needs access only: its own first run
 * may have changed what the rules read.
 */
export async function authorize(turn: Turn, tool: Tool, call: Call): Promise<Authorization> {
	const claim = tool.once.claims ? await standingClaim(turn, call) : undefined;
	if (call.key && !claim) return await judge(turn, tool, call);
	const denial = checkAccess(tool, await turn.situation(call));
	if (denial) return denied(denial);
	return claim ? { decision: 'repeat', claim } : denied(callKey(tool, call) as Denial);
}
