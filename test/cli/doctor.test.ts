import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { checkNode } from '../../cli/doctor/checkVersions';
import { freePort } from '../../harness/services/freePort';
import manifest from '../../package.json';
import { runSql, SECRET, useBackends } from '../stores/backends';
import { SAMPLE_TIME, writeSample } from '../stores/sample';
import { runCli } from './runCli';

const { open, settings, ...backends } = useBackends();
const checkout = process.cwd();
let home: string, env: Record<string, string>, store: string, installed: string;

function write(path: string, text = '') {
	mkdirSync(dirname(path), { recursive: true });
	writeFileSync(path, text);
}

const setN8n = (version: string) =>
	write(join(home, 'lib/n8n/package.json'), JSON.stringify({ name: 'n8n', version }));

/** A sound installation. */
beforeEach(() => {
	home = backends.folder();
	[store, installed] = ['tool-guard', `nodes/node_modules/${manifest.name}`].map((path) =>
		join(home, '.n8n', path),
	);
	write(join(installed, 'package.json'), JSON.stringify(manifest));
	for (const file of manifest.n8n.nodes) write(join(installed, file));
	setN8n('2.45.5');
	write(join(home, 'lib/n8n/bin/n8n'));
	mkdirSync(join(home, 'bin'));
	symlinkSync(join(home, 'lib/n8n/bin/n8n'), join(home, 'bin/n8n'));
	env = {
		HOME: home,
		PATH: join(home, 'bin'),
		N8N_UNVERIFIED_PACKAGES_ENABLED: 'True',
		WEBHOOK_URL: 'https://n8n.example.com',
	};
	process.chdir(home);
});
afterEach(() => {
	process.chdir(checkout);
	jest.restoreAllMocks();
});

/** The findings that are not "ok", each with its fix. */
async function doctor(changes = {}, args: string[] = []) {
	const given = Object.entries({ ...env, ...changes }).filter(([, value]) => value !== undefined);
	const { code, out, err } = await runCli(['doctor', ...args], '', Object.fromEntries(given));
	expect([code, err]).toEqual([/^problem/m.test(out) ? 1 : 0, '']);
	const findings = out.trimEnd().replaceAll('\n ', ' ').replace(/ +/g, ' ').split('\n');
	// The temporary folder may itself be in memory.
	const isNoise = (line) => line.includes('in memory') && line.includes(home);
	return findings.filter((line) => !line.startsWith('ok ') && !isNoise(line));
}

const one = (pattern: RegExp) => [expect.stringMatching(pattern)];

test('finds nothing in a sound installation, makes no store and opens no connection', async () => {
	const connect = jest.spyOn(Socket.prototype, 'connect');
	expect(await doctor({ DB_TYPE: 'postgresdb', NODES_EXCLUDE: '["n8n-nodes-base.ssh"]' })).toEqual(
		[],
	);
	expect([existsSync(store), connect.mock.calls]).toEqual([false, []]);
});

