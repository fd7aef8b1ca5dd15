import { collectDecisions, currentAnswers } from '../../../core/approvals/collectDecisions';
import { notifyApprovers } from '../../../core/approvals/notifyApprovers';
import type { Json, JsonObject } from '../../../core/base/json';
import type { PolicyAdditions } from '../../../core/forms/policyForm';
import type { Answer, Call } from '../../../core/model/call';
import { readCaller, type CallerFields, type Grants } from '../../../core/model/readCaller';
import { readProposals } from '../../../core/proposal/readProposals';
import type { Outcome } from '../../../core/results/types';
import type { GuardContext } from '../../../core/state/guardContext';
import { itemFields } from '../../../core/state/itemFields';
import { admit, type Gate } from '../../../core/steps/admit';
import { checkCalls } from '../../../core/steps/checkCalls';
import { claimCalls } from '../../../core/steps/claimCalls';
import { needsPerson, requestApprovals } from '../../../core/steps/requestApprovals';
import { validateCalls } from '../../../core/steps/validateCalls';
import { verifyResults } from '../../../core/steps/verifyResults';
import { notification } from '../../../pages/notification';
import type { Rig } from './rig';

export interface Proposed {
	/** Default: the registry's first tool. */
	tool?: string;
	/** An object, or text as a model sends it. */
	args?: unknown;
	id?: string;
	/** Over user `ann`, tenant `acme` and session `s1`. */
	caller?: CallerFields;
	userMessage?: Json;
}

export interface LookedUp {
	facts?: JsonObject;
	grants?: Grants;
}

export interface Ending {
	/** Default: a success, `{ n }` with the number of the effect. */
	outcome?: Outcome;
	after?: JsonObject;
}

export type Requested = Awaited<ReturnType<Execution['ask']>>;

/** One run of a workflow. Each step is a node: it takes a batch, and opens the seals on it. */
export class Execution {
	constructor(
		readonly rig: Rig,
		readonly guard: GuardContext,
	) {}

	async validate(proposed: Proposed[]): Promise<Answer[]> {
		const { registry, credentialId, environment } = this.rig;
		const [firstTool] = registry.tools.keys();
		const deliveries = proposed.map(({ tool = firstTool, args = {}, id, caller, userMessage }) => ({
			proposal: readProposals({ id, name: tool, arguments: args }, { limits: registry.sizeLimits })
				.proposals[0],
			caller: readCaller({ user: 'ann', tenant: 'acme', session: 's1', ...caller }),
			userMessage,
		}));
		const settings = { registry, credentialId, environment, testRun: this.guard.manual };
		return await validateCalls(this.guard, settings, deliveries);
	}

	check(answers: Answer[], lookedUp: LookedUp = {}, additions?: Partial<PolicyAdditions>) {
		const form = additions && { tools: [], scopes: [], tenant: [], rules: [], limits: [] };
		return this.#gate('policy', answers, (calls) =>
			checkCalls(
				this.guard,
				calls.map((call) => ({ call, ...lookedUp })),
				{ additions: form && { ...form, ...additions } },
			),
		);
	}

	/** Approval Gate up to its wait. `ids` are the requests that it opened. */
	async ask(answers: Answer[], { approvers = [] as string[], inbox = '' } = {}) {
		let review;
		const parked = await this.#gate('approval', answers, async (calls) => {
			const asking = calls.map((call) => ({ call, approvers }));
			const requested = await requestApprovals(this.guard, { inbox, identityHeader: '' }, asking);
			review = requested.review;
			return requested.answers;
		});
		if (review) {
			await notifyApprovers(this.guard, review, {
				urlFor: (token) => `https://n8n.example.com/review?review=${token}`,
				send: async (about) => void this.rig.notifications.push(notification(about)),
			});
		}
		return { parked, review, ids: (review?.approvalIds ?? []) as string[] };
	}

	/** Approval Gate after its wait. */
	async resume({ parked, review }: Requested): Promise<Answer[]> {
		if (!review) return parked as Answer[];
		const { answers, until } = await collectDecisions(this.guard, review.id, parked);
		if (until) throw new Error('A request is still open');
		return answers as Answer[];
	}

	/** Approval Gate in the mode that does not wait. */
	async askWithoutWaiting(answers: Answer[], approvers: string[] = []): Promise<Answer[]> {
		const { parked } = await this.ask(answers, { approvers, inbox: 'inbox' });
		return await currentAnswers(this.guard, parked);
	}

	claim(answers: Answer[], lookedUp: LookedUp = {}, waitMs = 0): Promise<Answer[]> {
		return this.#gate('execute', answers, (calls) =>
			claimCalls(
				this.guard,
				calls.map((call) => ({ call, ...lookedUp })),
				waitMs,
			),
		);
	}

	/** The side effect of every call that left by Run. */
	act(answers: Answer[]): void {
		for (const { status, call } of answers) {
			if (status !== 'passed') continue;
			const { tool, arguments: args, run } = call as Call;
			this.rig.effects.push({ tool, args, idempotencyKey: run!.idempotencyKey });
		}
	}

	verify(answers: Answer[], { outcome, after }: Ending = {}): Promise<Answer[]> {
		const ended = outcome ?? { kind: 'success', body: { n: this.rig.effects.length } };
		return this.#gate('verify', answers, (calls) =>
			verifyResults(
				this.guard,
				calls.map((call) => ({ call, classify: () => ended, after })),
				async (workflow, item) => {
					this.rig.rollbacks.push({ workflow, item });
					if (workflow === 'failing')
						throw new Error(`Cannot undo ${JSON.stringify(item.toolCall)}`);
				},
			),
		);
	}

	/** Claim, effect and verification. A refused or transient outcome has no effect. */
	async run(answers: Answer[], given: LookedUp & Ending = {}): Promise<Answer[]> {
		const { facts, grants, outcome } = given;
		const claimed = await this.claim(answers, { facts, grants });
		if (outcome?.kind !== 'refused' && outcome?.kind !== 'transient') this.act(claimed);
		return await this.verify(claimed, given);
	}

	/** Answers that have left the chain stay as they are. A held result goes on to Approval Gate. */
	async #gate<Result>(gate: Gate, answers: Answer[], work: (calls: Call[]) => Promise<Result[]>) {
		const enters = (answer: Answer) =>
			answer.status === 'passed' || (gate === 'approval' && 'held' in answer && !!answer.held);
		const toolCalls = answers
			.filter(enters)
			.map((answer) => JSON.parse(JSON.stringify(itemFields(this.guard, answer))).toolCall);
		const entries = await admit(this.guard, gate, toolCalls);
		const goesIn = ({ status, call }: Answer) =>
			status === 'passed' && (gate !== 'approval' || needsPerson(call as Call));
		const done = await work(entries.filter(goesIn).map(({ call }) => call as Call));
		const results = entries.map((entry) => (goesIn(entry) ? done.shift()! : entry));
		return answers.map((answer) => (enters(answer) ? results.shift()! : answer));
	}
}
