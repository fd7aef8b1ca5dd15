import { clearTimeout, setTimeout } from 'node:timers';
import { setImmediate } from 'node:timers/promises';
import { StoreError, type Prefetch } from '../core';
import type { Chain } from '../core/operations';
import type { Driver, Session } from './driver';
import { Group } from './group';
import { GroupTransaction } from './groupTransaction';
import { recordKey, storageKey } from './storageKey';
import { storeFailure } from './storeFailure';

const MAX_GROUP_SIZE = 256;
const WORK_TIMEOUT_MS = 60_000;

type Work<T> = (tx: GroupTransaction) => Promise<T> | T;

interface Job {
	work: Work<unknown>;
	keys: string[];
	counters: string[];
	resolve(value: unknown): void;
	reject(error: unknown): void;
}

/** Runs transactions one after another, and lets all that are waiting share one durable commit. */
export class CommitQueue {
	readonly #waiting: Job[] = [];
	#draining: Promise<void> | undefined;
	#closed = false;

	constructor(
		private readonly driver: Driver,
		private readonly chain: Chain,
	) {}

	run<T>(work: Work<T>, prefetch?: Prefetch): Promise<T> {
		return new Promise<T>((resolve, reject) => {
			if (this.#closed) throw new StoreError('The store is closed.');
			const keys = prefetch?.records?.map(({ kind, id }) => recordKey(kind, id)) ?? [];
			const counters = prefetch?.counters?.map(storageKey) ?? [];
			this.#waiting.push({ work, keys, counters, resolve, reject });
			this.#draining ??= this.#drain();
		});
	}

	/** Finishes what is waiting, and takes no more. */
	async close(): Promise<void> {
		this.#closed = true;
		await this.#draining;
	}

	async #drain(): Promise<void> {
		while (this.#waiting.length > 0) {
			// One turn of the event loop lets callers that are ready join, and lets other work run.
			await setImmediate();
			await this.#commitNext();
		}
		this.#draining = undefined;
	}

	async #commitNext(): Promise<void> {
		let session: Session | undefined;
		let jobs: Job[] | undefined;
		try {
			session = await this.driver.begin();
			jobs = this.#waiting.splice(0, MAX_GROUP_SIZE);
			const group = new Group(session);
			await group.load(
				[...new Set(jobs.flatMap((job) => job.keys))],
				[...new Set(jobs.flatMap((job) => job.counters))],
			);
			const answers: Array<() => void> = [];
			for (const job of jobs) {
				answers.push(await inTransaction(job, group));
				group.assertSound();
			}
			const changes = await group.changes(this.chain);
			await (changes ? session.commit(changes) : session.release());
			for (const answer of answers) answer();
		} catch (error) {
			await session?.release();
			for (const job of jobs ?? this.#waiting.splice(0)) job.reject(storeFailure(error));
		}
	}
}

/** Gives the caller's answer, to be delivered once the group is durable. */
async function inTransaction(job: Job, group: Group): Promise<() => void> {
	const tx = new GroupTransaction(group);
	let timer: NodeJS.Timeout | undefined;
	try {
		const value = await new Promise((resolve, reject) => {
			// Work that never ends would hold the write lock against every process.
			timer = setTimeout(
				() => reject(new StoreError('A transaction took too long, and was not kept.')),
				WORK_TIMEOUT_MS,
			);
			Promise.resolve(job.work(tx)).then(resolve, reject);
		});
		tx.keep();
		return () => job.resolve(value);
	} catch (error) {
		tx.discard();
		return () => job.reject(error);
	} finally {
		clearTimeout(timer);
	}
}
