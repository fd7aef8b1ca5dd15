import { valueAt } from '../base/path';
import { suspectDestinations, questionsAbout } from '../checks/planted';
import type { Store } from '../model/store';
import type { Tool } from '../registry/types';
import { sealedTool } from '../state/toolOf';
import { redact } from '../text/redact';
import { approvedBy, type Approval } from './approval';
import { buttonData } from './buttonData';
import { editablePaths } from './editablePaths';
import { unmetLists } from './needs';
import { outcomeView } from './outcome';
import { isRequester } from './person';
import { relatedTo } from './related';
import { headlineOf, summaryLine } from './summary';
import type { RequestView, Titled } from './view';

/** Whether a link made for `approver` shows this request. The shared link's name is empty. */
export function isAddressedTo(
	{ approvers, delivery, removed }: Approval,
	approver: string,
): boolean {
	return approver === ''
		? approvers.length === 0 && delivery !== 'inChat' && !removed?.length
		: approvers.includes(approver);
}

export function cannotDecide(approval: Approval, person: string): string | undefined {
	if (approval.delivery !== 'inChat' && isRequester(approval.call.caller, person))
		return 'You cannot decide on your own request.';
	return approvedBy(approval).includes(person) ? 'You have already approved this.' : undefined;
}

function titled(tool: Tool, { summary, call }: Approval): Titled {
	return {
		tool: tool.name,
		summary: summary ?? summaryLine(tool, call.arguments),
		headline: headlineOf(tool, call.arguments),
	};
}

async function relatedFor(
	store: Store,
	approval: Approval,
	person: string,
): Promise<RequestView['related']> {
	const others = (await relatedTo(store, approval)).filter((one) => isAddressedTo(one, person));
	return await Promise.all(
		others.map(async (other) => ({
			...titled(await sealedTool(store, other.call), other),
			state: other.state,
			isLater: other.requestedAt > approval.requestedAt,
		})),
	);
}

export async function requestView(
	store: Store,
	approval: Approval,
	person: string,
): Promise<RequestView> {
	const { id, revision, state, call, held, quorum, votes, closedBecause, expiresAt } = approval;
	const tool = await sealedTool(store, call);
	const { background } = approval;
	const planted = approval.asks.find(({ rule, otherwise }) => otherwise && rule === 'planted');
	const { user, tenant, agent, chain } = call.caller;
	const editable = held ? [] : editablePaths(tool.approval.editable, call.arguments);
	return {
		id,
		revision,
		subject: held ? 'result' : 'call',
		state,
		...titled(tool, approval),
		description: tool.description,
		arguments: call.arguments,
		proposedArguments: approval.proposedArguments,
		redact: tool.redact,
		result: held?.result,
		editable: editable.map((path) => ({ path, value: valueAt(call.arguments, path.split('.')) })),
		requester: { user, tenant, agent, chain: chain.map((delegator) => delegator.id) },
		reasons: approval.asks.map(({ message }) => message),
		planted: planted && {
			reason: planted.message,
			questions: questionsAbout(suspectDestinations(call.trace, call.arguments)),
		},
		facts: Object.entries({ ...background?.records, ...call.facts }).map(([path, value]) => ({
			path,
			value: redact(value),
		})),
		message: background?.message,
		related: await relatedFor(store, approval, person),
		stillNeeds: approval.asks.some((ask) => ask.approvers)
			? unmetLists(approval, approvedBy(approval))
			: undefined,
		outcome: await outcomeView(store, approval),
		reopened: approval.reopened,
		buttons: {
			approve: buttonData(store, { id, revision, verdict: 'approve' }),
			reject: buttonData(store, { id, revision, verdict: 'reject' }),
		},
		quorum,
		approvals: approvedBy(approval).length,
		votes,
		closedBecause,
		expiresAt,
		testRun: call.testRun,
		cannotDecide: state === 'pending' ? cannotDecide(approval, person) : undefined,
	};
}
