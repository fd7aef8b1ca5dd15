import { CHAIN_START, keyCheck } from '../../core/operations';
import { FORMAT, requireMeta, type Meta } from '../meta';
import type { Connection } from './connection';
import { MIGRATIONS } from './migrations';

/**
 * Brings the database to the current format. `secretFor` runs under the write
 * lock, with no `meta` if the store is new, so processes that start together agree on one secret.
 */
export async function migrate(
	connection: Connection,
	secretFor: (meta: Meta | undefined) => { secret: Buffer; doubt?: string },
): Promise<void> {
	await connection.exec('BEGIN IMMEDIATE');
	try {
		const tables = await connection.all("SELECT 1 FROM sqlite_schema WHERE name = 'meta'");
		const meta = tables.length
			? requireMeta((await connection.all<Meta>('SELECT * FROM meta'))[0])
			: undefined;
		const { secret, doubt = null } = secretFor(meta);
		for (const step of MIGRATIONS.slice(meta?.format ?? 0)) await connection.exec(step);
		if (!meta) {
			await connection.all(
				'INSERT INTO meta (format, key_check, id, head_mac, doubt) VALUES (?, ?, ?, ?, ?)',
				[FORMAT, keyCheck(secret), keyCheck(secret), CHAIN_START.mac, doubt],
			);
		} else if (meta.format < FORMAT) {
			await connection.all('UPDATE meta SET format = ?', [FORMAT]);
		}
		await connection.exec('COMMIT');
	} catch (error) {
		connection.rollBack();
		throw error;
	}
}
