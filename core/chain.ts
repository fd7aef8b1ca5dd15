import { collectDecisions, currentAnswers } from './approvals/collectDecisions';
import { noteOutcomes } from './approvals/outcome';
import { ConfigurationError } from './base/errors';
import { giveWay } from './base/inSlices';
import type { JsonObject } from './base/json';
import { sideBySide } from './base/sideBySide';
import type { Asker, Host, Placed, RunningHost } from './host';
import type { Answer, Call, Ended, Passed, Refused, Waiting } from './model/call';
import { refuse } from './model/refusal';
import { inTransaction } from './state/decisionTransaction';
import type { GuardContext } from './state/guardContext';
import { checkCalls, type WithFacts } from './steps/checkCalls';
import { claimCalls } from './steps/claimCalls';
import { needsPerson } from './steps/requestApprovals';
import { validateCalls, type Delivery, type ValidateSettings } from './steps/validateCalls';
import type { Ran } from './steps/examineRuns';
import { verifyResults } from './steps/verifyResults';
import { Lines } from './turns/lines';
import { withRecords } from './turns/recordTurns';

/** The steps after validation, in their order. `verify` begins with the effect. */
const STEPS = ['policy', 'approval', 'execute', 'verify'] as const;
export type Step = (typeof STEPS)[number];

/** Calls of which some wait for a person. It holds ids only: the decisions are in the store. */
export interface Paused {
	reviewId: string;
	answers: Array<Answer | Waiting>;
	until: string;
}

function untouchedAnswer(call: Call, { untouched = { result: null } }: Omit<Ran, 'call'>): Ended {
	return 'result' in untouched
		? { status: 'finished', call, result: untouched.result, duplicate: false }
		: {
				status: 'refused',
				call,
				refusal: refuse('tool_refused', untouched.failure, { mayRevise: true }),
				ran: true,
			};
}

/** Frees the keys, limits and approvals of calls that were claimed, and that nothing has sent. */
export async function giveBack(guard: GuardContext, calls: Call[], detail: string): Promise<void> {
	const runs = calls.map((call): Ran => ({
		call,
		classify: () => ({ kind: 'transient', detail }),
	}));
	// A call with no effect has nothing to roll back.
	await noteOutcomes(guard, await verifyResults(guard, runs, async () => {}));
}

const RECORD_IN_USE = {
	refusal: refuse(
		'in_progress',
		'Another call is still working on the same record, so this one was not run. Send it again shortly.',
		{ retryAfterSeconds: 30 },
	),
	reasons: ['turn: the record stayed in use'],
};

/** The lines of every execution in this process. */
const lines = new Lines();

/** One batch on its way through the steps. */
class Batch<Entry extends Host = Host> {
	/** The review that some of its calls wait for. */
	reviewId?: string;
	/** A lone call that the policy has just allowed. Nothing has run since its facts were looked up. */
	protected justChecked?: Call;

	constructor(
		readonly guard: GuardContext,
		readonly host: Entry,
		readonly answers: Paused['answers'],
	) {}

	passed(): Placed[] {
		return this.answers.flatMap((answer, index) =>
			answer.status === 'passed' ? [{ call: answer.call, index }] : [],
		);
	}

	protected note(calls: Array<{ index: number }>, answers: Paused['answers']): void {
		for (const [i, { index }] of calls.entries()) this.answers[index] = answers[i];
	}

	/** n8n gives up on an execution without ending the node that is running. */
	protected stopIfCancelled(): void {
		if (!this.guard.isCancelled?.()) return;
		throw new ConfigurationError(
			'The execution was stopped or ran out of time, so no more calls were started',
			'Those that had not started can be sent again.',
		);
	}

