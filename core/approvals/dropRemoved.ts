import { ConfigurationError } from '../base/errors';
import type { Tool } from '../registry/types';
import { inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext, NamedOn } from '../state/guardContext';
import { currentTool, sealedTool } from '../state/toolOf';
import { closeApproval, isOpen, saveApproval, type Approval } from './approval';
import { mustReadApproval } from './collectDecisions';
import { areEnough, namedBy, speaksFor } from './needs';
import { oweMessages } from './notifyApprovers';
import { isRequester, personOf } from './person';
import { mustReadReview, saveReview, type Review } from './review';

/** An approver whom the policy no longer names. The shared link's name is empty. */
interface Leaver {
	person: string;
	/** As written, those whom it now names in their place. */
	successors: string[];
	/** The nodes that name them. Empty: the credential's registry does. */
	nodeIds: string[];
}

/** Who is now on the lists that `person` was asked for. A rule counts only if it still asks the same. */
function inPlaceOf(
	approval: Approval,
	person: string,
	sealed: Tool,
	{ tool, approvers = [] }: { tool?: Tool; approvers?: string[] },
): string[] {
	const { asks, general = approval.approvers } = approval;
	const conditionIn = ({ rules }: Tool, id: string): unknown =>
		rules.find((rule) => rule.id === id)?.when.source;
	const stoodFor = speaksFor(approval, person);
	return asks.flatMap((ask) => {
		if (!(ask.approvers ?? general).some((name) => stoodFor.includes(personOf(name)))) return [];
		if (!ask.approvers)
			return tool?.approval.approvers.length ? tool.approval.approvers : approvers;
		// An ID that was derived from the rule changes with its approvers.
		const same = tool?.rules.filter(({ when }) => when.source === conditionIn(sealed, ask.rule));
		return same?.length === 1 ? (same[0].approvers ?? []) : [];
	});
}

async function leaversOf(
	guard: GuardContext,
	review: Review,
	approval: Approval,
): Promise<Leaver[]> {
	const { call, approvers, standIns = {}, successors = [] } = approval;
	const sealed = await sealedTool(guard.store, call);
	// A node without the registry's credential cannot know. The claim checks again.
	const current = await currentTool(guard, call).catch((error: unknown) => {
		if (error instanceof ConfigurationError) return undefined;
		throw error;
	});
	const isLive = call.registry.credentialId !== undefined && current && 'tool' in current;
	const live = isLive ? current.tool : undefined;
	const leavers: Leaver[] = [];
	for (const person of approvers.length ? approvers : ['']) {
		const isSuccessor = successors.includes(person);
		if (Object.hasOwn(standIns, person) && !isSuccessor) continue;
		const [, nodeIds = []] = review.namedOn?.find(([named]) => named === person) ?? [];
		const isTheRegistrys =
			namedBy(sealed).includes(person) ||
			Boolean(live?.approval.approvers.length) ||
			(isSuccessor && nodeIds.length === 0);
		if (live && isTheRegistrys && !namedBy(live).includes(person)) {
			const successors = inPlaceOf(approval, person, sealed, { tool: live });
			leavers.push({ person, successors, nodeIds: [] });
		} else if (nodeIds.length > 0 && !call.testRun) {
			const where: NamedOn = { workflowId: review.workflowId!, nodeIds, tool: call.tool };
			const now = await guard.approversOn?.(where);
			if (now && !now.names(person))
				leavers.push({ person, successors: inPlaceOf(approval, person, sealed, now), nodeIds });
		}
	}
	return leavers;
}

/** Asks those who have taken a leaver's place. Gives who they are. */
async function askSuccessors(
	txn: DecisionTransaction,
	approval: Approval,
	{ person, successors, nodeIds }: Leaver,
	before: string[],
): Promise<string[]> {
	const names = successors.filter(
		(name) => !before.includes(personOf(name)) && !isRequester(approval.call.caller, name),
	);
	const people = names.map(personOf);
	if (people.length === 0) return [];
	for (const successor of people) {
		const spokenFor = [successor, person].flatMap((one) => speaksFor(approval, one));
		approval.standIns = { ...approval.standIns, [successor]: [...new Set(spokenFor)] };
	}
	approval.approvers = [...new Set([...approval.approvers, ...people])];
	approval.successors = [...new Set([...(approval.successors ?? []), ...people])];
	await oweMessages(txn, approval, names);
	const review = await mustReadReview(txn, approval.reviewId);
	const namedOn = new Map(review.namedOn);
	for (const successor of people) namedOn.set(successor, nodeIds);
	saveReview(txn, { ...review, namedOn: [...namedOn] });
	return people;
}

/**
 * A request without the approvers who have since been removed, and with those who replace them. If too
 * few are left, it is void. The record of one that has ended is not changed.
 */
export async function dropRemoved(
	guard: GuardContext,
	review: Review,
	stored: Approval,
): Promise<Approval> {
	if (stored.approvers.length === 0 && stored.removed?.length) return stored;
	const leavers = await leaversOf(guard, review, stored);
	const gone = leavers.map(({ person }) => person);
	const without = ({ approvers }: Approval): string[] =>
		approvers.filter((person) => !gone.includes(person));
	if (gone.length === 0) return stored;
	// Their votes stand. Only the shared link needs to be marked, as it has no name to take away.
	if (!isOpen(stored))
		return { ...stored, approvers: without(stored), removed: [...(stored.removed ?? []), ''] };
	return await inTransaction(guard, async (txn) => {
		const approval = await mustReadApproval(txn, stored.id);
		const { approvers, removed = [], state } = approval;
		if (gone.every((person) => removed.includes(person))) return approval;
		approval.general ??= approvers;
		approval.approvers = without(approval);
		approval.removed = [...new Set([...removed, ...gone])];
		const to: string[] = [];
		for (const leaver of state === 'pending' ? leavers : [])
			to.push(...(await askSuccessors(txn, approval, leaver, [...approvers, ...removed])));
		txn.record(approval.call, approval.tool, {
			event: 'approval',
			outcome: 'approver_removed',
			details: { approvalId: approval.id, approvers: gone, ...(to.length > 0 && { to }) },
		});
		if (state === 'pending' && !areEnough(approval, approval.approvers))
			await closeApproval(txn, approval, 'void', 'Too few of its approvers are still approvers');
		else saveApproval(txn, approval);
		return approval;
	});
}
