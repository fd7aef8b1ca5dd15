import type { Approval } from '../approvals/approval';
import { isObject, type Json } from '../base/json';
import { valueAt } from '../base/path';
import type { Call } from '../model/call';

export interface Objection {
	problem: string;
	/** The approver may go ahead by sending this with the same answer. */
	raise?: string;
}

function raises(before: Json | undefined, after: Json | undefined, path: string[] = []): string[] {
	if (isObject(after) || Array.isArray(after)) {
		return Object.keys(after).flatMap((name) =>
			raises(valueAt(before, [name]), valueAt(after, [name]), [...path, name]),
		);
	}
	// Some tools take an amount as text.
	const [from, to] = [before ?? 0, after].map((value) =>
		typeof value === 'number' || (typeof value === 'string' && value.trim())
			? Math.abs(Number(value))
			: NaN,
	);
	return to > from
		? [`${path.join('.')} from ${String(before ?? 'nothing')} to ${String(after)}`]
		: [];
}

/** What stands in the way of an edit that the policy itself allows. */
export function objectionTo(
	{ call, chosenBy }: Approval,
	edited: Call,
	{ added, canTell, confirmed }: { added: string[]; canTell: boolean; confirmed?: string },
): Objection | undefined {
	const raised = raises(call.arguments, edited.arguments);
	const instead = 'Reject it, and have it asked again with the right values.';
	if (chosenBy === 'arguments' || (chosenBy && raised.length > 0)) {
		return {
			problem: `Who approves this call was chosen for the values that were asked, so this change is not yours to make. ${instead}`,
		};
	}
	if (added.length > 0 && !canTell) {
		return {
			problem: `These values need ${added.join(' or ')}, who cannot be told from here. ${instead}`,
		};
	}
	const raise = edited.inputHash.slice(0, 16);
	if (raised.length === 0 || confirmed === raise) return undefined;
	return { problem: `You are raising ${raised.join(', and ')}. Approve again to confirm.`, raise };
}
