import type { AuditEntry } from '../model/auditRow';
import { readCaller } from '../model/readCaller';
import { DecisionTransaction } from '../state/decisionTransaction';
import { executionTraceId } from '../steps/validateCalls';
import { redactText } from '../text/redact';

/** Who did something by hand, and why. */
export interface Account {
	by: string;
	reason: string;
}

/** Logs what an operator did that is about no one call. */
export function recordAction(
	txn: DecisionTransaction,
	fields: Partial<AuditEntry> & Pick<AuditEntry, 'event' | 'outcome'>,
	{ by, reason }: Account,
): void {
	const caller = readCaller({ traceId: executionTraceId(txn.guard) });
	const details = { ...fields.details, by, reason: redactText(reason) };
	txn.record({ id: '', tool: '', caller, reply: { shape: 'plain' } }, undefined, {
		...fields,
		details,
	});
}
