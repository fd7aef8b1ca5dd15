import { posix } from 'node:path';
import type { GuardContext } from './guardContext';

export function workflowPolicy(workflowId: string): string {
	return `workflow:${workflowId}`;
}

/** Calls share keys, limits and approvals only within a policy: its name, or what holds the registry. */
export function policyOf(guard: GuardContext, credentialId?: string, name = ''): string {
	const typed = name.trim();
	// Another workflow's policy can be named, and its id is no word whose case a person may vary.
	if (typed) return typed.startsWith(workflowPolicy('')) ? typed : `name:${typed.toLowerCase()}`;
	if (credentialId === undefined) return workflowPolicy(guard.workflowId);
	return guard.registryFile
		? `file:${posix.normalize(guard.registryFile)}`
		: `credential:${credentialId}`;
}
