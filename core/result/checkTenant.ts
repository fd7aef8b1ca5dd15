import { isObject, type Json } from '../json';
import { valueAt } from '../path';
import type { Change } from './findChanges';
import { fail, PASSED, SKIPPED, type Finding } from './finding';

function names(owner: Json | undefined, tenant: string): boolean {
	if (Array.isArray(owner)) return owner.some((one) => names(one, tenant));
	if (isObject(owner)) return names(owner.id, tenant);
	return (typeof owner === 'string' || typeof owner === 'number') && String(owner) === tenant;
}

/** Every returned or changed record that names a tenant has to name the caller's. */
export function checkTenant(
	tenant: string,
	tenantFields: string[],
	result: Json,
	changes: Change[],
	overlapped: boolean,
): Finding {
	if (tenant === '' || tenantFields.length === 0) return SKIPPED;
	const paths = tenantFields.map((field) => field.split('.'));
	let named = 0;
	let foreign = 0;

	function checkRecord(record: Json): void {
		for (const path of paths) {
			const owner = valueAt(record, path) ?? null;
			if (owner === null) continue;
			named++;
			if (!names(owner, tenant)) foreign++;
		}
	}

	function checkAll(value: Json | undefined): void {
		if (typeof value !== 'object' || value === null) return;
		checkRecord(value);
		Object.values(value).forEach(checkAll);
	}

	checkAll(result);
	if (foreign > 0) return fail('tenant_mismatch', [`tenant.foreign_returned: ${foreign}`]);

	new Set(changes.flatMap(({ holders }) => holders)).forEach(checkRecord);
	changes.flatMap(({ before, after }) => [before, after]).forEach(checkAll);
	if (foreign === 0) return named > 0 ? PASSED : SKIPPED;
	// Another call may have made the change.
	return fail(overlapped ? 'effect_inconclusive' : 'tenant_mismatch', ['tenant.foreign_changed']);
}
