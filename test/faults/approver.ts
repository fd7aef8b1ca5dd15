import { setTimeout as sleep } from 'node:timers/promises';
import { editField, splitField } from '../../pages/fields';
import { linkIn, verdictFields } from '../../harness/reviewForm';
import type { Mail } from '../../harness/standIns/mailSink';
import type { ShopData } from '../../harness/standIns/shop/shopData';
import { waitFor } from '../../harness/waitFor';
import type { Intent, Plan } from './plan';

const EDIT_BY = 50;
const MAX_PAUSE_MS = 2_000;

/** What a person agreed to, noted before it was sent. */
export interface Consent {
	amount: number;
	/** The length of the shop's ledger then. An earlier payment was not covered. */
	since: number;
}

export interface Decision {
	approvalId: string;
	outcome: 'approved' | 'rejected';
}

/** An execution that is parked at Approval Gate, and stays so until `release`. */
export interface HeldWait {
	executionId: string;
	release(): void;
}

/** The person who gets the mails. They click twice, and try a link again until it works. */
export class Approver {
	/** By request. */
	readonly consents = new Map<string, Consent>();
	/** Those that a page confirmed. */
	readonly decisions: Decision[] = [];
	/** Each mail that is still to be answered, and when the last try that failed began. */
	readonly #unanswered = new Map<Mail, number>();
	#read = 0;
	#stopped = false;
	#wanted?: { process: string; hand(wait: HeldWait): void };

	constructor(
		private readonly mails: Mail[],
		private readonly plan: Plan,
		private readonly shop: ShopData,
	) {}

	async run(): Promise<void> {
		const answering: Array<Promise<void>> = [];
		for (; !this.#stopped; await sleep(50)) {
			for (const mail of this.mails.slice(this.#read)) {
				this.#unanswered.set(mail, -Infinity);
				answering.push(this.#answer(mail).finally(() => this.#unanswered.delete(mail)));
			}
			this.#read = this.mails.length;
		}
		await Promise.all(answering);
	}

	stop(): void {
		this.#stopped = true;
	}

	/** Waits until each mail is answered or has failed once more, as that of a dead execution always will. */
	async catchUp(): Promise<void> {
		const now = performance.now();
		await waitFor(
			'the approver to try every link',
			() =>
				this.#read === this.mails.length &&
				[...this.#unanswered.values()].every((failedAt) => failedAt > now),
		);
	}

	/** Keeps back the approval of the next execution that this process parks. */
	holdWait(process: string, hand: (wait: HeldWait) => void): void {
		this.#wanted = { process, hand };
	}

	async #answer(mail: Mail): Promise<void> {
		const intent = this.plan.asking.get(/ORD-\w+-\d+/.exec(mail.text)?.[0] ?? '');
		if (!intent?.decision || intent.decision === 'ignore') return;
		for (let pause = 200; !this.#stopped; pause = Math.min(pause * 2, MAX_PAUSE_MS)) {
			await sleep(pause);
			const began = performance.now();
			if (await this.#visit(mail, intent)) return;
			this.#unanswered.set(mail, began);
		}
	}

	/** Whether the request is closed now. */
	async #visit(mail: Mail, intent: Intent): Promise<boolean> {
		const link = linkIn(mail);
		const page = await open(link);
		if (page === undefined) return false;
		const [field] = verdictFields(page);
		if (!field) return true;
		await this.#holdIfWanted(mail, intent);
		return await this.#decide(link, field, intent);
	}

	async #holdIfWanted(mail: Mail, { decision }: Intent): Promise<void> {
		const [, process, executionId] = /^(.*) (\d+)$/.exec(mail.subject) ?? [];
		const parks = /\/(webhook-waiting|tool-guard-review)\//.test(linkIn(mail));
		const wanted = this.#wanted;
		if (!parks || decision === 'reject' || wanted?.process !== process) return;
		this.#wanted = undefined;
		await new Promise<void>((release) => wanted.hand({ executionId, release }));
	}

	async #decide(link: string, field: string, intent: Intent): Promise<boolean> {
		const [, approvalId] = splitField(field);
		const rejects = intent.decision === 'reject';
		const form = new URLSearchParams({ [field]: rejects ? 'reject' : 'approve' });
		const amount = intent.amounts[0] - (intent.decision === 'edit' ? EDIT_BY : 0);
		if (intent.decision === 'edit') form.set(editField(approvalId, 'amount'), String(amount));
		if (!rejects && !this.consents.has(intent.request)) {
			this.consents.set(intent.request, { amount, since: this.shop.ledger.length });
		}
		const pages = await Promise.all([open(link, form), open(link, form)]);
		// n8n's own page for a wait that is over is a 200 too, and names no order.
		const confirmed = pages.some((page) => page?.includes(intent.orderId));
		if (confirmed) this.decisions.push({ approvalId, outcome: rejects ? 'rejected' : 'approved' });
		return confirmed;
	}
}

/** Undefined while n8n or the store is down, or the execution has not been parked yet. */
async function open(link: string, body?: URLSearchParams): Promise<string | undefined> {
	try {
		const signal = AbortSignal.timeout(60_000);
		const response = await fetch(link, { method: body ? 'POST' : 'GET', body, signal });
		const html = await response.text();
		return response.ok ? html : undefined;
	} catch {
		return undefined;
	}
}
