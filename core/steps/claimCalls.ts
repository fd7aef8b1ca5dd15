import { setTimeout as sleep } from 'node:timers/promises';
import { closeApproval, readApproval, refusalOf, summaryOf } from '../approvals/approval';
import { uncovered } from '../approvals/approvalMismatch';
import type { JsonObject } from '../base/json';
import type { Permit } from '../checks/check';
import { authorize, denialOf } from '../claims/authorize';
import type { Claim } from '../claims/claim';
import { answerRepeat } from '../claims/repeat';
import { rerunUnknown } from '../claims/rerunUnknown';
import { startRun } from '../claims/startRun';
import type { Answer, Call, Refused } from '../model/call';
import { refuse, type Denial } from '../model/refusal';
import type { Tool } from '../registry/types';
import { decideEach, type Turn } from '../state/decisionTransaction';
import type { Guard } from '../state/guardContext';
import type { CurrentTool } from '../state/toolOf';
import { inform, prefetchFor, type Informed } from './checkCalls';

const POLL_MS = 50;

type Input = CurrentTool & { given: JsonObject; services: string[] };

/** The facts that the call needs and does not have, or has only from before a wait. */
function staleFacts(tool: Tool, call: Call, given: JsonObject): Denial | undefined {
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
	turn: Turn,
	call: Call,
	tool: Tool | undefined,
	denial: Denial,
): Promise<Refused> {
	const approval = call.approvalId ? await readApproval(turn, call.approvalId) : undefined;
	if (approval?.state === 'approved' && denial.refusal.retryAfterSeconds === undefined) {
		await closeApproval(turn, approval, 'void', `The call is now refused: ${denial.refusal.code}`);
	}
	const refused = await turn.deny('execute', call, tool, denial);
	return approval ? { ...refused, approval: summaryOf(approval) } : refused;
}

async function runIfApproved(
	turn: Turn,
	{ tool, call, services }: Input & { tool: Tool },
	permit: Permit,
): Promise<Answer> {
	if (!call.approvalId && permit.decision === 'allow')
		return await startRun(turn, tool, call, permit, services);
	const approval = call.approvalId ? await readApproval(turn, call.approvalId) : undefined;
	if (!approval) {
		const refusal = refuse('approval_required', 'A person must approve this call first.');
		const reasons = permit.asks.map(({ rule }) => `rule.${rule}`);
		return await turn.deny('execute', call, tool, { refusal, reasons });
	}
	const gap = approval.state === 'approved' && uncovered(approval, tool, call, permit, turn.tx.now);
	if (gap) await closeApproval(turn, approval, 'void', gap);
	const answer =
		approval.state === 'approved'
			? await startRun(turn, tool, call, permit, services)
			: await turn.deny('execute', call, tool, refusalOf(approval));
	return { ...answer, approval: summaryOf(approval) };
}

/** Gives the key of a claim to wait for, when `mayWait` allows it, in place of an answer. */
async function decide(
	turn: Turn,
	input: Input,
	mayWait: (claim: Claim) => boolean,
): Promise<Answer | string> {
	const { call } = input;
	if ('denial' in input) return await denyRun(turn, call, undefined, input.denial);
	const { tool } = input;
	const stale = staleFacts(tool, call, input.given);
	if (stale) return await turn.deny('execute', call, tool, stale);

	const verdict = await authorize(turn, tool, call, input.services);
	if (verdict.decision === 'deny') return await denyRun(turn, call, tool, denialOf(verdict));
	if (verdict.decision !== 'repeat') return await runIfApproved(turn, input, verdict);
	const { claim, relation } = verdict;
	if (relation !== 'own') return await answerRepeat(turn, tool, call, verdict);
	if (claim.state === 'running' && claim.proposalHash === call.proposalHash && mayWait(claim)) {
		return claim.key;
	}
	return (
		(await rerunUnknown(turn, tool, call, claim)) ?? (await answerRepeat(turn, tool, call, verdict))
	);
}

async function waitWhileRunning(guard: Guard, keys: string[], deadline: number): Promise<void> {
	for (const key of new Set(keys)) {
		while (performance.now() < deadline) {
			if ((await guard.store.read<Claim>('claim', key))?.state !== 'running') break;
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
	guard: Guard,
	inputs: Informed[],
	waitMs: number,
	services: string[] = [],
): Promise<Answer[]> {
	const found = await inform(guard, inputs);
	// The leases of the batch's other calls run while one waits, and must outlast the wait.
	const longestWait = found.reduce(
		(ms, current) => ('tool' in current ? Math.min(ms, current.tool.once.leaseMs / 2) : ms),
		waitMs,
	);
	const deadline = performance.now() + longestWait;
	const all = found.map((current, i): Input => ({
		...current,
		given: inputs[i].facts ?? {},
		services,
	}));
	// A claim of this execution cannot finish while the execution waits for it.
	const mayWait = (claim: Claim): boolean =>
		claim.executionId !== guard.executionId && performance.now() < deadline;

	const answers = new Map<Input, Answer>();
	for (let open = all; open.length > 0; open = open.filter((input) => !answers.has(input))) {
		const round = await decideEach(
			guard,
			open,
			(turn, input) => decide(turn, input, mayWait),
			prefetchFor(guard, open, services),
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
