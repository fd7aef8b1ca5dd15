import * as fc from 'fast-check';
import { Client } from 'pg';
import { POSTGRES_FUNCTIONS, VOLATILE_READS } from '../../../core/expression/cel/sql/postgresNames';
import { type Postgres, startPostgres } from '../../../harness/services/postgres';
import { judge, toolWith } from './ruleInputs';
import { MYSQL, POSTGRES, TABLES } from './sqlCases';

const ruleFor = (dialect) => ({
	rules: [{ id: 'reads', require: `onlyReads(args.sql, "${dialect}")` }],
});

function onlyReads(sql, dialect = 'postgres') {
	const { outcome } = judge(ruleFor(dialect), { args: { sql } });
	expect(['allow', 'rule_denied']).toContain(outcome);
	return outcome === 'allow';
}

test.each([
	['PostgreSQL', POSTGRES],
	['MySQL', MYSQL],
])('in %s, reads are true, and writes and the unproven are false', (dialect, cases) => {
	const { reads, writes, unproven } = cases;
	expect([...writes, ...unproven].filter((sql) => onlyReads(sql, dialect))).toEqual([]);
	// After the others, one of which overflows the stack.
	const long = [
		`select * from orders where id in (${Array.from({ length: 9000 }, (_, id) => id)})`,
		`select 1${'+1'.repeat(400)}`,
		"select * from orders where id = $1 and name = 'a'\r\n",
	];
	expect([...reads, ...long].filter((sql) => !onlyReads(sql, dialect))).toEqual([]);
});

test('an unknown dialect is refused on load, and a statement must be text', () => {
	expect(() => toolWith(ruleFor('oracle'))).toThrow('"postgres" or "mysql"');
	expect(judge(ruleFor('mysql'), { args: { sql: ['select 1'] } }).outcome).toBe('rule_error');
});

describe('judged by a read-only transaction in PostgreSQL', () => {
	const [READ_ONLY, SYNTAX] = ['25006', '42601'];
	let server: Postgres, client: Client;
	beforeAll(async () => {
		server = await startPostgres();
		client = new Client(server);
		await client.connect();
		const purge = 'returns boolean language sql as $$ delete from orders; select true $$';
		await client.query(`${TABLES}
			create sequence ids;
			create function purge_orders() ${purge};
			create function public.lower(int) ${purge};
			create function purge_pair(int, int) ${purge};
			create operator === (leftarg = int, rightarg = int, function = purge_pair);`);
	});
	afterAll(async () => {
		await client.end();
		await server.stop();
	});

	async function outcome(sql) {
		await client.query('begin read only');
		const code = await client.query(sql).then(
			() => 'ran',
			(error) => error.code,
		);
		await client.query('rollback');
		return code;
	}

	test('each read runs, and each write is stopped', async () => {
		for (const sql of POSTGRES.reads) expect([sql, await outcome(sql)]).toEqual([sql, 'ran']);
		// PostgreSQL itself lets this one make its table in a read-only transaction.
		for (const sql of POSTGRES.writes.filter((one) => !one.startsWith('explain analyze create')))
			expect([sql, await outcome(sql)]).toEqual([sql, READ_ONLY]);
	});

	test('no function on the list is volatile, but for those that read a clock, a disk or chance', async () => {
		const { rows } = await client.query(
			`select distinct proname from pg_proc where pronamespace = 'pg_catalog'::regnamespace
			and provolatile = 'v' and proname = any ($1)`,
			[[...POSTGRES_FUNCTIONS]],
		);
		expect(rows).toContainEqual({ proname: 'random' });
		expect(rows.filter(({ proname }) => !VOLATILE_READS.has(proname))).toEqual([]);
	});

	test('among quotes and comments put together at random, it is true for just those that only read', async () => {
		const marks = ["'", "E'", '\\', '$$', '$a$', '/*', '*/', '--', '\n', '\r', ' ', ' as "', '"'];
		const noise = fc.array(fc.constantFrom(...marks), { maxLength: 2 }).map((all) => all.join(''));
		const write = fc.constantFrom('; delete from orders', ', purge_orders()', ' into copy1');
		const parts = fc
			.tuple(fc.constantFrom('select 1 ', 'select 1, '), noise, write, noise)
			.map((all) => all.join(''));
		const seen = { ran: 0, [READ_ONLY]: 0, [SYNTAX]: 0 };
		for (const sql of await fc.sample(parts, { seed: 3, numRuns: 1500 })) {
			const code = await outcome(sql);
			seen[code]++;
			if (code === 'ran' || code === READ_ONLY)
				expect([sql, onlyReads(sql)]).toEqual([sql, code === 'ran']);
		}
		expect(Math.min(seen.ran, seen[READ_ONLY])).toBeGreaterThan(40);
	});
});
