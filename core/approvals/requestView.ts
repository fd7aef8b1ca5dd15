import { redact } from '../text/redact';
import { sealedTool } from '../state/toolOf';
import { valueAt } from '../base/path';
import { factsRead } from './factsRead';
import type { Store } from '../model/store';
import { approvedBy, type Approval } from './approval';
import { editablePaths } from './editablePaths';
import { isRequester } from './person';
import type { RequestView } from './view';

/** Whether a link made for `approver` shows this request. The shared link's name is empty. */
export function isAddressedTo({ approvers }: Approval, approver: string): boolean {
	return approver === '' ? approvers.length === 0 : approvers.includes(approver);
}

export function cannotDecide(approval: Approval, person: string): string | undefined {
	if (isRequester(approval.call.caller, person)) return 'You cannot decide on your own request.';
	return approvedBy(approval).includes(person) ? 'You have already approved this.' : undefined;
}

export async function requestView(
	store: Store,
	approval: Approval,
	person: string,
): Promise<RequestView> {
	const { id, revision, state, call, held, quorum, votes, closedBecause, expiresAt } = approval;
	const tool = await sealedTool(store, call);
	const { user, tenant, agent, chain } = call.caller;
	const editable = held ? [] : editablePaths(tool.approval.editable, call.arguments);
	return {
		id,
		revision,
		subject: held ? 'result' : 'call',
		state,
		tool: tool.name,
		description: tool.description,
		arguments: call.arguments,
		proposedArguments: approval.proposedArguments,
		redact: tool.redact,
		result: held?.result,
		editable: editable.map((path) => ({ path, value: valueAt(call.arguments, path.split('.')) })),
		requester: { user, tenant, agent, chain: chain.map((delegator) => delegator.id) },
		reasons: approval.asks.map(({ message }) => message),
		facts: factsRead(tool, call.facts).map(({ path, value }) => ({ path, value: redact(value) })),
		quorum,
		approvals: approvedBy(approval).length,
		votes,
		closedBecause,
		expiresAt,
		testRun: call.testRun,
		cannotDecide: state === 'pending' ? cannotDecide(approval, person) : undefined,
	};
}
