import { DEFAULT_TENANT } from '../model/caller';
import { isObject, type Json } from '../base/json';
import { valueAt } from '../base/path';
import type { Tool } from '../registry/types';
import type { Change } from './findChanges';
import { fail, PASSED, SKIPPED, type Finding } from './finding';

function names(owner: Json | undefined, tenant: string): boolean {
	if (Array.isArray(owner)) return owner.some((one) => names(one, tenant));
	if (isObject(owner)) return names(owner.id, tenant);
	return (typeof owner === 'string' || typeof owner === 'number') && String(owner) === tenant;
}

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

function shapeOf(owner: Json | undefined): string {
	const text = String(isObject(owner) ? owner.id : owner);
	if (UUID.test(text)) return 'uuid';
	return /^\d+$/.test(text) ? 'number' : /^[\w.-]+$/.test(text) ? 'name' : 'other';
}

/**
 * Whether a value under one of `tenantFields` is a tenant of ours. To a service, `tenantId` may be
 * its own customer. So for a tool that declares no tenant, only what looks like the caller's counts.
 */
function isOurKind(tool: Tool, tenant: string, owner: Json): boolean {
	if (tool.tenant.length > 0 || tool.result.namesTenantFields) return true;
	if (tenant === DEFAULT_TENANT) return false;
	const shape = shapeOf(Array.isArray(owner) ? owner[0] : owner);
	return shape === shapeOf(tenant) && (shape !== 'uuid' || tool.class <= 3);
}

/** Whether a text, such as an error that quotes a record, names another tenant. */
export function namesOtherTenant(tool: Tool, tenant: string, text: string): boolean {
	const plain = text.replaceAll('\\', '');
	return tool.result.tenantFields.some((field) => {
		const name = field
			.split('.')
			.at(-1)!
			.replace(/[^\w-]/g, '.');
		const value = new RegExp(
			`"${name}"\\s*:\\s*(?:\\{\\s*"id"\\s*:\\s*|\\[\\s*)?(?:"([^"]*)"|(\\d+))`,
			'g',
		);
		const owners = [...plain.matchAll(value)].map(([, word, number]) => word ?? number);
		return owners.some((owner) => owner !== tenant && isOurKind(tool, tenant, owner));
	});
}

/** Every returned or changed record that names a tenant has to name the caller's. */
export function checkTenant(
	tool: Tool,
	tenant: string,
	result: Json,
	changes: Change[],
	overlapped: boolean,
): Finding {
	const { tenantFields } = tool.result;
	if (tenant === '' || tenantFields.length === 0) return SKIPPED;
	const paths = tenantFields.map((field) => field.split('.'));
	let named = 0;
	let foreign = 0;

	function checkRecord(record: Json): void {
		for (const path of paths) {
			const owner = valueAt(record, path) ?? null;
			if (owner === null || !isOurKind(tool, tenant, owner)) continue;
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
