import { saveApproval, type Approval } from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { personOf } from '../approvals/person';
import { requestView } from '../approvals/requestView';
import type { Choice, RequestView } from '../approvals/view';
import { firstSecret } from '../audit/secrets';
import { keyedHash } from '../base/keyed';
import type { Caller } from '../model/caller';
import type { Store } from '../model/store';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { applyAnswer } from './applyAnswer';

/** Only the chat is shown it, never the model. It ties a confirmation to the values that stood beside it. */
export function confirmCode(store: Store, approvalId: string): string {
	const hash = keyedHash(firstSecret(store), 'link', `confirm\n${approvalId}`);
	const digits = parseInt(hash.slice(0, 8), 16);
	return String(digits % 100_000).padStart(5, '0');
}

type Verdict = Pick<Choice, 'verdict' | 'always'>;

const VERDICTS = new Map<string, Verdict>([
	['confirm', { verdict: 'approve' }],
	['yes', { verdict: 'approve' }],
	['always', { verdict: 'approve', always: true }],
	['cancel', { verdict: 'reject' }],
	['no', { verdict: 'reject' }],
]);
const LONGEST_ANSWER = 500;

/**
 * The verdict for each code, and under '' the one that has no code. A message that says anything
 * more, asks, or contradicts itself, as "yes, but 35" and "no, confirm" do, decides nothing.
 */
function verdictsIn(message: string): Map<string, Verdict> {
	const found = new Map<string, Verdict>();
	if (message.length > LONGEST_ANSWER || /[?？]/.test(message)) return found;
	let current: Verdict | undefined;
	let hasCode = false;
	for (const word of message.toLowerCase().match(/[\p{L}\p{N}]+|\p{So}/gu) ?? []) {
		const said = VERDICTS.get(word);
		if (said && (hasCode || (current ?? said).verdict === said.verdict)) {
			[current, hasCode] = [said, false];
		} else if (current && /^\d{5}$/.test(word) && (found.get(word) ?? current) === current) {
			found.set(word, current);
			hasCode = true;
		} else if (word !== 'and') return new Map();
	}
	if (!current || hasCode) return found;
	return found.size > 0 || current.always ? new Map() : found.set('', current);
}

export function isOpenInChat({ delivery, state }: Approval): boolean {
	return delivery === 'inChat' && state === 'pending';
}

function messageId({ executionId }: GuardContext, { request }: Caller): string {
	return request || executionId;
}

/** A bare "yes" answers only the one question that an earlier reply of this chat ended on. */
function onlyQuestion(guard: GuardContext, caller: Caller, open: Approval[]): Approval | undefined {
	const here = open.filter(({ call }) => call.caller.session === caller.session);
	if (here.length !== 1) return undefined;
	const [{ shownAfter, call }] = here;
	const isRedelivery = [shownAfter, call.caller.request].includes(messageId(guard, caller));
	return shownAfter === undefined || isRedelivery ? undefined : here[0];
}

/** Records what the user's own message says about their open questions. */
export async function takeConfirmation(
	guard: GuardContext,
	caller: Caller,
	open: Approval[],
	message = '',
): Promise<void> {
	for (const [code, verdict] of verdictsIn(message)) {
		const approval = code
			? open.find(({ id }) => confirmCode(guard.store, id) === code)
			: onlyQuestion(guard, caller, open);
		if (!approval) continue;
		const { id, revision, call } = approval;
		const tools = new Map([[id, await sealedTool(guard.store, call)]]);
		const voter = { approver: personOf(call.caller.user), identifiedBy: 'chat' } as const;
		await inTransaction(guard, (txn) =>
			applyAnswer(txn, tools, voter, [{ id, revision, ...verdict, reason: '', edits: {} }]),
		);
	}
}

/** The request that a user is to confirm, if this is one and it is still open. */
export async function toConfirm(
	store: Store,
	id: string,
): Promise<{ request: RequestView; code: string } | undefined> {
	const approval = await store.read('approval', id);
	if (!approval || !isOpenInChat(approval)) return undefined;
	return { request: await requestView(store, approval, ''), code: confirmCode(store, id) };
}

/** Notes that the reply to this caller's message has shown the question. */
export async function noteShown(guard: GuardContext, caller: Caller, id: string): Promise<void> {
	await inTransaction(guard, async (txn) => {
		const approval = await mustReadApproval(txn, id);
		saveApproval(txn, { ...approval, shownAfter: messageId(guard, caller) });
	});
}
