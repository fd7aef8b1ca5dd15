import { messageOf } from '../base/errors';
import type { Json } from '../base/json';
import type { Expression, RuleInput } from '../expression/types';
import { kind } from '../settings/kinds';
import type { Check } from './check';

/** An empty list is a lookup that found nothing, so it proves no ownership. */
function isOwnedBy(tenant: string, owner: Json): boolean {
	if (Array.isArray(owner)) return owner.length > 0 && owner.every((one) => isOwnedBy(tenant, one));
	return (typeof owner === 'number' ? String(owner) : owner) === tenant;
}

function tenantFault(owner: Expression, ruleInput: RuleInput): string[] {
	try {
		if (isOwnedBy(ruleInput.caller.tenant, owner.evaluate(ruleInput))) return [];
		return [`tenant: ${owner.source} is not the caller's tenant`];
	} catch (error) {
		return [`tenant: ${messageOf(error)}`];
	}
}

export const tenant: Check<'tenant', Expression[]> = {
	key: 'tenant',
	schema: kind.expressions('Each must equal caller.tenant.'),
	read: (entry, scope) => entry.items().map((owner) => scope.policy(owner)),
	coverage: { title: 'Tenant', neededBy: [1, 3, 4, 5, 6], isOn: (tool) => tool.tenant.length > 0 },
	refusal: { code: 'resource_not_found', category: 'tenant', message: 'No such record was found.' },
	guardsAccess: true,
	examine: (owners, ruleInput) => owners.flatMap((owner) => tenantFault(owner, ruleInput)),
};
