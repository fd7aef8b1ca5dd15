import { setTimeout as sleep } from 'node:timers/promises';
import { saveApproval } from '../approvals/approval';
import { readButtonData, TOO_LONG } from '../approvals/buttonData';
import { mustReadApproval } from '../approvals/collectDecisions';
import { speaksFor } from '../approvals/needs';
import { isUnderWay } from '../approvals/outcome';
import { isRequester, personOf } from '../approvals/person';
import { requestView } from '../approvals/requestView';
import type { RequestView } from '../approvals/view';
import type { Store } from '../model/store';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { applyAnswer } from './applyAnswer';
import { dropRemoved } from '../approvals/dropRemoved';
import { firesInbox, wakeUpsFor, type WakeUp } from '../approvals/wake';

export const RECORDED = 'Your answer is recorded.';

export interface Press {
	data: unknown;
	service: 'slack' | 'telegram';
	/** What the service, and not the person, says that they are called. */
	names: string[];
}

export interface PressResult {
	/** For the person who pressed. */
	reply: string;
	/** Absent if that person may not see it. */
	request?: RequestView;
	wakeUps: WakeUp[];
}

/** Casts the vote of whoever pressed a button in a chat, if they are one of the approvers. */
export async function pressButton(
	guard: GuardContext,
	{ data, service, names }: Press,
): Promise<PressResult> {
	const { store } = guard;
	if (data === TOO_LONG)
		return {
			reply: 'Not all of this call is shown here. Approve it on the review page.',
			wakeUps: [],
		};
	const pressed = readButtonData(store, data);
	const stored = pressed && (await store.read('approval', pressed.id));
	const review = stored && (await store.read('review', stored.reviewId));
	if (!review || pressed.secretNumber < (review.secretsRetired ?? 0))
		return { reply: 'This button does not work. It may be too old.', wakeUps: [] };

	const { id, approvers, call } = await dropRemoved(guard, review, stored);
	const own = names.flatMap((name) => [name, `${service}:${name}`]).map(personOf);
	// Always the same one, should two of the approvers be this person.
	const approver = approvers.find((person) => own.includes(person));
	const refusal = names.some((name) => isRequester(call.caller, name))
		? 'You cannot decide on your own request.'
		: !approver &&
			`You are not one of the approvers of this request. Your ID is ${service}:${names[0]}.`;
	if (refusal || !approver) return { reply: refusal || '', wakeUps: await wakeUpsFor(store, id) };

	const tools = new Map([[id, await sealedTool(store, call)]]);
	const { reply, approval } = await inTransaction(guard, async (txn) => {
		const voter = { approver, identifiedBy: service };
		const before = await mustReadApproval(txn, id);
		const aliases = before.approvers.filter(
			(person) => person !== approver && own.includes(person),
		);
		if (aliases.length > 0 && before.state === 'pending') {
			// One person under two names has one vote, which speaks for both.
			saveApproval(txn, {
				...before,
				general: before.general ?? before.approvers,
				approvers: before.approvers.filter((person) => !aliases.includes(person)),
				removed: [...(before.removed ?? []), ...aliases],
				standIns: {
					...before.standIns,
					[approver]: [approver, ...aliases].flatMap((person) => speaksFor(before, person)),
				},
			});
		}
		const { decided, problems, late } = await applyAnswer(txn, tools, voter, [
			{ ...pressed, reason: '', edits: {} },
		]);
		const approval = await mustReadApproval(txn, id);
		if (decided.length > 0 && firesInbox(review))
			saveApproval(txn, { ...approval, unannounced: true });
		const reply = late ? 'Too late: this request is already closed.' : RECORDED;
		return { reply: problems.get(id)?.problem ?? reply, approval };
	});
	return {
		reply,
		request: await requestView(store, approval, ''),
		wakeUps: await wakeUpsFor(store, id),
	};
}

/** A request as it stands once its call has ended, or `waitMs` have passed. */
export async function awaitOutcome(store: Store, id: string, waitMs: number): Promise<RequestView> {
	const deadline = performance.now() + waitMs;
	for (;;) {
		const view = await requestView(store, (await store.read('approval', id))!, '');
		if (!isUnderWay(view.outcome) || performance.now() >= deadline) return view;
		await sleep(200);
	}
}
