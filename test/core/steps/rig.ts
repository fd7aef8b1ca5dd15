import type { Approval } from '../../../core/approvals/approval';
import { mustReadApproval } from '../../../core/approvals/collectDecisions';
import type { Choice, Notification } from '../../../core/approvals/view';
import type { Json, JsonObject } from '../../../core/base/json';
import { parseDuration } from '../../../core/base/parseDuration';
import type { Claim } from '../../../core/claims/claim';
import type { AuditQuery } from '../../../core/model/auditRow';
import type { Answer } from '../../../core/model/call';
import type { Store } from '../../../core/model/store';
import { revokeApproval } from '../../../core/operations/approvals';
import { settleClaim } from '../../../core/operations/claims';
import { sweep } from '../../../core/operations/sweep';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import type { Registry } from '../../../core/registry/types';
import { castVote } from '../../../core/review/castVote';
import { inTransaction } from '../../../core/state/decisionTransaction';
import type { GuardContext } from '../../../core/state/guardContext';
import { sealedTool } from '../../../core/state/toolOf';
import type { Place } from '../../../stores/openStore';
import { useBackends, type KINDS } from '../../stores/backends';
import { rehearsing } from '../../support/rehearsing';
import { Execution, type Ending, type LookedUp, type Proposed } from './execution';

export { KINDS } from '../../stores/backends';

export type Delivery = Proposed & LookedUp & Ending & { testRun?: boolean };

/** The gates on a real store, with a clock that only the test moves. */
export class Rig {
	now = Date.parse('2030-03-01T12:00:00Z');
	store!: Store;
	registry!: Registry;
	/** While it is set, the registry is live: later gates see a change to it. */
	credentialId?: string = 'credential';
	environment = 'production';
	readonly effects: Array<{ tool: string; args: JsonObject; idempotencyKey: string }> = [];
	readonly notifications: Notification[] = [];
	readonly rollbacks: Array<{ workflow: string; item: JsonObject }> = [];
	#executions = 0;

	constructor(
		readonly place: Place,
		readonly openStore: (clock: () => number) => Promise<Store>,
	) {}

	/** Opens the store anew, as another process does. */
	async restart(): Promise<void> {
		this.store = await this.openStore(() => this.now);
	}

	setRegistry(document: string | object): void {
		this.registry = loadRegistry(
			typeof document === 'string' ? document : JSON.stringify(document),
		);
	}

	advance(time: string | number): void {
		this.now += typeof time === 'number' ? time : parseDuration(time)!;
	}

	guard(manual = false): GuardContext {
		const executionId = String(++this.#executions);
		const liveRegistry = async () => this.registry;
		return { store: this.store, workflowId: 'workflow', executionId, manual, liveRegistry };
	}

	execution({ testRun = false } = {}): Execution {
		return new Execution(this, this.guard(testRun));
	}

	/** Takes one call past Policy Check, in an execution of its own. */
	async checked(delivery: Delivery = {}) {
		const execution = this.execution(delivery);
		const { facts, grants } = delivery;
		const answers = await execution.check(await execution.validate([delivery]), { facts, grants });
		return { execution, answers };
	}

	/** The whole chain, with an Approval Gate that does not wait. */
	async deliver(delivery: Delivery = {}): Promise<Answer> {
		const { execution, answers } = await this.checked(delivery);
		const [answer] = await execution.run(await execution.askWithoutWaiting(answers), delivery);
		return answer;
	}

	/** The chain up to Run. The effect is left to `act`, and Verify Result to `finish`. */
	async start(delivery: Delivery = {}) {
		const { execution, answers } = await this.checked(delivery);
		const approved = await execution.askWithoutWaiting(answers);
		const claimed = await execution.claim(approved, { facts: delivery.facts });
		return {
			answer: claimed[0],
			key: keyOf(claimed[0]),
			act: () => execution.act(claimed),
			finish: async (ending?: Ending) => (await execution.verify(claimed, ending))[0],
		};
	}

	/** The chain up to a waiting Approval Gate. `resume` runs the rest, with a second lookup. */
	async wait(delivery: Delivery = {}, approvers: string[] = []) {
		const { execution, answers } = await this.checked(delivery);
		const requested = await execution.ask(answers, { approvers });
		const resume = async (given: LookedUp & Ending = delivery) =>
			(await execution.run(await execution.resume(requested), given))[0];
		return { id: requested.ids[0], execution, requested, resume };
	}

	/** Approves, unless `choice` says otherwise. Gives what was wrong with the vote, if anything. */
	async vote(id: string, approver = 'boss', choice: Partial<Choice> = {}) {
		const tool = await sealedTool(this.store, (await this.approval(id)).call);
		return await inTransaction(this.guard(), async (turn) => {
			const approval = await mustReadApproval(turn, id);
			const { state, revision } = approval;
			if (state !== 'pending') return `It is ${state}.`;
			const chosen: Choice = { id, revision, verdict: 'approve', reason: '', edits: {}, ...choice };
			return await castVote(turn, tool, approval, { approver, identifiedBy: 'link' }, chosen);
		});
	}

	revoke(id: string) {
		return revokeApproval(this.guard(), { id, by: 'operator', reason: 'Withdrawn' });
	}

	settle(key: string, outcome: 'succeeded' | 'released', result: Json = null, graceMs = 60_000) {
		const why = { by: 'operator', reason: 'Checked with the service' };
		return settleClaim(this.guard(), { key, outcome, result, graceMs, ...why });
	}

	sweep() {
		return sweep(this.guard());
	}

	async approval(id: string) {
		return (await this.store.read<Approval>('approval', id))!;
	}

	claim(key: string) {
		return this.store.read<Claim>('claim', key);
	}

	audit(where: AuditQuery['where'] = {}) {
		return this.store.queryAudit({ where, limit: 1000 });
	}
}

/** Gives a test file `openRig(kind, registry)`, for a new store each time. */
export function useRig(options?: { postgres: boolean }) {
	const backends = useBackends(options);
	return async (kind: (typeof KINDS)[number], registry: string | object): Promise<Rig> => {
		const place = backends.place(kind);
		const rig = new Rig(place, async (clock) => rehearsing(await backends.open(place, clock)));
		rig.setRegistry(registry);
		await rig.restart();
		return rig;
	};
}

/** An answer in a word: its refusal code, `ran`, `duplicate`, or the stage that it has reached. */
export function said(answer: Answer): string {
	if (answer.status === 'refused') return answer.refusal.code;
	if (answer.status === 'passed') return answer.call.stage;
	return answer.duplicate ? 'duplicate' : 'ran';
}

export function refusalOf(answer: Answer) {
	if (answer.status !== 'refused') throw new Error(`Not refused: ${said(answer)}`);
	return answer.refusal;
}

export function keyOf({ call }: Answer): string {
	return 'key' in call ? (call.key as { id: string }).id : '';
}

/** How many answers said each word. */
export function tally(answers: Answer[]): Record<string, number> {
	const counts = {};
	for (const word of answers.map(said)) counts[word] = (counts[word] ?? 0) + 1;
	return counts;
}
