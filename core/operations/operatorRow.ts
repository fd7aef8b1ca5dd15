import { ConfigurationError } from '../base/errors';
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

const LONGEST_TEXT = 2000;

export function checkLength(...typed: string[]): void {
	if (typed.every(({ length }) => length <= LONGEST_TEXT)) return;
	throw new ConfigurationError(`A name or a reason can have at most ${LONGEST_TEXT} characters`);
}

/** Logs what an operator did that is about no one call. */
export function recordAction(
	txn: DecisionTransaction,
	fields: Partial<AuditEntry> & Pick<AuditEntry, 'event' | 'outcome'>,
	{ by, reason }: Account,
): void {
	checkLength(by, reason);
	const caller = readCaller({ traceId: executionTraceId(txn.guard) });
	const details = { ...fields.details, by, reason: redactText(reason) };
	txn.record({ id: '', tool: '', caller, reply: { shape: 'plain' } }, undefined, {
		...fields,
		details,
	});
}
