import type { Call } from '../call/types';
import type { Permit } from '../gates/authorize';
import { canonicalJson } from '../json';
import { factsRead } from '../policy/factsRead';
import type { Tool } from '../registry/types';
import { approvedBy, type Approval } from './approval';

/** Why an approval does not cover this call under the present policy and facts, if it does not. */
export function uncovered(
	approval: Approval,
	tool: Tool,
	call: Call,
	{ asks }: Permit,
	now: number,
): string | undefined {
	const approved = approval.call;
	const identity = ({ tool: name, inputHash, caller }: Call): string =>
		canonicalJson([name, inputHash, caller.user, caller.tenant, caller.agent]);
	if (approval.held || identity(approved) !== identity(call))
		return 'It was given for another call';

	const shown = factsRead(tool, approved.facts);
	const changed = factsRead(tool, call.facts).find(
		({ value }, i) => canonicalJson(value) !== canonicalJson(shown[i]?.value),
	);
	if (changed) return `A fact has changed: ${changed.path}`;

	const added = asks.find(({ rule }) => !approval.asks.some((ask) => ask.rule === rule));
	if (added) return `Another rule now asks for approval: ${added.rule}`;

	const { approvers, quorum, expiresMs, editable } = tool.approval;
	const counted = approvedBy(approval).filter(
		(name) => !approvers.length || approvers.includes(name),
	);
	if (counted.length < quorum) return 'The policy now asks for other approvers, or for more';
	if (approval.editedPaths?.some((path) => !editable.includes(path))) {
		return 'The policy no longer allows the edit';
	}
	return now >= approval.requestedAt + expiresMs
		? 'The policy now lets it expire sooner'
		: undefined;
}
