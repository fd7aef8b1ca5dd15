import { mkdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { storeFailure } from '../storeFailure';
import { LOST } from '../witness';
import { Connection } from './connection';
import { Journal } from './journal';
import { migrate } from './migrate';
import { SecretFile } from './secretFile';

export const DATABASE_FILE = 'store.sqlite';

/** Beside the folder, so that it is not lost or restored with it. */
export function witnessOf(folder: string): string {
	return `${resolve(folder)}.seen`;
}

export async function openFolder(
	folder: string,
): Promise<{ connection: Connection; secrets: SecretFile }> {
	let connection: Connection | undefined;
	try {
		await mkdir(folder, { recursive: true, mode: 0o700 });
		connection = await Connection.open(join(folder, DATABASE_FILE));
		const secrets = new SecretFile(folder);
		let left: Buffer | undefined;
		await migrate(connection, (meta) => {
			if (meta) return { secret: secrets.fitting(meta) };
			left = secrets.leftBehind();
			return left ? { secret: left, doubt: LOST } : { secret: secrets.next() };
		});
		if (left) await new Journal(join(folder, DATABASE_FILE)).emptyBeforeRestore();
		return { connection, secrets };
	} catch (error) {
		connection?.close();
		throw storeFailure(error, `The embedded store in ${folder}`);
	}
}
