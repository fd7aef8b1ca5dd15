import { ConfigurationError, foldedName, type AuditQuery } from '../../core';
import { filtersOf, type Request } from './operation';

const LOWER_CASE = ['event', 'outcome', 'refusal_code', 'authz_decision', 'validation_decision'];

const REFUSED = ['refused', 'rejected', 'revoked', 'expired', 'void'];

interface DateTimeClass {
	fromISO(text: string, options: { zone: string }): { toMillis(): number };
}

/** A time without a zone is in the workflow's, as everywhere in n8n. */
export function timeOf({ context }: Request, text?: string): number | undefined {
	if (!text) return undefined;
	const { DateTime } = context.getWorkflowDataProxy(0) as unknown as { DateTime: DateTimeClass };
	const time = DateTime.fromISO(text.replace(' ', 'T'), { zone: context.getTimezone() }).toMillis();
	if (Number.isNaN(time))
		throw new ConfigurationError(`"${text}" is not a time`, 'Write it as in 2026-01-31T09:00.');
	return time;
}

export function auditQuery(request: Request): Omit<AuditQuery, 'limit'> {
	const { from, to, ...where } = filtersOf(request);
	for (const name of LOWER_CASE) where[name] = where[name]?.toLowerCase();
	const { outcome, tool_name: tool } = where;
	const widened = {
		...(outcome === 'refused' && { outcome: REFUSED }),
		// A tool is named like its node, with `_` for spaces.
		...(tool && { tool_name: [tool, tool.replace(/\s+/g, '_'), foldedName(tool)] }),
	};
	return { where: { ...where, ...widened }, from: timeOf(request, from), to: timeOf(request, to) };
}
