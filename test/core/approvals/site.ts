import { currentAnswers, sortPaused } from '../../../core/approvals/collectDecisions';
import { mendRequests } from '../../../core/approvals/mendRequests';
import { notifyApprovers, tellNewApprovers } from '../../../core/approvals/notifyApprovers';
import { addressOf, withToken, type Review } from '../../../core/approvals/review';
import { advance, resume, type Paused } from '../../../core/chain';
import type { RunningHost } from '../../../core/host';
import type { Answer } from '../../../core/model/call';
import { readCaller } from '../../../core/model/readCaller';
import { catchUp } from '../../../core/review/asker';
import type { GuardContext } from '../../../core/state/guardContext';
import { requestApprovals } from '../../../core/steps/requestApprovals';
import { serveReview } from '../../../pages/serveReview';
import { Execution } from '../steps/execution';
import type { Rig } from '../steps/rig';
import { success } from '../steps/shop';
import { FACTS, refundOf } from './desk';

export type Route = 'waits' | 'inbox' | 'chat';

const BASE = 'https://n8n.test';

/** n8n's part in an approval: executions that wait, an inbox that is published or not, and mailboxes. */
export class Site {
	/** The inbox's path, while it is published. */
	path?: string = 'inbox';
	readonly mails: Array<{ to: string; url: string; ids: string[] }> = [];
	readonly waiting = new Map<string, Paused>();
	/** The answers that have left an execution or the inbox, and what the agent's user was told. */
	readonly left: Answer[] = [];
	readonly told: string[] = [];
	#wakeUps: string[] = [];
	#calls = 0;

	constructor(readonly rig: Rig) {}

	guard(executionId?: string): GuardContext {
		return {
			...this.rig.guard(),
			...(executionId && { executionId }),
			hasEnded: async (id) => !this.waiting.has(id),
			pageOf: async () =>
				this.path ? { state: 'served', inbox: this.path, notifies: true } : { state: 'gone' },
			wake: async (wakeUps) => void this.#wakeUps.push(...wakeUps.map(({ url }) => url)),
		};
	}

	#notifier(review: Review) {
		return {
			urlFor: (token) => withToken(addressOf(review) ?? this.#pageOf(review.executionId), token),
			send: async ({ approver, url, requests }) =>
				void this.mails.push({ to: approver, url, ids: requests.map(({ id }) => id) }),
		};
	}

	#pageOf(executionId: string) {
		return `${BASE}/waiting/${executionId}`;
	}

	#host(guard: GuardContext, route: Route = 'waits'): RunningHost {
		const inbox = route === 'chat' ? '' : (this.path ?? '');
		const settings = {
			inbox,
			address: inbox ? `${BASE}/webhook/${inbox}` : undefined,
			identityHeader: '',
			waits: route === 'waits',
			byUser: route === 'chat',
			agentNode: 'tools',
		};
		return {
			facts: ({ call }) => ({ call, facts: FACTS }),
			rollBack: async () => {},
			run: ({ call: { tool, arguments: args } }) => {
				this.rig.effects.push({ tool, args, idempotencyKey: '' });
				return { classify: () => success({ receipt: args.note }) };
			},
			asker: {
				ask: async (calls) => {
					const asking = calls.map(({ call }) => ({ call, approvers: [] }));
					const { answers, review } = await requestApprovals(guard, settings, asking);
					if (review) await notifyApprovers(guard, review, this.#notifier(review));
					return { answers, review };
				},
				tell: (id) => tellNewApprovers(guard, id, (review) => this.#notifier(review)),
				waitingUrl: (token) => withToken(this.#pageOf(guard.executionId), token),
			},
		};
	}

	#park(executionId: string, outcome: Answer[] | Paused) {
		this.waiting.delete(executionId);
		if (Array.isArray(outcome)) return void this.left.push(...outcome);
		const { leaving, staying } = sortPaused(outcome.answers);
		this.left.push(...leaving.map((i) => outcome.answers[i] as Answer));
		this.waiting.set(executionId, { ...outcome, answers: staying.map((i) => outcome.answers[i]) });
	}

	/** One execution, with a new refund for each amount, or with those of these notes again. */
	async ask(route: Route, amounts: number[], notes = amounts.map(() => `n${this.#calls++}`)) {
		const guard = this.guard();
		const proposed = amounts.map((amount, i) => refundOf(amount, notes[i], { note: notes[i] }));
		const valid = await new Execution(this.rig, guard).validate(proposed);
		const host = this.#host(guard, route === 'inbox' && !this.path ? 'waits' : route);
		this.#park(guard.executionId, await advance(guard, host, valid));
	}

	async #resume(executionId: string) {
		const guard = this.guard(executionId);
		const parked = JSON.parse(JSON.stringify(this.waiting.get(executionId)));
		this.#park(executionId, await resume(guard, this.#host(guard), parked));
	}

	/** Gives nothing where n8n itself would answer, as nothing of ours is at that address. */
	async visit(address: string, body?: object) {
		const url = new URL(address);
		const [, kind, name] = url.pathname.split('/');
		if (kind === 'waiting' ? !this.waiting.has(name) : name !== this.path) return undefined;
		const guard = this.guard(kind === 'waiting' ? name : undefined);
		const page = await serveReview(guard, {
			method: body ? 'POST' : 'GET',
			query: Object.fromEntries(url.searchParams),
			headers: {},
			body: body ?? {},
			inbox: kind === 'waiting' ? '' : name,
			notifies: true,
		});
		await guard.wake!(page.wakeUps);
		if (page.resume) await this.#resume(name);
		for (const id of page.toTell) await this.#host(guard).asker!.tell(id, []);
		const decided = page.decided.map((approvalId) => ({ status: 'waiting' as const, approvalId }));
		const answers = await currentAnswers(guard, decided);
		this.left.push(
			...((await advance(guard, this.#host(guard), answers, { from: 'execute' })) as Answer[]),
		);
		return page;
	}

	/** The user writes. If the model `fails`, they get no reply. */
	async write(message = 'Any news?', fails = false) {
		const guard = this.guard();
		const caller = readCaller({ user: 'ann', tenant: 'acme', session: 's1' });
		const host = { ...this.#host(guard), asker: undefined };
		const { news, markTold } = await catchUp(guard, host, { node: 'tools', caller, message });
		if (fails) return [];
		await markTold();
		this.told.push(...news.map(({ id }) => id));
		return news;
	}

	/** What happens by itself: wake-ups arrive, and waits run out. */
	async settle() {
		for (const [id, { until }] of [...this.waiting])
			if (Date.parse(until) <= this.rig.now) await this.#resume(id);
		while (this.#wakeUps.length > 0) await this.visit(this.#wakeUps.shift()!);
	}

	/** The wake-ups that were on their way are lost. */
	async restart() {
		this.#wakeUps = [];
		await this.rig.restart();
		await mendRequests(this.guard());
	}

	async publish(path?: string) {
		this.path = path;
		await mendRequests(this.guard());
	}

	requests() {
		return this.rig.store
			.list({ kind: 'approval', limit: 1000 })
			.then((all) =>
				all.sort((a, b) => +a.call.caller.request.slice(1) - +b.call.caller.request.slice(1)),
			);
	}

	linksOf(person: string, id: string) {
		return this.mails
			.filter(({ to, ids }) => to === person && ids.includes(id))
			.map(({ url }) => url);
	}
}
