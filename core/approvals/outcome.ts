import { cutJson } from '../base/cutJson';
import type { Answer, Call } from '../model/call';
import { NO_OTHER_WAY } from '../model/refusal';
import type { Store } from '../model/store';
import { decideEach } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { saveApproval, type Approval } from './approval';
import type { OutcomeView } from './view';

const RESULT_BYTES = 32_000;

/** Notes on each approval what came of its call, for the page and for whoever asked. */
export async function noteOutcomes(guard: GuardContext, answers: Answer[]): Promise<void> {
	const ended = answers.filter(
		(answer) => answer.status !== 'passed' && (answer.call as Call).approvalId,
	);
	await decideEach(guard, ended, async (txn, answer) => {
		const approval = await txn.tx.get('approval', (answer.call as Call).approvalId!);
		if (!approval) return;
		const refusal = answer.status === 'refused' ? answer.refusal : null;
		// A repeat that was turned away says nothing of the run that used the approval.
		if (answer.status === 'refused' && !answer.ran && approval.state === 'used') return;
		if (refusal?.category === 'approval') return;
		const isNews = answer.status === 'finished' && approval.news && approval.news.state !== 'told';
		const result = isNews ? cutJson(answer.result, RESULT_BYTES) : undefined;
		saveApproval(txn, { ...approval, outcome: { refusal, at: txn.tx.now, result } });
	});
}

/** The stop switch turned its call away, which is still owed. */
export function waitsOutStop({ state, outcome }: Approval): boolean {
	return state === 'approved' && outcome?.refusal?.code === 'stopped';
}

export function isUnderWay(outcome?: OutcomeView): boolean {
	return outcome?.kind === 'notRun' || outcome?.kind === 'running';
}

/** The claim has the last word, since a person may have settled it. */
export async function outcomeView(
	store: Store,
	approval: Approval,
): Promise<OutcomeView | undefined> {
	const { id, state, held, call, outcome, decidedAt } = approval;
	if (held || decidedAt === undefined || state === 'rejected') return undefined;
	const why = outcome?.refusal?.message.replace(NO_OTHER_WAY, '').trim();
	if (waitsOutStop(approval))
		return { kind: 'notRun', why: 'A person has stopped this tool for now.' };
	if (state === 'approved') return { kind: outcome?.refusal ? 'notDone' : 'notRun', why };
	if (state !== 'used') return { kind: 'notDone', why };

	const claim = call.key && (await store.read('claim', call.key.id));
	const run = claim?.approvalId === id ? claim : undefined;
	if (run?.state === 'succeeded') return { kind: 'done', result: outcome?.result ?? run.result };
	if (run?.state === 'running' && Date.now() < run.leaseUntil) return { kind: 'running' };
	if (run || !outcome) return { kind: 'unknown', why };
	if (!outcome.refusal) return { kind: 'done', result: outcome.result };
	return {
		kind: ['tool_refused', 'tool_unavailable'].includes(outcome.refusal.code)
			? 'notDone'
			: 'unknown',
		why,
	};
}
