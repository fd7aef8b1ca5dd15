import { clearTimeout, setTimeout } from 'node:timers';
import { setImmediate } from 'node:timers/promises';
import { mapInSlices, StoreError, type Prefetch } from '../core';
import type { Driver, Session, Wanted } from './driver';
import { Group } from './group';
import { GroupTransaction } from './groupTransaction';
import { inDoubt } from './inDoubt';
import type { Keyring } from './keyring';
import { recordKey, storageKey } from './storageKey';
import { storeFailure } from './storeFailure';
import { doubtAbout, type Witness } from './witness';

const MAX_GROUP_SIZE = 256;
const WORK_TIMEOUT_MS = 60_000;
/** After this many conflicts, or this long, a group makes the other processes wait for it. */
const TRIES = 4;
const TRYING_MS = 1_000;
/** What is read together with the store's row. The rest follows in steps. */
const FIRST_READ = 500;

type Work<T> = (tx: GroupTransaction) => Promise<T> | T;

export interface Needs extends Prefetch {
	/** It reads or writes more than records and counters, so it gets a commit to itself, and runs once. */
	alone?: boolean;
	/** It runs in a store that is in doubt, too. */
	despiteDoubt?: boolean;
}

interface Job {
	work: Work<unknown>;
	needs: Needs;
	resolve(value: unknown): void;
	reject(error: unknown): void;
}

/** Runs a process's transactions one after another, and lets those that wait share one durable commit. */
export class CommitQueue {
	readonly #waiting: Job[] = [];
	#draining: Promise<void> | undefined;
	#closed = false;

	constructor(
		private readonly driver: Driver,
		private readonly keyring: Keyring,
		private readonly witness: Witness,
		private readonly onLogged: () => void,
	) {}

	run<T>(work: Work<T>, needs: Needs = {}): Promise<T> {
		return new Promise<T>((resolve, reject) => {
			if (this.#closed) throw new StoreError('The store is closed.');
			this.#waiting.push({ work, needs, resolve, reject });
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

	#nextJobs(): Job[] {
		const firstAlone = this.#waiting.slice(0, MAX_GROUP_SIZE).findIndex(({ needs }) => needs.alone);
		return this.#waiting.splice(0, firstAlone < 0 ? MAX_GROUP_SIZE : Math.max(1, firstAlone));
	}

	async #commitNext(): Promise<void> {
		const jobs = this.#nextJobs();
		const deadline = performance.now() + TRYING_MS;
		let { alone = false } = jobs[0].needs;
		for (let tries = 1; !(await this.#attempt(jobs, alone)); tries++) {
			alone = tries >= TRIES || performance.now() > deadline;
		}
	}

	/** False if the jobs must run again. Those that did not fit go back to the queue. */
	async #attempt(jobs: Job[], alone: boolean): Promise<boolean> {
		let session: Session | undefined;
		try {
			const { mark } = this.witness;
			const { keys, counters } = await wantedBy(jobs);
			const first = { keys: keys.slice(0, FIRST_READ), counters: counters.slice(0, FIRST_READ) };
			session = await this.driver.begin({ ...first, alone, witnessedRow: mark?.seq ?? 0 });
			const group = new Group(
				session,
				this.keyring.chainOf(session.meta),
				doubtAbout(session.meta, mark),
			);
			if (group.doubt !== undefined && !jobs[0].needs.despiteDoubt) {
				// On record, it also stops the processes that remember nothing.
				if (session.meta.doubt === null) {
					if (!alone) return false;
					group.upkeep.meta = { doubt: group.doubt };
					await session.commit(await group.changes(), group.chain);
				}
				throw inDoubt(this.driver.kind, group.doubt);
			}
			group.take(first, session.loaded);
			await group.load(keys.slice(FIRST_READ), counters.slice(FIRST_READ));

			const answers: Array<() => void> = [];
			for (const job of jobs) {
				answers.push(await inTransaction(job, group));
				group.assertSound();
				if (group.isFull) break;
				await group.pause();
			}
			this.#waiting.unshift(...jobs.splice(answers.length));
			const outcome = await session.commit(await group.changes(), group.chain);
			if (!outcome) return false;

			const head = outcome === true ? {} : { head_seq: outcome.seq, head_mac: outcome.mac };
			const meta = { ...session.meta, ...group.upkeep.meta, ...head };
			this.keyring.chainOf(meta);
			if (group.doubt === undefined || group.upkeep.meta?.epoch) this.witness.saw(meta, group.now);
			if (group.log.length > 0) this.onLogged();
			for (const answer of answers) answer();
		} catch (error) {
			// A store that cannot be reached would make each group that waits sit out its own time-out.
			const failed = session ? jobs : [...jobs, ...this.#waiting.splice(0)];
			for (const job of failed) job.reject(storeFailure(error));
		} finally {
			await session?.release();
		}
		return true;
	}
}

async function wantedBy(jobs: Job[]): Promise<Wanted> {
	const [keys, counters] = [new Set<string>(), new Set<string>()];
	for (const { needs } of jobs) {
		await mapInSlices(needs.records ?? [], ({ kind, id }) => keys.add(recordKey(kind, id)));
		await mapInSlices(needs.counters ?? [], (name) => counters.add(storageKey(name)));
	}
	return { keys: [...keys], counters: [...counters] };
}

/** Gives the caller's answer, to be delivered once the group is durable. */
async function inTransaction(job: Job, group: Group): Promise<() => void> {
	const tx = new GroupTransaction(group);
	let timer: NodeJS.Timeout | undefined;
	try {
		const value = await new Promise((resolve, reject) => {
			// Work that never ends would hold up every other transaction.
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