test.each([
	['N8N_UNVERIFIED_PACKAGES_ENABLED', 'FALSE', /^problem.*switched off.*ENABLED=true/],
	['N8N_UNVERIFIED_PACKAGES_ENABLED', undefined, /^warning.*from n8n 3/],
	['N8N_COMMUNITY_PACKAGES_ENABLED', '0', /^problem.*Remove N8N_COMMUNITY_PACKAGES_ENABLED/],
	['N8N_COMMUNITY_PACKAGES_PREVENT_LOADING', 'true', /^problem.*PREVENT_LOADING/],
	['N8N_DISABLED_MODULES', 'insights,community-packages', /^problem.*N8N_DISABLED_MODULES/],
	['NODES_INCLUDE', '["n8n-nodes-base.set"]', /^problem.*tool-guard\.approvalInboxTrigger/],
	['NODES_EXCLUDE', '["n8n-nodes-tool-guard.guardTools"]', /^problem.*EXCLUDE: \S+guardTools$/],
	['EXECUTIONS_MODE', '"queue"', /^problem.*queue mode.*PostgreSQL/],
	['WEBHOOK_URL', undefined, /^problem.*http:\/\/localhost:5678,.*N8N_WEBHOOK_URL/],
	['PATH', '', /^skipped n8n's version/],
])('%s=%s', async (name, value, finding) => {
	expect(await doctor({ [name]: value })).toEqual(one(finding));
});

test.each([
	['problem', 'http://LOCALHOST.:5678 https://127.1 http://[::1] http://0.0.0.0 n8n.example.com'],
	['problem', 'http://host.docker.internal http://[::ffff:127.0.0.1] localhost:5678'],
	[
		'warning',
		'https://n8n https://172.31.0.1 https://nas.local https://[fd00::1] http://example.com',
	],
	['ok', 'https://localhost.example.com https://172.32.0.1 "https://example.com/n8n/"'],
])('an address gives %s: %s', async (level, addresses) => {
	for (const N8N_WEBHOOK_URL of addresses.split(' ')) {
		const [finding = 'ok'] = await doctor({ N8N_WEBHOOK_URL });
		expect([N8N_WEBHOOK_URL, finding.split(' ')[0]]).toEqual([N8N_WEBHOOK_URL, level]);
	}
});

test('reads .env and NAME_FILE as n8n does, and the environment wins', async () => {
	write(join(home, 'mode'), 'queue\n');
	write('.env', `\uFEFFEXECUTIONS_MODE_FILE=mode\r\n\r\nWEBHOOK_URL=http://localhost\r\n`);
	expect(await doctor()).toEqual(one(/queue mode/));
});

test('compares versions by their numbers', async () => {
	const levels = ['20.20.2', '22.9.0', '22.13.0', '24.0.0'].map((it) => checkNode(it).level);
	expect(levels).toEqual(['problem', 'problem', 'ok', 'ok']);
	setN8n('2.9.4');
	expect(await doctor()).toEqual(one(/^problem n8n is 2\.9\.4.*Update/));
	setN8n('2.42.6');
	expect(await doctor()).toEqual(one(/^warning .*faults: CVE-2026-126389, CVE-2026-126391\. /));
	setN8n('2.100.0');
	expect(await doctor()).toEqual([]);
	setN8n('3.0.0');
	expect(await doctor({ N8N_UNVERIFIED_PACKAGES_ENABLED: 'yes' })).toEqual([
		...one(/^warning n8n is 3/),
		...one(/^problem Unverified/),
	]);
});

test('finds a package that was not built, or is not there', async () => {
	rmSync(join(installed, 'dist'), { recursive: true });
	expect(await doctor()).toEqual(one(/^problem.*not built/));
	rmSync(installed, { recursive: true });
	expect(await doctor()).toEqual(one(/^problem.*npm install --prefix/));
});

(process.platform === 'linux' ? test : test.skip)('finds a store in memory', async () => {
	const args = ['--embedded', `/dev/shm/${randomUUID()}/tool-guard`];
	expect(await doctor({}, args)).toEqual(one(/^problem.*in memory.*Mount a volume at \/dev\/shm/));
});

test('reads an embedded store: its clock, secret and format, and whether it moved', async () => {
	await writeSample((clock) => open(store, clock));
	const now = jest.spyOn(Date, 'now').mockReturnValue(SAMPLE_TIME);
	expect(await doctor()).toEqual([]);
	now.mockReturnValue(SAMPLE_TIME - 60_000);
	expect(await doctor()).toEqual(one(/^problem.*60 s behind the audit log/));
	rmSync(join(store, 'secret'));
	expect(await doctor()).toEqual(one(/^problem.*secret.*is missing/));
	await runSql(store, "UPDATE meta SET moved_to = 'db/tool_guard'");
	expect(await doctor()).toEqual(one(/^problem.*moved to db\/tool_guard/));
	await runSql(store, 'UPDATE meta SET format = 99');
	expect(await doctor()).toEqual(one(/^problem.*format 99/));
});

describe('with PostgreSQL', () => {
	const examine = ({ user, host, port, database, schema, password }, changes = {}) =>
		doctor(
			{ EXECUTIONS_MODE: 'queue', PGPASSWORD: password, TOOL_GUARD_SECRET: SECRET, ...changes },
			[
				...['--postgres', `postgres://${user}@${host}:${port}/${database}`],
				...['--schema', schema, '--tls', 'disable'],
			],
		);

	async function newUser() {
		const admin = settings();
		const user = { ...admin, user: `Guard-${randomUUID()}`, password: 'sample' };
		await runSql(admin, `CREATE USER "${user.user}" PASSWORD 'sample'`);
		const followFix = async (pattern: RegExp) => {
			const findings = await examine(user);
			expect(findings).toEqual(one(pattern));
			await runSql(admin, findings[0].split('run: ')[1]);
		};
		return { admin, user, followFix };
	}

	test('the fix for a missing schema is enough to make the store, which doctor does not', async () => {
		const { admin, user, followFix } = await newUser();
		await followFix(/^problem.*may not create the schema/);
		expect(await examine(user)).toEqual([]);
		const tables = `SELECT FROM pg_tables WHERE schemaname = '${admin.schema}'`;
		expect(await runSql(admin, tables)).toEqual([]);
		await writeSample((clock) => open(user, clock));
		expect(await examine(user)).toEqual([]);
		expect(await examine(user, { TOOL_GUARD_SECRET: 'x'.repeat(32) })).toEqual(
			one(/another secret/),
		);
		expect(await examine(user, { TOOL_GUARD_SECRET: undefined })).toEqual(one(/^skipped/));
	});

	test("the fixes for another's store are enough to write to it", async () => {
		const { admin, user, followFix } = await newUser();
		await open(admin);
		await followFix(/^problem.*may not work in/);
		await followFix(/^problem.*may not read and write/);
		expect(await examine(user)).toEqual(one(/^warning.*does not own/));
		await writeSample((clock) => open(user, clock));
		await runSql(admin, `ALTER USER "${user.user}" SET default_transaction_read_only = on`);
		expect((await examine(user))[0]).toMatch(/^problem.*takes no writes/);
	});

	test('finds a wrong password, a server that is down, and a clock that is off', async () => {
		expect(await examine(settings({ password: 'wrong' }))).toEqual(one(/^problem.*password/));
		expect(await examine(settings({ port: await freePort() }))).toEqual(one(/^problem.*runs at/));
		const now = jest.spyOn(Date, 'now');
		now.mockImplementation(() => +new Date() + 90_000);
		expect(await examine(settings())).toEqual(one(/^problem.* s ahead of the database/));
		now.mockImplementation(() => +new Date() - 90_000);
		expect(await examine(settings())).toEqual(one(/^problem.* s behind the database/));
	});
});
