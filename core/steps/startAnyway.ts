import { randomUUID } from 'node:crypto';
import type { Charge } from '../checks/check';
import { chargeFor } from '../checks/limits';
import type { Call, Passed } from '../model/call';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { amendCase } from '../state/recordedCase';
import { spendLimits } from '../limits/tallies';
import { startRun } from './startRun';

async function countableCharges(
	txn: DecisionTransaction,
	{ limits }: Tool,
	call: Call,
): Promise<Charge[]> {
	const ruleInput = await txn.ruleInput(call);
	return limits.flatMap((limit) => {
		try {
			return chargeFor(limit, ruleInput);
		} catch {
			// The log already says what is wrong with the call.
			return [];
		}
	});
}

/**
 * Starts a watched call that would have been stopped, and counts it as far as it can be counted.
 * One with no tool or no key gets no `run`, and so has nothing to close.
 */
export async function startAnyway(
	txn: DecisionTransaction,
	tool: Tool | undefined,
	call: Call,
	services: string[],
): Promise<Passed> {
	const charges = tool ? await countableCharges(txn, tool, call) : [];
	if (tool && call.key) {
		const permit = { decision: 'allow' as const, charges, asks: [], rules: [], observed: [] };
		return await startRun(txn, tool, call, permit, services);
	}
	await spendLimits(txn.tx, call, charges, randomUUID());
	await amendCase(txn.tx, call, () => ({ ran: true }));
	txn.record(call, tool, { event: 'execute', outcome: 'run', authz_decision: 'skipped' });
	return { status: 'passed', call: { ...call, stage: 'claimed' } };
}
