import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inDoubt } from '../../stores/inDoubt';
import { requireMeta, type Meta } from '../../stores/meta';
import { isFleeting } from '../../stores/sqlite/isFleeting';
import { DATABASE_FILE } from '../../stores/sqlite/openFolder';
import { SecretFile } from '../../stores/sqlite/secretFile';
import { storeFailure } from '../../stores/storeFailure';
import { LOST } from '../../stores/witness';
import { MAX_SKEW_MS, SET_CLOCK } from './clock';
import { ok, problem, skipped, type Finding } from './finding';
import { unquoted, type N8nSettings } from './n8nSettings';

const USE_POSTGRES =
	'Give every Tool Guard node a credential whose Store is PostgreSQL. If they have one, name that store with --postgres.';

const nearestExisting = (path: string): string =>
	existsSync(path) || dirname(path) === path ? path : nearestExisting(dirname(path));

function mayWrite(path: string): boolean {
	try {
		accessSync(path, constants.R_OK | constants.W_OK);
		return true;
	} catch {
		return false;
	}
}

/** Opened to read only, as the store's own way of opening would migrate it under a running n8n. */
function checkContent(folder: string): Finding[] {
	const sqlite = process.getBuiltinModule?.('node:sqlite');
	if (!sqlite) return [skipped('The embedded store: this Node.js cannot read it.')];
	const database = new sqlite.DatabaseSync(join(folder, DATABASE_FILE), { readOnly: true });
	try {
		const meta = requireMeta(database.prepare('SELECT * FROM meta').get() as Meta | undefined);
		if (meta.moved_to !== null) {
			return [problem(`The embedded store was moved to ${meta.moved_to}.`, USE_POSTGRES)];
		}
		new SecretFile(folder).fitting(meta);
		if (meta.doubt) return [problem(inDoubt('embedded', meta.doubt).message)];
		const latest = database.prepare('SELECT max(time) AS time FROM audit').get()?.time;
		const ahead = Number(latest) - Date.now();
		const seconds = Math.round(ahead / 1000);
		return [
			ok(`The embedded store in ${folder} opens with its secret.`),
			ahead > MAX_SKEW_MS
				? problem(`This machine's clock is ${seconds} s behind the audit log.`, SET_CLOCK)
				: ok("Nothing in the audit log is later than this machine's clock."),
		];
	} finally {
		database.close();
	}
}

function checkFolder(folder: string): Finding[] {
	const files = ['', '-wal', '-shm'].map((suffix) => join(folder, DATABASE_FILE + suffix));
	const closed = [nearestExisting(folder), ...files.filter(existsSync)].find((it) => !mayWrite(it));
	if (closed) {
		const fix = 'Make the account that runs n8n its owner, and run this as that account.';
		return [problem(`This account may not write to ${closed}.`, fix)];
	}
	if (!existsSync(files[0])) {
		return existsSync(join(folder, 'secret'))
			? [problem(inDoubt('embedded', LOST).message)]
			: [ok(`The embedded store will be made in ${folder}.`)];
	}
	try {
		return checkContent(folder);
	} catch (error) {
		return [problem(storeFailure(error, `The embedded store in ${folder}`).message)];
	}
}

export async function checkEmbedded(folder: string, settings: N8nSettings): Promise<Finding[]> {
	if (unquoted(settings.EXECUTIONS_MODE) === 'queue') {
		return [problem('n8n is in queue mode, where the embedded store is refused.', USE_POSTGRES)];
	}
	const lasting = (await isFleeting(nearestExisting(folder)))
		? problem(
				"The embedded store is on a container's own layer or in memory. When that goes, calls can run twice.",
				`Mount a volume at ${dirname(folder)}. Copy what the folder holds into it first.`,
			)
		: ok("The embedded store is not on a container's own layer or in memory.");
	return [lasting, ...checkFolder(folder)];
}
