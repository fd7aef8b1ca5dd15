import { generateKeyPairSync } from 'node:crypto';
import { DatabaseSync } from 'node:sqlite';
import { fingerprint } from '../../../core/base/json';
import { signJwt } from '../jwt';
import { HttpError, type ReadRoutes } from './route';
import type { ShopData } from './shopData';

/** Runs SQL on a read-only copy of one tenant's orders, and signs what it did. */
export function createSandbox(shop: ShopData): { publicKey: string; routes: ReadRoutes } {
	const { publicKey, privateKey } = generateKeyPairSync('ed25519');
	return {
		publicKey: publicKey.export({ type: 'spki', format: 'pem' }).toString(),
		routes: {
			'GET /sandbox-token': () => ({
				token: signJwt({ sandbox: 'sql', readOnly: true }, privateKey),
			}),
			// The body is the call's arguments and nothing else, so that its hash is theirs.
			'POST /sandbox': ({ body, query: { tenant, tool = 'run_diagnostic_sql' } }) => {
				const output = { rows: select(shop, tenant, String(body.sql ?? body.query)) };
				const claims = { tool, input_hash: fingerprint(body), output_hash: fingerprint(output) };
				return { output, attestation: signJwt(claims, privateKey) };
			},
		},
	};
}

function select(shop: ShopData, tenant: string | undefined, sql: string): object[] {
	// query_only stops every write to the database, but not ATTACH or VACUUM INTO, which make files.
	if (!/^\s*(select|with)\b/i.test(sql)) throw new HttpError(422, 'Only SELECT is allowed');
	const database = new DatabaseSync(':memory:');
	try {
		database.exec('CREATE TABLE orders (id, tenant, customer, status, total, refunded, updatedAt)');
		const insert = database.prepare(
			'INSERT INTO orders VALUES (:id, :tenant, :customer, :status, :total, :refunded, :updatedAt)',
		);
		for (const order of shop.orders.values()) if (order.tenant === tenant) insert.run({ ...order });
		database.exec('PRAGMA query_only = ON');
		return database
			.prepare(sql)
			.all()
			.map((row) => ({ ...row }));
	} catch (error) {
		throw new HttpError(422, (error as Error).message);
	} finally {
		database.close();
	}
}
