import { auditEntry } from '../audit/entry';
import { ConfigurationError } from '../base/errors';
import { erasedId, isAlias } from '../model/erasable';
import type { GuardContext } from '../state/guardContext';
import { redactText } from '../text/redact';
import { needsChecking } from './needsAPerson';
import { checkLength, type Account } from './operatorRow';
import { callWithId } from './storedCalls';

/** Logs that a person has looked into a call that was not confirmed. It frees no key and no limit. */
export async function markChecked(
	{ store, workflowId, executionId }: GuardContext,
	id: string,
	{ by, reason }: Account,
): Promise<void> {
	checkLength(by, reason);
	const call = await callWithId(store, id);
	if (!call || !needsChecking(call)) throw new ConfigurationError('This call needs no checking');
	const { acting_user, tenant_id, tool_name, trace_id, call_id, details } = call.rows.at(-1)!;
	const entry = auditEntry({
		...{ event: 'settle', outcome: 'checked', workflow_id: workflowId, execution_id: executionId },
		...{ tenant_id, tool_name, trace_id, call_id },
		acting_user: isAlias(acting_user) ? erasedId(acting_user) : acting_user,
		details: { ...('call' in details && { call: details.call }), by, reason: redactText(reason) },
	});
	await store.transact((tx) => tx.audit(entry));
}
