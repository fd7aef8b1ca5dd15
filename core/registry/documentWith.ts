import { isObject, type Json, type JsonObject } from '../base/json';
import { toList } from '../base/list';
import type { PolicyAdditions } from '../forms/policyForm';
import { addedTo, covers } from './tighten';
import type { Registry } from './types';

const listOf = (value: Json | undefined): Json[] => [value ?? []].flat();

/** The registry's document with what forms have added written into it, so that it decides as they do. */
export function documentWith(registry: Registry, forms: PolicyAdditions[]): JsonObject {
	const document = structuredClone(registry.document);
	for (const form of forms) {
		for (const key of ['rules', 'limits'] as const) {
			const toolsOf = new Map<JsonObject, string[]>();
			for (const tool of registry.tools.values())
				for (const entry of addedTo(tool, form)[key])
					toolsOf.set(entry, [...(toolsOf.get(entry) ?? []), tool.name]);
			const added = [...toolsOf].map(([entry, tools]) => ({ ...entry, tools }));
			if (added.length > 0) document[key] = [...listOf(document[key]), ...added];
		}
		for (const [name, tool] of registry.tools) {
			const entry = (document.tools as Record<string, JsonObject>)[name];
			const isCovered = covers(form, tool);
			if (isCovered && form.scopes.length > 0)
				entry.scopes = toList([...tool.scopes, ...form.scopes]);
			if (isCovered && form.tenant.length > 0)
				entry.tenant = [...listOf(entry.tenant), ...form.tenant];
			// In a registry, a rule that asks would replace the asking on every call.
			if (tool.approval.always)
				entry.approval = { ...(isObject(entry.approval) && entry.approval), when: 'always' };
		}
	}
	return document;
}
