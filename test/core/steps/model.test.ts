import * as fc from 'fast-check';
import type { Answer } from '../../../core/model/call';
import { fingerprint } from '../../../core/base/json';
import { chargeFor } from '../../../core/checks/limits';
import { openMemoryStore } from '../../support/openMemoryStore';
import { ruleInput } from '../checks/ruleInputs';
import type { Execution } from './execution';
import { isOpen, Model, POLICY, type Report, type Ticket } from './model';
import { keyOf, refusalOf, said, Rig, useRig } from './rig';
import { refund, refunds, success, TIMEOUT, TRANSIENT } from './shop';

const openRig = useRig();
const MINUTE = 60_000;

function registry(honoured: number) {
	const { askAbove, quorum, max, window, lease, expires } = POLICY;
	return refunds({
		rules: [{ askWhen: `args.amount > ${askAbove}` }],
		limits: [{ sum: 'args.amount', max, window: `${window}ms` }],
		approval: { quorum, approvers: ['bo', 'cy'], expires: `${expires}ms`, editable: 'amount' },
		loop: 'off',
		once: {
			key: 'caller.request',
			lease: `${lease}ms`,
			honoured: honoured ? `${honoured}ms` : undefined,
		},
		output: { type: 'integer' },
	});
}

/** The nth newest, so that a step mostly meets something that is still going on. */
const recent = (list: unknown[], nth: number) => list.length - 1 - (nth % list.length);

/** Takes each step in the model and in the gates, and compares what they say. */
class Pair {
	readonly tickets: Array<{ ticket: Ticket; execution: Execution; answers: Answer[] }> = [];
	readonly runs: Array<{ execution: Execution; answers: Answer[] }> = [];
	readonly approvalIds: string[] = [];
	readonly keys = new Map<string, string>();

	constructor(
		readonly rig: Rig,
		readonly model: Model,
		readonly seen: Set<string>,
	) {}

	async deliver(request: string, amount: number, executeNow: boolean) {
		const ticket = this.model.deliver(request, amount);
		const { execution, answers: checked } = await this.rig.checked(
			refund(amount, request, { caller: { session: '' } }),
		);
		const answers = await execution.askWithoutWaiting(checked);
		if (typeof ticket === 'string') {
			this.#heard(answers[0], ticket);
			const { approvalId } = refusalOf(answers[0]);
			if (approvalId && !this.approvalIds.includes(approvalId)) this.approvalIds.push(approvalId);
			return;
		}
		expect(said(answers[0])).toBe(ticket.approval ? 'approved' : 'allowed');
		this.tickets.push({ ticket, execution, answers });
		if (executeNow) await this.execute(0);
	}

	async execute(nth: number) {
		if (this.tickets.length === 0) return;
		const { ticket, execution, answers: allowed } = this.tickets[recent(this.tickets, nth)];
		const answers = await execution.claim(allowed);
		const [answer] = answers;
		const before = this.model.claims.get(ticket.request)?.state ?? 'none';
		this.#heard(answer, this.model.execute(ticket));
		if (answer.status === 'finished') {
			expect(answer.result).toBe(this.model.claims.get(ticket.request)!.result);
		}
		if (answer.status !== 'passed') return;
		this.seen
			.add(`run from ${before}`)
			.add(ticket.amount === ticket.proposed ? 'claimed' : 'edited run');
		execution.act(answers);
		this.runs.push({ execution, answers });
		this.keys.set(ticket.request, keyOf(answer));
	}

	async report(nth: number, report: Report) {
		if (this.runs.length === 0) return;
		const run = recent(this.runs, nth);
		const outcomes = {
			succeed: success(run),
			garble: success('?'),
			fail: TRANSIENT,
			hang: TIMEOUT,
		};
		this.model.report(run, report);
		await this.runs[run].execution.verify(this.runs[run].answers, { outcome: outcomes[report] });
	}

	async vote(nth: number, voters: string[], choice: 'approve' | 'reject' | number) {
		if (this.approvalIds.length === 0) return;
		const i = recent(this.approvalIds, nth);
		const form =
			typeof choice === 'number' ? { edits: { amount: `${choice}` } } : { verdict: choice };
		for (const voter of voters) {
			const problem = await this.rig.vote(this.approvalIds[i], voter, form);
			expect(problem === undefined).toBe(this.model.vote(this.model.approvals[i], voter, choice));
		}
	}

	async revoke(nth: number) {
		if (this.approvalIds.length === 0) return;
		const i = recent(this.approvalIds, nth);
		const { revoked } = await this.rig.revoke(this.approvalIds[i]);
		expect(revoked).toBe(this.model.revoke(this.model.approvals[i]));
	}

	async settle(request: string, state: 'succeeded' | 'released') {
		const { settled } = await this.rig.settle(
			this.keys.get(request) ?? '-',
			state,
			null,
			POLICY.grace,
		);
		expect(settled).toBe(this.model.settle(request, state));
		if (settled) this.seen.add(`settled as ${state}`);
	}

	wait(ms: number) {
		this.rig.advance(ms);
		this.model.pass(ms);
	}

