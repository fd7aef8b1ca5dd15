import { escapeIdentifier } from 'pg';
import { inDoubt } from '../../stores/inDoubt';
import { requireMeta, secretFits, type Meta } from '../../stores/meta';
import { Database } from '../../stores/postgres/database';
import { secretOf, type PostgresSettings } from '../../stores/postgres/settings';
import { storeFailure } from '../../stores/storeFailure';
import { compareClocks } from './clock';
import { ok, problem, skipped, warning, type Finding } from './finding';

/** What the store does to each table. A table that is not listed needs all four. */
const ALL_RIGHTS = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
const RIGHTS: Partial<Record<string, string[]>> = {
	meta: ['SELECT', 'UPDATE'],
	spends: ['SELECT', 'INSERT', 'DELETE'],
	audit: ['SELECT', 'INSERT', 'DELETE'],
	pending: ['SELECT', 'INSERT', 'DELETE'],
};
const TABLES = ['meta', 'records', 'counters', 'spends', 'audit', 'pending'];

/** The pool gives a boolean as the server writes it. */
type Flag = 't' | 'f';

async function checkServer(database: Database): Promise<Finding> {
	const [{ encoding, read_only }] = await database.all<{ encoding: string; read_only: string }>(
		`SELECT current_setting('server_encoding') AS encoding,
			current_setting('transaction_read_only') AS read_only`,
	);
	if (read_only === 'on') {
		return problem(
			'The database takes no writes from this user.',
			'Name the primary server and not a replica, and turn default_transaction_read_only off.',
		);
	}
	if (encoding === 'UTF8' || encoding === 'SQL_ASCII') return ok('PostgreSQL takes this login.');
	return problem(`The database's encoding is ${encoding}.`, 'Use a UTF8 database.');
}

async function checkSecret(database: Database, settings: PostgresSettings): Promise<Finding> {
	const meta = requireMeta((await database.all<Meta>('SELECT * FROM @meta'))[0]);
	if (meta.doubt) return problem(inDoubt('postgres', meta.doubt).message);
	if (!settings.secret) return skipped("The store's secret: TOOL_GUARD_SECRET is not set.");
	if (secretFits(meta, secretOf(settings))) return ok('The secret opens the store.');
	return problem('The store was made with another secret.', 'Use that one in the credential.');
}

async function checkRights(database: Database, settings: PostgresSettings): Promise<Finding[]> {
	const [schema, user] = [database.schema, settings.user].map(escapeIdentifier);
	const [may] = await database.all<{ makeSchema: Flag; use: Flag | null; makeTables: Flag }>(
		`SELECT has_database_privilege(current_database(), 'CREATE') AS "makeSchema",
			has_schema_privilege(oid, 'USAGE') AS use, has_schema_privilege(oid, 'CREATE') AS "makeTables"
		FROM (SELECT (SELECT oid FROM pg_namespace WHERE nspname = ?) AS oid) AS found`,
		[database.schema],
	);
	const refused = (what: string, sql: string): Finding[] => [
		problem(`${user} may not ${what}.`, `As the database's administrator, run: ${sql}`),
	];
	const rows = await database.all<{ name: string; right: string; held: Flag; owned: Flag }>(
		`SELECT relname AS name, "right", has_table_privilege(pg_class.oid, "right") AS held,
			pg_has_role(relowner, 'USAGE') AS owned
		FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace, unnest(?::text[]) AS "right"
		WHERE nspname = ? AND relname = ANY (?::text[])`,
		[ALL_RIGHTS, database.schema, TABLES],
	);
	const hasStore = rows.some(({ name }) => name === 'meta');
	if (may.use === null && may.makeSchema === 'f') {
		return refused(`create the schema ${schema}`, `CREATE SCHEMA ${schema} AUTHORIZATION ${user};`);
	}
	if (may.use === 'f' || (!hasStore && may.makeTables === 'f')) {
		return refused(`work in ${schema}`, `GRANT USAGE, CREATE ON SCHEMA ${schema} TO ${user};`);
	}
	if (!hasStore) return [ok(`There is no store in ${schema} yet, and ${user} may make one.`)];

	const lacking = rows.filter(
		({ name, right, held }) => held === 'f' && (RIGHTS[name] ?? ALL_RIGHTS).includes(right),
	);
	if (lacking.length > 0) {
		const names = [...new Set(lacking.map(({ name }) => `${schema}.${name}`))].join(', ');
		return refused(
			`read and write ${names}`,
			`GRANT ${ALL_RIGHTS.join(', ')} ON ${names} TO ${user};`,
		);
	}
	const rights = rows.every(({ owned }) => owned === 't')
		? ok(`${user} may read and write the store in ${schema}.`)
		: warning(
				`${user} does not own the store's tables, so an upgrade that changes them would fail.`,
				`Make ${user} the owner of ${schema} and its tables.`,
			);
	return [rights, await checkSecret(database, settings)];
}

/** Reads only: it makes no schema and migrates no store. */
export async function checkPostgres(settings: PostgresSettings): Promise<Finding[]> {
	const database = new Database(settings);
	const findings: Finding[] = [];
	try {
		findings.push(await checkServer(database));
		findings.push(await compareClocks(database));
		findings.push(...(await checkRights(database, settings)));
	} catch (error) {
		findings.push(problem(storeFailure(error).message));
	} finally {
		await database.close();
	}
	return findings;
}
