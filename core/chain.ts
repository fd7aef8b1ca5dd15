import { collectDecisions, currentAnswers } from './approvals/collectDecisions';
import { heldByStop } from './approvals/heldByStop';
import { noteOutcomes } from './approvals/outcome';
import { ConfigurationError } from './base/errors';
import { giveWay } from './base/inSlices';
import type { JsonObject } from './base/json';
import type { RollBack } from './claims/runRollback';
import type { PolicyAdditions } from './forms/policyForm';
import type { Answer, Call, Ended, Passed, Refused, Waiting } from './model/call';
import { refuse } from './model/refusal';
import type { GuardContext } from './state/guardContext';
import { checkCalls, type WithFacts } from './steps/checkCalls';
import { claimCalls } from './steps/claimCalls';
import { needsPerson, type Requested } from './steps/requestApprovals';
import { validateCalls, type Delivery, type ValidateSettings } from './steps/validateCalls';
import type { Ran } from './steps/examineRuns';
import { verifyResults } from './steps/verifyResults';

/** The steps after validation, in their order. `verify` begins with the effect. */
const STEPS = ['policy', 'approval', 'execute', 'verify'] as const;
export type Step = (typeof STEPS)[number];

/** A call, and its place among those that were given to `advance`. */
export interface Placed {
	call: Call;
	index: number;
}

/** What only an entry knows. It needs the parts for the steps that it takes. */
export interface Host {
	/** What Policy Check's form adds. */
	additions?: PolicyAdditions;
	/** The call with its facts of this moment, or its refusal if they cannot be had. */
	facts?(placed: Placed, step: 'policy' | 'execute'): Promise<WithFacts | Refused> | WithFacts;
	/** Records that help a person to decide, beyond the facts that the rules read. */
	records?(placed: Placed): Promise<JsonObject>;
	/** Opens requests and tells their approvers. Without it, a call that asks goes no further. */
	ask?(calls: Array<Placed & { records?: JsonObject }>): Promise<Requested>;
	/** Whether a question of the guard's own about this call would reach a person. */
	canAsk?(placed: Placed): boolean;
	waitingUrl?(token: string): string;
	/** Tells those whom an edit or a reassignment has brought in. `answers` are those that wait. */
	tell?(reviewId: string, answers: Paused['answers']): Promise<void>;
	/** Where a call is sent, by which a copy of the workflow is known. */
	services?(call: Call): string[];
	/** How long a call waits for the result of its twin in another execution. */
	twinWaitMs?: number;
	run?(placed: Placed): Promise<Omit<Ran, 'call'>> | Omit<Ran, 'call'>;
	/** Told once the outcome of a call that it ran is recorded. */
	recorded?(answer: Answer, index: number): void;
	rollBack?: RollBack;
	/** Whether a result that is held goes to `ask`. */
	reviewsResults?: boolean;
}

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

const NOT_STARTED: Omit<Ran, 'call'> = {
	classify: () => ({ kind: 'transient', detail: 'The execution ended before the call began.' }),
};

/** One batch on its way through the steps. */
class Batch {
	/** The review that some of its calls wait for. */
	reviewId?: string;
	/** A lone call that the policy has just allowed. Nothing has run since its facts were looked up. */
	#justChecked?: Call;

	constructor(
		readonly guard: GuardContext,
		readonly host: Host,
		readonly answers: Paused['answers'],
	) {}

	passed(): Placed[] {
		return this.answers.flatMap((answer, index) =>
			answer.status === 'passed' ? [{ call: answer.call, index }] : [],
		);
	}