	async #informed(calls: Placed[], step: 'policy' | 'execute'): Promise<Array<WithFacts & Placed>> {
		const informed = new Map<Placed, WithFacts & Placed>();
		await sideBySide(calls, this.host.callsAtOnce ?? 1, async (placed) => {
			await giveWay();
			this.stopIfCancelled();
			const isFresh = placed.call === this.justChecked;
			const given = isFresh ? placed : ((await this.host.facts?.(placed, step)) ?? placed);
			if ('status' in given) this.answers[placed.index] = given;
			else informed.set(placed, { ...placed, ...given });
		});
		return calls.flatMap((placed) => informed.get(placed) ?? []);
	}

	async policy(calls: Placed[]): Promise<void> {
		const informed = await this.#informed(calls, 'policy');
		for (const placed of informed) placed.canAsk = this.host.canAsk?.(placed);
		this.note(informed, await checkCalls(this.guard, informed, this.host));
	}

	async approval(calls: Placed[]): Promise<void> {
		const asking = calls.filter(({ call }) => needsPerson(call));
		const { asker } = this.host;
		if (asking.length === 0 || !asker) return;
		const described: Parameters<Asker['ask']>[0] = [];
		for (const placed of asking)
			described.push({ ...placed, records: await asker.records?.(placed) });
		this.stopIfCancelled();
		const { answers, review } = await asker.ask(described);
		const pauses = review?.waiter.state === 'waiting' && !review.waiter.answeredFirst;
		if (pauses) this.reviewId = review.id;
		this.note(asking, pauses ? answers : await currentAnswers(this.guard, answers));
	}

	async execute(calls: Placed[]): Promise<void> {
		const { twinWaitMs = 0, services } = this.host;
		const informed = await this.#informed(
			calls.filter(({ call }) => !needsPerson(call)),
			'execute',
		);
		if (informed.length > 0)
			this.note(
				informed,
				await claimCalls(this.guard, informed, twinWaitMs, services?.(informed[0].call)),
			);
		await noteOutcomes(
			this.guard,
			calls.map(({ index }) => this.answers[index] as Answer),
		);
		await this.giveBackIfCancelled(informed);
	}

	/** Nothing will run these now, so their keys, limits and approvals must not stay taken. */
	protected async giveBackIfCancelled(calls: Array<{ index: number }>): Promise<void> {
		if (!this.guard.isCancelled?.()) return;
		const unstarted = calls
			.map(({ index }) => this.answers[index])
			.flatMap((answer) => (answer.status === 'passed' && answer.call.run ? answer.call : []));
		await giveBack(this.guard, unstarted, 'The execution ended before the call began.');
		this.stopIfCancelled();
	}

	held(): Placed[] {
		return this.answers.flatMap((answer, index) =>
			answer.status === 'refused' && answer.held ? [{ call: answer.held, index }] : [],
		);
	}
}

/** A batch whose entry has the effects too. */
class RunningBatch extends Batch<RunningHost> {
	async verify(calls: Placed[]): Promise<void> {
		const claimed = calls.filter(({ call }) => call.stage === 'claimed');
		const runs: Ran[] = [];
		for (const placed of claimed) {
			await giveWay();
			runs.push({ ...(await this.host.run(placed)), call: placed.call });
		}
		const answers = await verifyResults(this.guard, runs, this.host.rollBack);
		this.note(claimed, answers);
		await noteOutcomes(this.guard, answers);
		for (const [i, { index }] of claimed.entries()) this.host.recorded?.(answers[i], index);
	}

	#line(name: string): string {
		return `${this.guard.workflowId} ${this.guard.executionId} ${name}`;
	}

	/** Does `work` once the calls before this one have let go of its lines. */
	async #inLine(placed: Placed, work: (records: string[]) => Promise<void>): Promise<void> {
		const turns = (await this.host.turns?.(placed)) ?? { lines: [], records: [] };
		const names = turns.lines.map((name) => this.#line(name));
		await lines.inTurn(names, () => work(turns.records));
	}

	/** Does `work` once no other write has these records. */
	async #holding(placed: Placed, records: string[], work: () => Promise<void>): Promise<void> {
		if (await withRecords(this.guard, records, work)) return;
		this.stopIfCancelled();
		const { call, index } = placed;
		const refused = await inTransaction(this.guard, (txn) =>
			txn.deny('execute', call, undefined, RECORD_IN_USE),
		);
		await noteOutcomes(this.guard, [(this.answers[index] = refused)]);
	}

	/** It is claimed just before it runs, so that no lease runs out in the queue. */
	async #run({ call, index }: Placed): Promise<void> {
		await lines.inTurn(call.key?.named ? [this.#line(call.key.id)] : [], async () => {
			await this.execute([{ call, index }]);
			const answer = this.answers[index];
			if (answer.status === 'passed') await this.verify([{ call: answer.call, index }]);
		});
	}

	async #allowed(placed: Placed): Promise<Placed | undefined> {
		await this.policy([placed]);
		const answer = this.answers[placed.index];
		if (answer.status !== 'passed' || needsPerson(answer.call)) return undefined;
		return { ...placed, call: answer.call };
	}

	/**
	 * A call that comes alone is checked in its turn, so that it is looked up only once. But no record
	 * is held while a reviewer thinks: such a call keeps its place in line, and is looked up again.
	 */
	async checkAndRun(placed: Placed): Promise<void> {
		await this.#inLine(placed, async (records) => {
			if (this.host.reviewer && records.length > 0) {
				const allowed = await this.#allowed(placed);
				if (allowed) await this.#holding(allowed, records, () => this.#run(allowed));
				return;
			}
			await this.#holding(placed, records, async () => {
				const allowed = await this.#allowed(placed);
				this.justChecked = allowed?.call;
				if (allowed) await this.#run(allowed);
			});
		});
	}

	async runEach(): Promise<void> {
		const ready = this.passed().filter(({ call }) => !needsPerson(call));
		await sideBySide(ready, this.host.callsAtOnce ?? 1, async (placed) => {
			await giveWay();
			await this.#inLine(placed, (records) =>
				this.#holding(placed, records, () => this.#run(placed)),
			);
		});
	}

	/**
	 * Takes a watched call through the steps, and past whatever would have stopped it. Nobody is asked.
	 * Only the step before the effect can hold it, as it does for the stop switch.
	 */
	async watch(index: number, proposed: JsonObject): Promise<void> {
		const validated = this.answers[index] as Passed | Refused;
		let call = validated.status === 'passed' ? validated.call : validated.asProposed;
		if (!call) return;
		if (validated.status === 'passed') await this.policy([{ call, index }]);
		const decided = this.answers[index] as Passed | Refused;
		// A refusal holds the call as the step had it, with its facts.
		call = { ...call, ...decided.call };
		if (decided.status === 'refused') call.wouldHave = decided.refusal.code;
		else if (needsPerson(call)) call.wouldHave = 'ask';

		const [claimed] = await claimCalls(this.guard, [{ call }], 0, this.host.services?.(call));
		this.answers[index] = claimed;
		await this.giveBackIfCancelled([{ index }]);
		if (claimed.status !== 'passed') return;
		({ call } = claimed);
		const ran = await this.host.run({ call: { ...call, arguments: proposed }, index });
		if (call.run) await verifyResults(this.guard, [{ ...ran, call }], this.host.rollBack);
		const answer = untouchedAnswer(call, ran);
		this.answers[index] = answer;
		this.host.recorded?.(answer, index);
	}
}

