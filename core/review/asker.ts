import { readApproval, saveApproval, type Approval } from '../approvals/approval';
import { currentAnswers, mustReadApproval } from '../approvals/collectDecisions';
import { readListings } from '../approvals/listings';
import { askerOf, personOf } from '../approvals/person';
import { requestView } from '../approvals/requestView';
import type { RequestView } from '../approvals/view';
import { firstSecret } from '../audit/secrets';
import { fingerprint } from '../base/json';
import { keyedHash } from '../base/keyed';
import { advance } from '../chain';
import type { RunningHost } from '../host';
import { defaultUser, type Caller } from '../model/caller';
import type { Store } from '../model/store';
import { decideEach, inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { applyAnswer } from './applyAnswer';

const MOST_AT_ONCE = 50;

/** Only the chat is shown it, never the model. It ties a confirmation to the values that stood beside it. */
export function confirmCode(store: Store, approvalId: string): string {
	const hash = keyedHash(firstSecret(store), 'link', `confirm\n${approvalId}`);
	const digits = parseInt(hash.slice(0, 8), 16);
	return String(digits % 100_000).padStart(5, '0');
}

const CONFIRMATION = /^\W*(confirm|always|cancel)\W*(\d{5})\W*$/i;

async function takeConfirmation(
	guard: GuardContext,
	approvals: Approval[],
	message = '',
): Promise<void> {
	const [, word, code] = CONFIRMATION.exec(message.slice(0, 100)) ?? [];
	const approval = approvals.find(
		({ id, delivery }) => delivery === 'inChat' && confirmCode(guard.store, id) === code,
	);
	if (!approval) return;
	const { id, revision, call } = approval;
	const tools = new Map([[id, await sealedTool(guard.store, call)]]);
	const voter = { approver: personOf(call.caller.user), identifiedBy: 'chat' } as const;
	const verdict = word.toLowerCase() === 'cancel' ? 'reject' : 'approve';
	const always = word.toLowerCase() === 'always';
	await inTransaction(guard, (txn) =>
		applyAnswer(txn, tools, voter, [{ id, revision, verdict, always, reason: '', edits: {} }]),
	);
}

/** Where nothing says who is writing, only the session ties a message to an earlier one. */
function isSameConversation(
	{ call }: Approval,
	{ user, session }: Caller,
	workflowId: string,
): boolean {
	return user !== defaultUser(workflowId) || (session !== '' && session === call.caller.session);
}

export interface Writer {
	/** The Guard Tools node. */
	node: string;
	caller: Caller;
	/** What they have just typed, as the trigger gave it. */
	message?: string;
	/** False if what is given back would reach nobody. */
	tells?: boolean;
	/** Whether running this tool reads the agent's input, which is then this message's. */
	readsInput?(tool: string): boolean;
}

/** The list of news that only one session may hear. */
function sessionList(asker: string, session: string): string {
	return fingerprint([asker, session]).slice(0, 24);
}

/**
 * Run when an agent's user next writes. It takes their confirmation, runs what was approved for them
 * and has nobody else to run it, and gives what they have not been told yet.
 */
export async function catchUp(
	guard: GuardContext,
	host: RunningHost,
	asker: Writer,
): Promise<RequestView[]> {
	const { store, executionId } = guard;
	const shared = askerOf(guard, asker.node, asker.caller);
	const isAnonymous = asker.caller.user === defaultUser(guard.workflowId);
	const lists = isAnonymous ? [sessionList(shared, asker.caller.session), shared] : [shared];
	const listings = await Promise.all(lists.map((list) => readListings(store, list, MOST_AT_ONCE)));
	const ids = listings.flat().map(({ approvalId }) => approvalId);
	const current = async (): Promise<Approval[]> =>
		(await decideEach(guard, ids, readApproval)).filter((approval) => approval !== undefined);
	const isTheirs = (approval: Approval): boolean =>
		isSameConversation(approval, asker.caller, guard.workflowId);
	await takeConfirmation(guard, (await current()).filter(isTheirs), asker.message);

	const news: Approval[] = [];
	for (const approval of await current()) {
		const review = await store.read('review', approval.reviewId);
		if (approval.state === 'pending' || review?.executionId === executionId) continue;
		news.push(approval);
		if (approval.state !== 'approved' || approval.outcome?.refusal?.code === 'tool_refused')
			continue;
		if (!isTheirs(approval) && asker.readsInput?.(approval.call.tool)) continue;
		const hasRunner =
			review?.waiter.state === 'waiting' && !(await guard.hasEnded?.(review.executionId));
		if (hasRunner) continue;
		const approved = await currentAnswers(guard, [{ status: 'waiting', approvalId: approval.id }]);
		await advance(guard, host, approved, { from: 'execute' });
	}

	const told: RequestView[] = [];
	for (const { id } of asker.tells === false ? [] : news) {
		const approval = (await store.read('approval', id))!;
		const view = await requestView(store, approval, '');
		if (isTheirs(approval)) told.push(view);
		if (view.outcome?.kind === 'notRun' || view.outcome?.kind === 'running') continue;
		const { session } = approval.call.caller;
		await inTransaction(guard, async (txn) => {
			const ended = await mustReadApproval(txn, id);
			saveApproval(txn, { ...ended, news: { state: 'told', list: ended.news!.list } });
			if (!isTheirs(ended) && session)
				saveApproval(txn, { ...ended, news: { state: 'due', list: sessionList(shared, session) } });
		});
	}
	return told;
}

/** The request that a user is to confirm, if this is one and it is still open. */
export async function toConfirm(
	store: Store,
	id: string,
): Promise<{ request: RequestView; code: string } | undefined> {
	const approval = await store.read('approval', id);
	if (approval?.delivery !== 'inChat' || approval.state !== 'pending') return undefined;
	return { request: await requestView(store, approval, ''), code: confirmCode(store, id) };
}
