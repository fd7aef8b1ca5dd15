import type { Call } from '../model/call';
import { bareInput } from '../expression/bareInput';
import type { Json } from '../base/json';
import type { Expression } from '../expression/types';
import type { Tool } from '../registry/types';
import { jsonOrText } from './mcpResult';
import type { Expectation, Outcome } from './types';

/** A tool that only reads has no effect to be in doubt about. */
export function onlyReads(tool: Tool): boolean {
	return tool.class <= 3;
}

function holds(condition: Expression | undefined, call: Call, body: Json | undefined): boolean {
	try {
		const result = jsonOrText(body ?? null);
		return condition?.evaluate({ ...bareInput(call), result }) === true;
	} catch {
		// An answer that lacks the field is not the one that was described.
		return false;
	}
}

/** What became of a call, by what its tool is and by what the tool says of its own answers. */
export function outcomeOf(
	tool: Tool,
	call: Call,
	classify: (expected: Expectation) => Outcome,
): Outcome {
	const { success, noEffect, noEffectStatuses } = tool.result;
	const outcome = classify({
		role: onlyReads(tool) ? 'read' : 'write',
		noEffectStatuses,
		statesSuccess: success !== undefined,
		tool: tool.name,
		arguments: call.arguments,
	});
	const { body } = outcome;
	const detail = (): string => (outcome.kind === 'success' ? JSON.stringify(body) : outcome.detail);
	if (body !== undefined && holds(noEffect, call, body))
		return { kind: 'refused', detail: detail() };
	if (outcome.kind !== 'success' || !success || holds(success, call, body)) return outcome;
	return { kind: 'ambiguous', detail: detail() };
}