	#note(calls: Array<{ index: number }>, answers: Paused['answers']): void {
		for (const [i, { index }] of calls.entries()) this.answers[index] = answers[i];
	}

	/** n8n gives up on an execution without ending the node that is running. */
	#stopIfCancelled(): void {
		if (!this.guard.isCancelled?.()) return;
		throw new ConfigurationError(
			'The execution was stopped or ran out of time, so no more calls were started',
			'Those that had not started can be sent again.',
		);
	}

	async #informed(calls: Placed[], step: 'policy' | 'execute'): Promise<Array<WithFacts & Placed>> {
		const informed: Array<WithFacts & Placed> = [];
		for (const placed of calls) {
			await giveWay();
			this.#stopIfCancelled();
			const isFresh = placed.call === this.#justChecked;
			const given = isFresh ? placed : ((await this.host.facts?.(placed, step)) ?? placed);
			if ('status' in given) this.answers[placed.index] = given;
			else informed.push({ ...placed, ...given });
		}
		return informed;
	}

	async policy(calls: Placed[]): Promise<void> {
		const informed = await this.#informed(calls, 'policy');
		for (const placed of informed) placed.canAsk = this.host.canAsk?.(placed);
		this.#note(informed, await checkCalls(this.guard, informed, this.host.additions));
		const answer = calls.length === 1 ? this.answers[calls[0].index] : undefined;
		if (answer?.status === 'passed' && !needsPerson(answer.call)) this.#justChecked = answer.call;
	}

	async approval(calls: Placed[]): Promise<void> {
		const asking = calls.filter(({ call }) => needsPerson(call));
		if (asking.length === 0 || !this.host.ask) return;
		const described: Parameters<NonNullable<Host['ask']>>[0] = [];
		for (const placed of asking)
			described.push({ ...placed, records: await this.host.records?.(placed) });
		this.#stopIfCancelled();
		const { answers, review } = await this.host.ask(described);
		const pauses = review?.waits && !review.later;
		if (pauses) this.reviewId = review.id;
		this.#note(asking, pauses ? answers : await currentAnswers(this.guard, answers));
	}

	async execute(calls: Placed[]): Promise<void> {
		const { twinWaitMs = 0, services } = this.host;
		const informed = await this.#informed(
			calls.filter(({ call }) => !needsPerson(call)),
			'execute',
		);
		if (informed.length > 0)
			this.#note(
				informed,
				await claimCalls(this.guard, informed, twinWaitMs, services?.(informed[0].call)),
			);
		await noteOutcomes(
			this.guard,
			calls.map(({ index }) => this.answers[index] as Answer),
		);
		await this.#giveBackIfCancelled(informed);
	}

	/** Nothing will run these now, so their keys, limits and approvals must not stay taken. */
	async #giveBackIfCancelled(calls: Array<{ index: number }>): Promise<void> {
		if (!this.guard.isCancelled?.()) return;
		const unstarted = calls
			.map(({ index }) => this.answers[index])
			.flatMap((answer) =>
				answer.status === 'passed' && answer.call.run ? { ...NOT_STARTED, call: answer.call } : [],
			);
		await noteOutcomes(this.guard, await verifyResults(this.guard, unstarted, this.host.rollBack!));
		this.#stopIfCancelled();
	}

	async verify(calls: Placed[]): Promise<void> {
		const claimed = calls.filter(({ call }) => call.stage === 'claimed');
		const runs: Ran[] = [];
		for (const placed of claimed) {
			await giveWay();
			runs.push({ ...(await this.host.run!(placed)), call: placed.call });
		}
		const answers = await verifyResults(this.guard, runs, this.host.rollBack!);
		this.#note(claimed, answers);
		await noteOutcomes(this.guard, answers);
		for (const [i, { index }] of claimed.entries()) this.host.recorded?.(answers[i], index);
	}

	/** Each is claimed just before it runs, so that no lease runs out in the queue. */
	async runEach(): Promise<void> {
		for (const { call, index } of this.passed()) {
			await this.execute([{ call, index }]);
			const answer = this.answers[index];
			if (answer.status === 'passed') await this.verify([{ call: answer.call, index }]);
		}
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
		await this.#giveBackIfCancelled([{ index }]);
		if (claimed.status !== 'passed') return;
		({ call } = claimed);
		const ran = await this.host.run!({ call: { ...call, arguments: proposed }, index });
		if (call.run) await verifyResults(this.guard, [{ ...ran, call }], this.host.rollBack!);
		const answer = untouchedAnswer(call, ran);
		this.answers[index] = answer;
		this.host.recorded?.(answer, index);
	}

	held(): Placed[] {
		return this.answers.flatMap((answer, index) =>
			answer.status === 'refused' && answer.held ? [{ call: answer.held, index }] : [],
		);
	}
}

/**
 * Takes the calls that have passed so far through the steps from `from` to `until`, and leaves the
 * other answers as they are. Calls that need nobody go on while others wait.
 */
export async function advance(
	guard: GuardContext,
	host: Host,
	answers: Answer[],
	{ from = 'policy', until = 'verify' }: { from?: Step; until?: Step } = {},
): Promise<Answer[] | Paused> {
	const batch = new Batch(guard, host, [...answers]);
	const steps = STEPS.slice(STEPS.indexOf(from), STEPS.indexOf(until) + 1);
	const runsItself = steps.includes('execute') && steps.includes('verify');
	for (const step of runsItself ? steps.slice(0, -2) : steps) await batch[step](batch.passed());
	if (runsItself) await batch.runEach();
	if (host.reviewsResults && !batch.reviewId) await batch.approval(batch.held());
	const { reviewId } = batch;
	return reviewId
		? await resume(guard, host, { reviewId, answers: batch.answers }, until)
		: (batch.answers as Answer[]);
}

/** Goes on after a pause, however it ended. */
export async function resume(
	guard: GuardContext,
	host: Host,
	{ reviewId, answers }: Omit<Paused, 'until'>,
	until: Step = 'verify',
): Promise<Answer[] | Paused> {
	const decided =
		(await heldByStop(guard, reviewId)) ??
		(await collectDecisions(guard, reviewId, answers, host.waitingUrl));
	if (decided instanceof Date) {
		await host.tell?.(reviewId, answers);
		return { reviewId, answers, until: decided.toISOString() };
	}
	return await advance(guard, host, decided, { from: 'execute', until });
}

/** Takes what a model proposed through every step. */
export async function submit(
	guard: GuardContext,
	host: Host,
	settings: ValidateSettings,
	deliveries: Delivery[],
): Promise<Answer[] | Paused> {
	const validated = await validateCalls(guard, settings, deliveries);
	if (!settings.watching) return await advance(guard, host, validated);
	const batch = new Batch(guard, host, validated);
	for (const [index, { proposal }] of deliveries.entries()) {
		if (proposal.ok) await batch.watch(index, proposal.arguments as JsonObject);
	}
	return batch.answers as Answer[];
}
