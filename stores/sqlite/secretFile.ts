import { randomBytes } from 'node:crypto';
import {
	closeSync,
	existsSync,
	fsyncSync,
	openSync,
	readFileSync,
	renameSync,
	writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { StoreError } from '../../core';
import { MIN_SECRET_LENGTH, secretFits, type Meta } from '../meta';

/** Reads the secret in `folder`. Only a new store, which has no `meta`, may get a new one. */
export function secretFile(folder: string, meta: Meta | undefined): Buffer {
	const path = join(folder, 'secret');
	const restore = 'Restore the file from the backup that the database belongs to.';
	if (!existsSync(path)) {
		if (meta) throw new StoreError(`The embedded store's secret, ${path}, is missing. ${restore}`);
		create(folder, path);
	}
	const text = readFileSync(path, 'utf8').trim();
	const secret = Buffer.from(text);
	if (meta && !secretFits(meta, secret)) {
		throw new StoreError(`${path} is not the secret that this store was made with. ${restore}`);
	}
	if (text.length < MIN_SECRET_LENGTH) {
		throw new StoreError(`The secret in ${path} needs at least ${MIN_SECRET_LENGTH} characters.`);
	}
	return secret;
}

/** The file must be whole and on disk before the database that depends on it is. */
function create(folder: string, path: string): void {
	const draft = `${path}.new`;
	writeFileSync(draft, `${randomBytes(32).toString('hex')}\n`, { mode: 0o600, flush: true });
	renameSync(draft, path);
	// Windows cannot sync a folder.
	if (process.platform === 'win32') return;
	const descriptor = openSync(folder, 'r');
	try {
		fsyncSync(descriptor);
	} finally {
		closeSync(descriptor);
	}
}
