import { once } from 'node:events';
import { statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';

/** Commits keep rewriting the same index pages, and a checkpoint copies each only once. */
export const JOURNAL_BYTES = 32 * 2 ** 20;

const CHECKPOINT = `
	const database = new (require('node:sqlite').DatabaseSync)(require('node:worker_threads').workerData);
	database.exec('PRAGMA checkpoint_fullfsync = ON; PRAGMA wal_checkpoint(PASSIVE)');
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
		const worker = new Worker(CHECKPOINT, {
			eval: true,
			workerData: this.database,
			execArgv: ['--no-warnings'],
		});
		await once(worker, 'exit').catch(() => {});
	}
}
