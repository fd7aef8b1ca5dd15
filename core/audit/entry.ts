import type { AuditEntry } from '../model/auditRow';

/** Fills in what does not apply. The order of the fields is part of the stored format. */
export function auditEntry(
	fields: Partial<AuditEntry> & Pick<AuditEntry, 'event' | 'outcome'>,
): AuditEntry {
	return {
		event: fields.event,
		outcome: fields.outcome,
		refusal_code: fields.refusal_code ?? '',
		agent_session_id: fields.agent_session_id ?? '',
		acting_user: fields.acting_user ?? '',
		tenant_id: fields.tenant_id ?? '',
		tool_name: fields.tool_name ?? '',
		tool_version: fields.tool_version ?? '',
		input_hash: fields.input_hash ?? '',
		authz_decision: fields.authz_decision ?? 'skipped',
		authz_reasons: fields.authz_reasons ?? [],
		output_hash: fields.output_hash ?? '',
		validation_decision: fields.validation_decision ?? 'skipped',
		validation_reasons: fields.validation_reasons ?? [],
		policy_version: fields.policy_version ?? '',
		trace_id: fields.trace_id ?? '',
		call_id: fields.call_id ?? '',
		workflow_id: fields.workflow_id ?? '',
		execution_id: fields.execution_id ?? '',
		details: fields.details ?? {},
	};
}

/** The text that is stored and authenticated. */
export function entryText(entry: AuditEntry): string {
	return JSON.stringify(auditEntry(entry));
}

export function reasonLabel(reason: string): string {
	const end = reason.indexOf(': ');
	return end < 0 ? reason : reason.slice(0, end);
}