async function ending(batch: Batch, until: Step): Promise<Answer[] | Paused> {
	const { guard, host, answers } = batch;
	if (host.asker?.reviewsResults && !batch.reviewId) await batch.approval(batch.held());
	const { reviewId } = batch;
	if (!reviewId) return answers as Answer[];
	return await resume(guard, host, { reviewId, answers }, until as Exclude<Step, 'verify'>);
}

/** The host that the steps up to `Until` need. */
export type HostUntil<Until extends Step> = 'verify' extends Until ? RunningHost : Host;

async function takeSteps(
	guard: GuardContext,
	host: Host,
	answers: Paused['answers'],
	from: Step,
	last: Step,
): Promise<Batch> {
	const steps = STEPS.slice(STEPS.indexOf(from), STEPS.indexOf(last) + 1);
	if (last !== 'verify') {
		const batch = new Batch<Host>(guard, host, [...answers]);
		for (const step of steps) await batch[step as Exclude<Step, 'verify'>](batch.passed());
		return batch;
	}
	const batch = new RunningBatch(guard, host as RunningHost, [...answers]);
	const calls = batch.passed();
	if (from === 'verify') await batch.verify(calls);
	if (from === 'policy')
		await (calls.length === 1 ? batch.checkAndRun(calls[0]) : batch.policy(calls));
	if (steps.includes('approval')) await batch.approval(batch.passed());
	if (steps.includes('execute')) await batch.runEach();
	return batch;
}

/**
 * Takes the calls that have passed so far through the steps from `from` to `until`, and leaves the
 * other answers as they are. Calls that need nobody go on while others wait.
 */
export async function advance<Until extends Step = 'verify'>(
	guard: GuardContext,
	host: HostUntil<Until>,
	answers: Answer[],
	{ from = 'policy', until }: { from?: Step; until?: Until } = {},
): Promise<Answer[] | Paused> {
	const last: Step = until ?? 'verify';
	return await ending(await takeSteps(guard, host, answers, from, last), last);
}

/** Goes on after a pause, however it ended. Each call that is decided goes on, though others still wait. */
export async function resume<Until extends Step = 'verify'>(
	guard: GuardContext,
	host: HostUntil<Until>,
	{ reviewId, answers: parked }: Omit<Paused, 'until'>,
	until?: Until,
): Promise<Answer[] | Paused> {
	const last: Step = until ?? 'verify';
	const collected = await collectDecisions(guard, reviewId, parked, host.asker?.waitingUrl);
	if (collected.until) await host.asker?.tell(reviewId, collected.answers);
	const batch = await takeSteps(guard, host, collected.answers, 'execute', last);
	if (!collected.until) return await ending(batch, last);
	return { reviewId, answers: batch.answers, until: collected.until.toISOString() };
}

/** Takes what a model proposed through every step. */
export async function submit(
	guard: GuardContext,
	host: RunningHost,
	settings: ValidateSettings,
	deliveries: Delivery[],
): Promise<Answer[] | Paused> {
	const validated = await validateCalls(guard, settings, deliveries);
	if (!settings.watching) return await advance(guard, host, validated);
	const batch = new RunningBatch(guard, host, validated);
	for (const [index, { proposal }] of deliveries.entries()) {
		if (proposal.ok) await batch.watch(index, proposal.arguments as JsonObject);
	}
	return batch.answers as Answer[];
}
