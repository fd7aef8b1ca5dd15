import { isObject, type Json, type JsonObject } from '../base/json';
import { toList } from '../base/list';
import type { PolicyAdditions } from '../forms/policyForm';
import type { Registry } from './types';

const listOf = (value: Json | undefined): Json[] => [value ?? []].flat();

/** The registry's document with what forms have added written into it, so that it decides as they do. */
export function documentWith(registry: Registry, forms: PolicyAdditions[]): JsonObject {
	const document = structuredClone(registry.document);
	for (const form of forms) {
		const selector = form.tools.length > 0 ? { tools: form.tools } : undefined;
		for (const key of ['rules', 'limits'] as const) {
			const added = form[key].map((entry) => ({ ...entry, ...selector }));
			if (added.length > 0) document[key] = [...listOf(document[key]), ...added];
		}
		for (const [name, tool] of registry.tools) {
			if (selector && !form.tools.includes(name)) continue;
			const entry = (document.tools as Record<string, JsonObject>)[name];
			if (form.scopes.length > 0) entry.scopes = toList([...tool.scopes, ...form.scopes]);
			if (form.tenant.length > 0) entry.tenant = [...listOf(entry.tenant), ...form.tenant];
			// In a registry, a rule that asks would replace the asking on every call.
			if (tool.approval.always)
				entry.approval = { ...(isObject(entry.approval) && entry.approval), when: 'always' };
		}
	}
	return document;
}
