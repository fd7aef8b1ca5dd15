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
import { keyCheck } from '../../core/operations';
import type { SecretSource } from '../keyring';
import { MIN_SECRET_LENGTH, secretFits, type Meta } from '../meta';

const RESTORE = 'Restore the file from the backup that the database belongs to.';

function read(path: string): Buffer {
	return Buffer.from(readFileSync(path, 'utf8').trim());
}

/**
 * The file `secret` in a store's folder. A new secret is first a draft, which takes that name only
 * once the database has committed to it. So a crash leaves no secret that lacks its database.
 */
export class SecretFile implements SecretSource {
	readonly #path: string;

	constructor(private readonly folder: string) {
		this.#path = join(folder, 'secret');
	}

	/** The secret of a store whose database is gone, if there was one. */
	leftBehind(): Buffer | undefined {
		if (!existsSync(this.#path)) return undefined;
		const secret = read(this.#path);
		if (secret.toString().length >= MIN_SECRET_LENGTH) return secret;
		throw new StoreError(
			`The secret in ${this.#path} needs at least ${MIN_SECRET_LENGTH} characters.`,
		);
	}

	fitting(meta: Meta): Buffer {
		try {
			renameSync(this.#draft(meta.key_check), this.#path);
		} catch {
			// Nearly always there is no draft. Any other trouble shows below.
		}
		if (!existsSync(this.#path)) {
			throw new StoreError(`The embedded store's secret, ${this.#path}, is missing. ${RESTORE}`);
		}
		const secret = read(this.#path);
		if (secretFits(meta, secret)) return secret;
		throw new StoreError(`${this.#path} is not the secret of this store. ${RESTORE}`);
	}

	next(): Buffer {
		const secret = Buffer.from(randomBytes(32).toString('hex'));
		writeFileSync(this.#draft(keyCheck(secret)), `${secret}\n`, { mode: 0o600, flush: true });
		// Windows cannot sync a folder.
		if (process.platform === 'win32') return secret;
		const descriptor = openSync(this.folder, 'r');
		try {
			fsyncSync(descriptor);
		} finally {
			closeSync(descriptor);
		}
		return secret;
	}

	#draft(check: string): string {
		return `${this.#path}.${check.slice(0, 16)}.new`;
	}
}
