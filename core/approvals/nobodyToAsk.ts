import { fingerprint } from '../base/json';
import type { Ask } from '../checks/check';
import type { Call } from '../model/call';
import { refuse, type RefusalWithReasons } from '../model/refusal';
import type { Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { areEnough, askedFor } from './needs';
import { isRequester, personOf } from './person';

export const ONLY_THE_REQUESTER: RefusalWithReasons = {
	refusal: refuse(
		'approval_required',
		'This call needs the approval of someone other than who asked for it.',
	),
	reasons: ['approval.requester'],
};

declare module '../model/store' {
	interface Records {
		nobodyToAsk: { until: number };
	}
}

/** Whether too few of the named approvers are left, once whoever asked is taken out. */
export function lacksOthers(tool: Tool, call: Call, asks: Ask[], general: string[]): boolean {
	const listed = askedFor(asks, general);
	const approvers = listed.filter((name) => !isRequester(call.caller, name)).map(personOf);
	const { quorum } = tool.approval;
	return (
		approvers.length < listed.length && !areEnough({ asks, general, approvers, quorum }, approvers)
	);
}

const nameOf = ({ key, caller }: Call): string =>
	fingerprint(['nobody', key?.id ?? '', caller.user]);
const REMEMBERED_MS = 600_000;

/** Only the gate knows its own approvers, and a workflow may have answered "pending" before it. */
export function noteNobodyToAsk({ tx }: DecisionTransaction, call: Call): void {
	const until = tx.now + REMEMBERED_MS;
	if (!call.testRun) tx.put('nobodyToAsk', nameOf(call), { until }, { pruneAt: until });
}

export async function nobodyToAsk(
	{ tx }: DecisionTransaction,
	tool: Tool,
	call: Call,
	asks: Ask[],
): Promise<RefusalWithReasons | undefined> {
	const { approvers } = tool.approval;
	const isKnown = approvers.length > 0 || asks.every((ask) => ask.approvers);
	const lacks = isKnown
		? lacksOthers(tool, call, asks, approvers)
		: tx.now < ((await tx.get('nobodyToAsk', nameOf(call)))?.until ?? 0);
	return lacks ? ONLY_THE_REQUESTER : undefined;
}
