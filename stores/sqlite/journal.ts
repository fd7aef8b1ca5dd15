import { once } from 'node:events';
import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import { StoreError } from '../../core';

/** Commits keep rewriting the same index pages, and a checkpoint copies each only once. */
export const JOURNAL_BYTES = 32 * 2 ** 20;

const EMPTY_WITHIN_MS = 5000;

/** Its exit code is 1 if a reader or a writer was in the way. */
const CHECKPOINT = `
	const { file, pragmas, mode } = require('node:worker_threads').workerData;
	const database = new (require('node:sqlite').DatabaseSync)(file);
	database.exec(pragmas);
	process.exitCode = database.prepare('PRAGMA wal_checkpoint(' + mode + ')').get().busy;
	database.close();
`;

/** Does the slow disk work on a database's write-ahead log away from the event loop. */
export class Journal {
	#sizeAtCheckpoint = 0;

	constructor(private readonly database: string) {}

	/** Before a large commit, so that its own sync has little left to wait for. */
	async sync(): Promise<void> {
		const file = await open(`${this.database}-wal`, 'r+');
		await file.datasync().finally(() => file.close());
	}

	/** Between two commits. If it fails, SQLite does the same by itself, later. */
	async checkpointIfDue(): Promise<void> {
		const size = statSync(`${this.database}-wal`, { throwIfNoEntry: false })?.size ?? 0;
		if (size <= JOURNAL_BYTES) this.#sizeAtCheckpoint = 0;
		// A long read, such as a backup, keeps the file from starting over.
		if (size <= this.#sizeAtCheckpoint + JOURNAL_BYTES) return;
		this.#sizeAtCheckpoint = size;
		await this.#checkpoint('PASSIVE');
	}

	async empty(): Promise<void> {
		if (await this.#checkpoint('TRUNCATE')) return;
		throw new StoreError(
			"The store's journal still holds old copies, as something else is reading it. Run this again in a moment.",
		);
	}

	/** A journal that is left beside a database which someone then restores would damage it. */
	async emptyBeforeRestore(): Promise<void> {
		await this.#checkpoint('TRUNCATE');
	}

	async #checkpoint(mode: 'PASSIVE' | 'TRUNCATE'): Promise<boolean> {
		const pragmas = `PRAGMA checkpoint_fullfsync = ON; PRAGMA busy_timeout = ${EMPTY_WITHIN_MS}`;
		const worker = new Worker(CHECKPOINT, {
			eval: true,
			workerData: { file: this.database, pragmas, mode },
			execArgv: ['--no-warnings'],
		});
		const [code] = await once(worker, 'exit').catch(() => [1]);
		return code === 0;
	}
}
