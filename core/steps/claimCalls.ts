import { setTimeout as sleep } from 'node:timers/promises';
import { closeApproval, readApproval, refusalOf, summaryOf } from '../approvals/approval';
import { approvalMismatch } from '../approvals/approvalMismatch';
import type { JsonObject } from '../base/json';
import type { Permit } from '../checks/check';
import type { Identified } from '../identity/findEarlier';
import { authorize, denialOf } from './authorize';
import type { Claim } from '../claims/claim';
import { answerRepeat } from './answerRepeat';
import { rerunUnknown } from './rerunUnknown';
import { startAnyway } from './startAnyway';
import { startRun } from './startRun';
import type { Answer, Call, Refused } from '../model/call';
import { refuse, type RefusalWithReasons } from '../model/refusal';
import type { Tool } from '../registry/types';
import { decideEach, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { stoppedRefusal } from '../state/stops';
import type { CurrentTool } from '../state/toolOf';
import { identified, prefetchFor, refreshCalls, type WithFacts } from './checkCalls';

const POLL_MS = 50;

type Input = CurrentTool & { given: JsonObject; services: string[]; batch: Identified[] };

/** The facts that the call needs and does not have, or has only from before a wait. */
function staleFacts(tool: Tool, call: Call, given: JsonObject): RefusalWithReasons | undefined {
	const state = tool.effect?.changes.map(({ path }) => path.split('.')[0]) ?? [];
	const read = call.waited
		? tool.factPaths.flatMap(([name]) => name ?? Object.keys(call.facts))
		: [];
	const fresh = call.waited ? given : call.facts;
	const stale = [...new Set([...read, ...state])].filter((name) => !Object.hasOwn(fresh, name));
	if (stale.length === 0) return undefined;
	const names = stale.map((name) => `"${name}"`).join(', ');
	const message = call.waited
		? `This call waited, so ${names} must be looked up again: put the lookup between the wait and Idempotent Execute, and map it under Facts there.`
		: `The effect of this call cannot be checked without ${names} as it was before: map it under Facts.`;
	return { refusal: refuse('stale_facts', message), reasons: [`facts: ${stale.join(', ')}`] };
}

/** A denial ends the call's approval, unless it is one that time or the workflow can mend. */
async function denyRun(
	txn: DecisionTransaction,
	call: Call,
	tool: Tool | undefined,
	denial: RefusalWithReasons,
): Promise<Refused> {
	const approval = call.approvalId ? await readApproval(txn, call.approvalId) : undefined;
	if (approval?.state === 'approved' && denial.refusal.retryAfterSeconds === undefined) {
		await closeApproval(txn, approval, 'void', `The call is now refused: ${denial.refusal.code}`);
	}
	const refused = await txn.deny('execute', call, tool, denial);
	return approval ? { ...refused, approval: summaryOf(approval) } : refused;
}

async function runIfApproved(
	txn: DecisionTransaction,
	{ tool, call, services }: Input & { tool: Tool },
	permit: Permit,
): Promise<Answer> {
	if (!call.approvalId && permit.decision === 'allow')
		return await startRun(txn, tool, call, permit, services);
	const approval = call.approvalId ? await readApproval(txn, call.approvalId) : undefined;
	if (!approval) {
		const refusal = refuse('approval_required', 'A person must approve this call first.');
		const reasons = permit.asks.map(({ rule }) => `rule.${rule}`);
		return await txn.deny('execute', call, tool, { refusal, reasons });
	}
	const gap =
		approval.state === 'approved' && approvalMismatch(approval, tool, call, permit, txn.tx.now);
	if (gap) await closeApproval(txn, approval, 'void', gap);
	const answer =
		approval.state === 'approved'
			? await startRun(txn, tool, call, permit, services)
			: await txn.deny('execute', call, tool, refusalOf(approval));
	return { ...answer, approval: summaryOf(approval) };
}

/** Gives the key of a claim to wait for, when `mayWait` allows it, in place of an answer. */
async function decide(
	txn: DecisionTransaction,
	input: Input,
	mayWait: (claim: Claim) => boolean,
): Promise<Answer | string> {
	if ('denial' in input) return await denyRun(txn, input.call, undefined, input.denial);
	const { tool, services, batch } = input;
	const stale = staleFacts(tool, input.call, input.given);
	if (stale) return await txn.deny('execute', input.call, tool, stale);

	const verdict = await authorize(txn, tool, input.call, { services, batch });
	const { call } = verdict;
	if (verdict.decision === 'deny') return await denyRun(txn, call, tool, denialOf(verdict));
	if (verdict.decision !== 'repeat') {
		return verdict.request
			? await txn.deny('execute', call, tool, refusalOf(verdict.request))
			: await runIfApproved(txn, { ...input, call }, verdict);
	}
	const { claim, relation } = verdict;
	const repeats = relation === 'same' || relation === 'reworded';
	if (repeats && claim.state === 'running' && mayWait(claim)) return claim.key;
	const rerun = relation === 'same' && (await rerunUnknown(txn, tool, call, claim));
	return rerun || (await answerRepeat(txn, tool, call, verdict));
}

/** A watched call is decided once, and runs whatever the decision was. */
async function decideWatched(txn: DecisionTransaction, input: Input): Promise<Answer> {
	let { wouldHave } = input.call;
	if (!wouldHave) {
		const answer = (await decide(txn, input, () => false)) as Answer;
		if (answer.status === 'passed') return answer;
		wouldHave = answer.status === 'refused' ? answer.refusal.code : 'duplicate';
	}
	const tool = 'tool' in input ? input.tool : undefined;
	return await startAnyway(txn, tool, { ...input.call, wouldHave }, input.services);
}

async function waitWhileRunning(
	guard: GuardContext,
	keys: string[],
	deadline: number,
): Promise<void> {
	for (const key of new Set(keys)) {
		while (performance.now() < deadline && !guard.isCancelled?.()) {
			if ((await guard.store.read('claim', key))?.state !== 'running') break;
			await sleep(POLL_MS);
		}
	}
}

/**
 * The last gate before the effect: checks everything again, then spends and claims. A call that
 * passes must be run, and then given to `verifyResults`. One whose twin is running elsewhere waits
 * up to `waitMs` for that result. `services` name what the calls will be sent to.
 */
export async function claimCalls(
	guard: GuardContext,
	inputs: WithFacts[],
	waitMs: number,
	services: string[] = [],
): Promise<Answer[]> {
	const found = await refreshCalls(guard, inputs);
	// The leases of the batch's other calls run while one waits, and must outlast the wait.
	const longestWait = found.reduce(
		(ms, current) => ('tool' in current ? Math.min(ms, current.tool.once.leaseMs / 2) : ms),
		waitMs,
	);
	const deadline = performance.now() + longestWait;
	const batch = identified(found);
	const all = found.map((current, i): Input => ({
		...current,
		given: inputs[i].facts ?? {},
		services,
		batch,
	}));
	// A claim of this execution cannot finish while the execution waits for it.
	const mayWait = (claim: Claim): boolean =>
		claim.executionId !== guard.executionId &&
		performance.now() < deadline &&
		!guard.isCancelled?.();

	const answers = new Map<Input, Answer>();
	for (let open = all; open.length > 0; open = open.filter((input) => !answers.has(input))) {
		const round = await decideEach(
			guard,
			open,
			async (txn, input) => {
				const { call } = input;
				const stopped = await stoppedRefusal(txn, call);
				if (stopped)
					return await txn.deny('execute', call, 'tool' in input ? input.tool : undefined, stopped);
				return call.watched ? await decideWatched(txn, input) : await decide(txn, input, mayWait);
			},
			await prefetchFor(guard, open, services),
		);
		const running: string[] = [];
		for (const [i, answer] of round.entries()) {
			if (typeof answer === 'string') running.push(answer);
			else answers.set(open[i], answer);
		}
		await waitWhileRunning(guard, running, deadline);
	}
	return all.map((input) => answers.get(input)!);
}
