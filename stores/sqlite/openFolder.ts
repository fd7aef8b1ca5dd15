import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { storeFailure } from '../storeFailure';
import { Connection } from './connection';
import { migrate } from './migrate';
import { secretFile } from './secretFile';

export const DATABASE_FILE = 'store.sqlite';

export async function openFolder(
	folder: string,
): Promise<{ connection: Connection; secret: Buffer }> {
	let connection: Connection | undefined;
	try {
		await mkdir(folder, { recursive: true, mode: 0o700 });
		connection = await Connection.open(join(folder, DATABASE_FILE));
		return { connection, secret: await migrate(connection, (meta) => secretFile(folder, meta)) };
	} catch (error) {
		connection?.close();
		throw storeFailure(error, `The embedded store in ${folder}`);
	}
}
