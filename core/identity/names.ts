import { fingerprint, type Json } from '../base/json';
import type { Expression } from '../expression/types';
import type { Call } from '../model/call';
import { runsOnce, type Tool } from '../registry/types';
import { contentOf, inPolicy, keyOf, localName, toolIdOf } from './identityOf';

// The names, beside its key, by which a later call finds a claim or an approval.

function nameOf(kind: string, call: Call, ...parts: Json[]): string {
	const { policy, environment, caller } = call;
	const whose = [policy, environment, caller.tenant, caller.user];
	return fingerprint([kind, ...whose, toolIdOf(call), ...parts]);
}

/** This caller's latest equal call, in any request. */
export const latestEqual = (call: Call): string =>
	nameOf('latest', call, call.testRun, contentOf(call));

/** This caller's equal call that is unknown, waits for a person or was rejected. */
export const unsettledEqual = (call: Call): string =>
	nameOf('unsettled', call, call.testRun, contentOf(call));

/** Such a call of this tool that the model has been answered about in this thread. */
export const unsettledInThread = (call: Call): string =>
	nameOf('thread', call, call.origin.execution, call.origin.thread);

export const unknownInConversation = (call: Call): string =>
	nameOf('conversation', call, call.sessionKey);

export const requestCallsId = (call: Call): string => nameOf('request', call, call.request);

/** Finds a call by what the model proposed, after an approver has changed what its key reads. */
export function asProposed(call: Call): string {
	const { policy, environment, caller, proposalHash } = call;
	const whose = [policy, environment, caller.tenant, caller.user, caller.request];
	return fingerprint(['proposed', ...whose, toolIdOf(call), proposalHash]);
}

/** A copy of a workflow has another policy, but the same tool, the same key and the same service. */
export function inCopies(tool: Tool, call: Call, services: string[]): string[] {
	if (!runsOnce(tool) || !call.key?.lasting || services.length === 0) return [];
	const name = localName(keyOf(tool), call) as string;
	return services.map((service) => fingerprint(['copy', call.environment, name, service]));
}

/** "INV 1" and "inv-1" are written alike. "1-23" and "12-3" are not. */
function asWritten(value: Json): Json {
	if (Array.isArray(value)) return value.map(asWritten);
	if (typeof value !== 'string') return value;
	return (
		value
			.toLowerCase()
			.match(/[\p{L}\p{M}]+|\p{N}+/gu)
			?.join(' ') ?? value
	);
}

/** Any call whose key differs from this one's only in how the model wrote it. */
export function keyWrittenAlike(tool: Tool, call: Call): string[] {
	const key = keyOf(tool);
	if (!key.some(({ source }) => source.startsWith('args.'))) return [];
	const loosely = key.map((part): Expression => ({
		...part,
		evaluate: (input) => asWritten(part.evaluate(input)),
	}));
	return [inPolicy(call, `alike ${localName(loosely, call) as string}`, false)];
}