	/** Only after a sweep do the stored states have to be up to date. */
	async sweep() {
		const { rig, model } = this;
		await rig.sweep();
		await rig.store.prune();
		for (const [request, key] of this.keys) {
			expect((await rig.claim(key))!.state).toBe(model.claims.get(request)!.state);
		}
		for (const [i, id] of this.approvalIds.entries()) {
			const stored = await rig.store.read<{ state: string }>('approval', id);
			const openState = (approval) => approval !== undefined && isOpen(approval) && approval.state;
			expect(openState(stored)).toBe(openState(model.approvals[i]));
		}
	}

	async compare() {
		const { rig, model } = this;
		const keys = rig.effects.map(({ idempotencyKey }) => idempotencyKey);
		expect(rig.effects.map(({ args }, i) => [args.amount, keys.indexOf(keys[i])])).toEqual(
			model.runs.map(({ amount, key }) => [amount, key]),
		);
		expect(this.approvalIds).toHaveLength(model.approvals.length);
		const [limit] = rig.registry.tools.get('refund')!.limits;
		const { counter } = chargeFor(limit, ruleInput({ args: { amount: 0 } }));
		const scoped = fingerprint(['credential:credential', 'production', counter]);
		expect(await rig.store.transact((tx) => tx.used(scoped))).toBe(String(model.spent()));
	}

	#heard(answer: Answer, word: string) {
		expect(said(answer)).toBe(word);
		this.seen.add(word);
	}
}

const of = fc.constantFrom;
const step = (weight: number, name: keyof Pair, ...args: Array<fc.Arbitrary<unknown>>) => ({
	weight,
	arbitrary: fc.tuple(fc.constant(name), ...args),
});
const request = of('r1', 'r1', 'r1', 'r2', 'r2', 'r3');
const nth = of(0, 0, 0, 1, 2);
const steps = fc.array(
	fc.oneof(
		step(12, 'deliver', request, of(40, 40, 60, 60, 60), of(true, true, true, false)),
		step(4, 'execute', nth),
		step(
			7,
			'report',
			nth,
			of('fail', 'fail', 'fail', 'fail', 'hang', 'hang', 'hang', 'succeed', 'garble'),
		),
		step(
			6,
			'vote',
			nth,
			of(['bo'], ['cy'], ['bo', 'cy'], ['cy', 'bo']),
			of<unknown>('approve', 'approve', 'approve', 'approve', 40, 70, 70, 'reject'),
		),
		step(1, 'revoke', nth),
		step(3, 'settle', request, of('released', 'released', 'released', 'succeeded')),
		step(
			4,
			'wait',
			of(1, 5, 5, 6, 6, 54, 60, 120).map((minutes) => minutes * MINUTE),
		),
		step(1, 'sweep'),
	),
	{ maxLength: 80, size: 'max' },
);

/** Too rare to leave to chance: a released approval runs again, and expires before a third run. */
// prettier-ignore
const EXPIRES_LATE = [
	['deliver', 'r1', 60, true], ['vote', 0, ['bo', 'cy'], 'approve'], ['deliver', 'r1', 60, true],
	['report', 0, 'fail'], ['execute', 0], ['report', 0, 'fail'], ['wait', POLICY.expires], ['execute', 0],
];

/** As rare: an approval that is revoked between Approval Gate and the claim. */
const REVOKED_LATE = [...EXPIRES_LATE.slice(0, 4), ['revoke', 0], ['execute', 0]];

/** The embedded store without its file, since thousands of commits would wait for the disk. */
async function inMemory(document: object): Promise<Rig> {
	const rig = new Rig(':memory:', (clock) => openMemoryStore({ clock }));
	rig.setRegistry(document);
	await rig.restart();
	return rig;
}

async function agree(open: (document: object) => Promise<Rig>, numRuns: number) {
	const seen = new Set<string>();
	const property = fc.asyncProperty(
		of(0, 180 * MINUTE, 180 * MINUTE),
		steps,
		async (honoured, taken) => {
			const pair = new Pair(await open(registry(honoured)), new Model(honoured), seen);
			try {
				for (const [name, ...args] of taken) {
					await (pair[name] as (...given: unknown[]) => unknown)(...args);
					await pair.compare();
				}
				await pair.sweep();
				expect(await pair.rig.audit({ outcome: 'run' })).toHaveLength(pair.rig.effects.length);
			} finally {
				await pair.rig.store.close();
			}
		},
	);
	await fc.assert(property, {
		seed: 20300301,
		numRuns,
		endOnFailure: true,
		examples: [
			[0, EXPIRES_LATE],
			[0, REVOKED_LATE],
		],
	});
	return seen;
}

test('SQLite agrees with the model, and the walk meets every answer', async () => {
	// prettier-ignore
	expect([...(await agree(inMemory, 120))].sort()).toEqual([
		'approval_expired', 'approval_pending', 'approval_rejected', 'approval_required', 'approval_revoked',
		'claimed', 'duplicate', 'edited run', 'in_progress', 'invalid_output', 'limit_exceeded',
		'outcome_unknown', 'run from none', 'run from released', 'run from unknown',
		'settled as released', 'settled as succeeded',
	]);
});

test('PostgreSQL agrees with the model', async () => {
	expect(await agree((document) => openRig('postgres', document), 10)).toContain(
		'run from released',
	);
});
