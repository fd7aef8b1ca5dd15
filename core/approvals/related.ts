import { fingerprint } from '../base/json';
import type { Call } from '../model/call';
import type { Store } from '../model/store';
import type { DecisionTransaction } from '../state/decisionTransaction';
import type { Approval } from './approval';

// "I meant 35" makes a second request while the first waits. Only a person can tell a correction from
// a second wish, so each is shown beside the other.

const MOST_RELATED = 4;

declare module '../model/store' {
	interface Records {
		askedInConversation: { approvalIds: string[] };
	}
}

function conversationOf({ policy, sessionKey, caller, toolId, tool, testRun }: Call): string {
	return fingerprint([policy, sessionKey, caller.user, caller.session, toolId ?? tool, testRun]);
}

export async function noteInConversation(
	{ tx }: DecisionTransaction,
	{ id, call, held, expiresAt }: Approval,
): Promise<void> {
	if (held || !call.caller.session) return;
	const name = conversationOf(call);
	const approvalIds: string[] = [];
	for (const earlier of (await tx.get('askedInConversation', name))?.approvalIds ?? [])
		if ((await tx.get('approval', earlier))?.state === 'pending') approvalIds.push(earlier);
	const latest = [...approvalIds.slice(-MOST_RELATED), id];
	tx.put('askedInConversation', name, { approvalIds: latest }, { pruneAt: expiresAt });
}

/** The requests that other messages of its conversation made for the same tool, unless turned down. */
export async function relatedTo(
	store: Store,
	{ call, held, state }: Approval,
): Promise<Approval[]> {
	if (held || state !== 'pending' || !call.caller.session) return [];
	const { approvalIds = [] } =
		(await store.read('askedInConversation', conversationOf(call))) ?? {};
	const all = await Promise.all(approvalIds.map((id) => store.read('approval', id)));
	return all
		.filter((other) => other !== undefined)
		.filter((other) => other.call.request !== call.request)
		.filter((other) => ['pending', 'approved', 'used'].includes(other.state));
}
