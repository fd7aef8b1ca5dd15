import { readApproval, saveApproval, type Approval } from '../approvals/approval';
import { currentAnswers, mustReadApproval } from '../approvals/collectDecisions';
import { readListings } from '../approvals/listings';
import { isUnderWay } from '../approvals/outcome';
import { askerOf } from '../approvals/person';
import { requestView } from '../approvals/requestView';
import type { RequestView } from '../approvals/view';
import { fingerprint } from '../base/json';
import { advance } from '../chain';
import type { RunningHost } from '../host';
import { defaultUser, type Caller } from '../model/caller';
import { decideEach } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { isOpenInChat, takeConfirmation } from './confirmation';

const MOST_AT_ONCE = 50;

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
	/** Does `work` as if they had just typed `message`, which is what the call was made for. */
	asIfTyped?(message: string, work: () => Promise<unknown>): Promise<unknown>;
}

export interface CaughtUp {
	/** What they have not been told yet. */
	news: RequestView[];
	/** The ids of those that a message has told the user of, and only the model is to hear. */
	heard: string[];
	/** The questions of this chat that their message left open. */
	stillOpen: string[];
	/** To be called once the news has reached them. Until then it comes with every message. */
	markTold(): Promise<void>;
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
): Promise<CaughtUp> {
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
	const questions = (approvals: Approval[]): Approval[] =>
		approvals.filter((approval) => isOpenInChat(approval) && isTheirs(approval));
	await takeConfirmation(guard, asker.caller, questions(await current()), asker.message);

	const news: Approval[] = [];
	const approvals = await current();
	for (const approval of approvals) {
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
		const run = (): Promise<unknown> => advance(guard, host, approved, { from: 'execute' });
		const { message, typed = message } = approval.background ?? {};
		await (typed && asker.asIfTyped ? asker.asIfTyped(typed, run) : run());
	}

	const told: RequestView[] = [];
	const [ended, heard]: string[][] = [[], []];
	for (const { id } of asker.tells === false ? [] : news) {
		const approval = (await store.read('approval', id))!;
		const view = await requestView(store, approval, '');
		if (isTheirs(approval)) told.push(view);
		if (approval.news?.state === 'dueToModel') heard.push(id);
		if (!isUnderWay(view.outcome)) ended.push(id);
	}
	const markTold = async (): Promise<void> =>
		void (await decideEach(guard, ended, async (txn, id) => {
			const approval = await mustReadApproval(txn, id);
			const { session } = approval.call.caller;
			const outcome = approval.outcome && { ...approval.outcome, result: undefined };
			saveApproval(txn, { ...approval, outcome, news: { ...approval.news!, state: 'told' } });
			if (!isTheirs(approval) && session)
				saveApproval(txn, {
					...approval,
					news: { state: 'due', list: sessionList(shared, session) },
				});
		}));
	const stillOpen = questions(approvals)
		.filter(({ call }) => call.caller.session === asker.caller.session)
		.map(({ id }) => id);
	return { news: told, heard, stillOpen, markTold };
}
