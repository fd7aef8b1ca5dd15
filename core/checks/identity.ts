import { messageOf } from '../base/errors';
import type { Json } from '../base/json';
import type { Denial } from '../model/refusal';
import type { Tool } from '../registry/types';
import { deny } from './deny';
import { effectiveScopes, isGranted } from './scopes';
import type { Expression, Situation } from '../expression/types';

function checkIdentity({ agents }: Tool, { caller }: Situation): Denial | undefined {
	const missing = (['user', 'tenant'] as const).filter((field) => !caller[field].trim());
	if (missing.length > 0) {
		const reasons = missing.map((field) => `identity: caller.${field} is empty`);
		return deny('identity_missing', 'The caller is not identified.', reasons);
	}
	if (!agents || agents.includes(caller.agent)) return undefined;
	return deny('agent_not_allowed', 'This agent may not use this tool.', [
		`agent: not one of ${agents.join(', ')}`,
	]);
}

function checkScopes({ scopes }: Tool, { caller }: Situation): Denial | undefined {
	const held = effectiveScopes(caller);
	const reasons = scopes
		.filter((scope) => !isGranted(held, scope))
		.map((scope) =>
			isGranted(caller.scopes, scope)
				? `scope: a delegator lacks ${scope}`
				: `scope: lacks ${scope}`,
		);
	if (reasons.length === 0) return undefined;
	return deny('scope_missing', 'The caller is not permitted to use this tool.', reasons);
}

/** An empty list is a lookup that found nothing, so it proves no ownership. */
function isOwnedBy(tenant: string, owner: Json): boolean {
	if (Array.isArray(owner)) return owner.length > 0 && owner.every((one) => isOwnedBy(tenant, one));
	return (typeof owner === 'number' ? String(owner) : owner) === tenant;
}

function tenantFault(owner: Expression, situation: Situation): string[] {
	try {
		if (isOwnedBy(situation.caller.tenant, owner.evaluate(situation))) return [];
		return [`tenant: ${owner.source} is not the caller's tenant`];
	} catch (error) {
		return [`tenant: ${messageOf(error)}`];
	}
}

function checkTenant({ tenant }: Tool, situation: Situation): Denial | undefined {
	const reasons = tenant.flatMap((owner) => tenantFault(owner, situation));
	if (reasons.length === 0) return undefined;
	return deny('resource_not_found', 'No such record was found.', reasons);
}

function checkClearance({ data }: Tool, { caller }: Situation): Denial | undefined {
	const reasons = [...new Set([...data.input, ...data.output])]
		.filter((dataClass) => dataClass !== 'public' && !caller.clearance.includes(dataClass))
		.map((dataClass) => `data: lacks clearance for ${dataClass}`);
	if (reasons.length === 0) return undefined;
	return deny('clearance_missing', "The caller is not cleared for this tool's data.", reasons);
}

/** Whether this caller may use this tool on these records at all. */
export function checkAccess(tool: Tool, situation: Situation): Denial | undefined {
	return (
		checkIdentity(tool, situation) ??
		checkScopes(tool, situation) ??
		checkTenant(tool, situation) ??
		checkClearance(tool, situation)
	);
}
