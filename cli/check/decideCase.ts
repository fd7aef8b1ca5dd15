import { randomUUID } from 'node:crypto';
import type { Call } from '../../core/model/call';
import { spendLimits } from '../../core/claims/limits';
import { authorize, withKey } from '../../core/claims/authorize';
import { takeTurn, type Turn } from '../../core/state/decisionTransaction';
import { validateCalls, type ValidateSettings } from '../../core/steps/validateCalls';
import type { Guard } from '../../core/state/guardContext';
import type { Json } from '../../core/base/json';
import type { Verdict } from '../../core/expression/types';
import { readProposals } from '../../core/proposal/readProposals';
import { readingFor } from '../../core/registry/readingFor';
import type { Refusal } from '../../core/model/refusal';
import type { Tool } from '../../core/registry/types';
import { rememberResult } from '../../core/session/memory';
import type { Case } from './readCase';

export interface Decision {
	decision: Verdict['decision'];
	rules: string[];
	refusal?: Refusal;
	/** What the audit log would say. */
	reasons?: string[];
}

export function denied(refusal: Refusal): Decision {
	return { decision: 'deny', rules: [], refusal };
}

/** An allowed call counts as having run. No key is claimed, so no call is a duplicate. */
async function decide(turn: Turn, tool: Tool, call: Call, result: Json): Promise<Decision> {
	const verdict = (await authorize(turn, tool, call)) as Verdict;
	const { decision, rules, observed } = verdict;
	if (verdict.decision === 'deny') {
		const { refusal } = await turn.deny('policy', call, tool, verdict.denial);
		return { decision, rules, refusal, reasons: [...verdict.denial.reasons, ...observed] };
	}
	if (decision === 'allow') {
		await spendLimits(turn.tx, call, verdict.charges, randomUUID());
		const memory = await turn.session(call.sessionKey);
		rememberResult(memory, tool, { arguments: call.arguments, result }, turn.provenanceHash);
	}
	return { decision, rules, reasons: observed };
}

/** What Validate Tool Call and then Policy Check say of each call in a case. */
export async function decideCase(
	guard: Guard,
	settings: ValidateSettings & { tool?: string },
	{ call: proposed, caller, userMessage, facts, result }: Case,
): Promise<Decision[]> {
	const { registry, tool: bareTool } = settings;
	const { proposals } = readProposals(proposed, readingFor(registry, bareTool));
	const deliveries = proposals.map((proposal) => ({ proposal, caller, userMessage }));
	const decisions: Decision[] = [];
	for (const answer of await validateCalls(guard, settings, deliveries)) {
		if (answer.status === 'refused') {
			decisions.push(denied(answer.refusal));
			continue;
		}
		const tool = registry.tools.get(answer.call.tool)!;
		const call = withKey(tool, { ...answer.call, facts });
		decisions.push(await takeTurn(guard, (turn) => decide(turn, tool, call, result)));
	}
	return decisions;
}
