import { canonicalJson } from '../base/json';
import type { Permit } from '../checks/check';
import type { Call } from '../model/call';
import type { Tool } from '../registry/types';
import { isSamePerson } from '../state/unscoped';
import { approvingVotes, type Approval } from './approval';
import { editablePaths } from './editablePaths';
import { factsRead } from './factsRead';
import { personOf } from './person';

/** Why an approval does not cover this call under the present policy and facts, if it does not. */
export function approvalMismatch(
	approval: Approval,
	tool: Tool,
	call: Call,
	{ asks }: Permit,
	now: number,
): string | undefined {
	const approved = approval.call;
	const identity = ({ tool: name, inputHash, caller, environment }: Call): string =>
		canonicalJson([name, inputHash, caller.tenant, caller.agent, environment]);
	if (approval.held || identity(approved) !== identity(call) || !isSamePerson(approved, call))
		return 'It was given for another call';

	const shown = factsRead(tool, approved.facts);
	const changed = factsRead(tool, call.facts).find(
		({ value }, i) => canonicalJson(value) !== canonicalJson(shown[i]?.value),
	);
	if (changed) return `A fact has changed: ${changed.path}`;

	const added = asks.find(({ rule }) => !approval.asks.some((ask) => ask.rule === rule));
	if (added) return `Another rule now asks for approval: ${added.rule}`;

	const { approvers, quorum, expiresMs, editable } = tool.approval;
	const named = approvers.map(personOf);
	// Anyone who holds a shared link can type a named approver's name.
	const counted = approvingVotes(approval).filter(
		({ approver, identifiedBy }) =>
			named.length === 0 || (identifiedBy !== 'typed' && named.includes(approver)),
	);
	if (counted.length < quorum) return 'The policy now asks for other approvers, or for more';
	const allowed = [approval.proposedArguments ?? {}, approved.arguments].flatMap((args) =>
		editablePaths(editable, args),
	);
	if (approval.editedPaths?.some((path) => !allowed.includes(path))) {
		return 'The policy no longer allows the edit';
	}
	return now >= approval.requestedAt + expiresMs
		? 'The policy now lets it expire sooner'
		: undefined;
}
