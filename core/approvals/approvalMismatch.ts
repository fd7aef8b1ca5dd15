import { canonicalJson } from '../base/json';
import type { Permit } from '../checks/check';
import type { Call } from '../model/call';
import { isSamePerson } from '../model/sameAsker';
import type { Tool } from '../registry/types';
import { approvingVotes, type Approval } from './approval';
import { editablePaths } from './editablePaths';
import { factsRead, pathsBehind } from './factsRead';
import { areEnough, askedFor, speaksFor } from './needs';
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

	// The other rules have just been checked again. These facts are why a person was asked.
	const paths = pathsBehind(tool, approval.asks);
	const shown = factsRead(paths, approved.facts);
	const changed = factsRead(paths, call.facts).find(
		({ value }, i) => canonicalJson(value) !== canonicalJson(shown[i]?.value),
	);
	if (changed) return `A fact has changed: ${changed.path}`;

	const added = asks.find(({ rule }) => !approval.asks.some((ask) => ask.rule === rule));
	if (added) return `Another rule now asks for approval: ${added.rule}`;

	const { approvers, quorum, expiresMs, editable } = tool.approval;
	const named = askedFor(asks.length ? asks : approval.asks, approvers).map(personOf);
	const isOpen =
		approvers.length === 0 && (asks.length === 0 || asks.some((ask) => !ask.approvers));
	const asked = [...named, ...approval.asks.flatMap((ask) => ask.approvers ?? []).map(personOf)];
	// Anyone who holds a shared link can type a named approver's name.
	const counted = approvingVotes(approval)
		.filter(({ approver, identifiedBy }) => {
			if (identifiedBy === 'typed') return isOpen && !named.includes(approver);
			return isOpen || speaksFor(approval, approver).some((person) => asked.includes(person));
		})
		.map(({ approver }) => approver);
	if (!areEnough({ ...approval, asks, general: approvers, quorum }, counted))
		return 'The policy now asks for other approvers, or for more';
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
