import { randomUUID } from 'node:crypto';
import {
	existsSync,
	globSync,
	mkdirSync,
	mkdtempSync,
	readFileSync,
	renameSync,
	rmSync,
	writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { startPostgres } from '../../harness/services/postgres';
import { startRedis } from '../../harness/services/redis';
import { runFirstTemplate } from '../docker/firstTemplate';
import {
	buildImage,
	CHECKOUT,
	container,
	readCompose,
	run,
	type Image,
} from '../docker/withoutDocker';
import { runSql } from '../stores/backends';

const folder = mkdtempSync(join(tmpdir(), 'tool-guard-docker-'));
const running: Array<{ stop(): Promise<void> }> = [];
let image: Image;
beforeAll(async () => void (image = await buildImage(folder)));
afterAll(async () => {
	for (const service of running) await service.stop();
	rmSync(folder, { recursive: true, force: true });
});

async function kept<Service extends (typeof running)[number]>(starting: Promise<Service>) {
	running.unshift(await starting);
	return await starting;
}

const newHome = () => join(folder, randomUUID());

test("the image has the lock file's version of each dependency, and nothing that only builds", () => {
	const { packages } = JSON.parse(readFileSync(join(CHECKOUT, 'package-lock.json'), 'utf8'));
	const root = join(image.root, 'opt', 'tool-guard');
	const installed = globSync('node_modules/{*,@*/*}/package.json', { cwd: root })
		.map((file) => dirname(file))
		.filter((path) => !path.endsWith('n8n-nodes-tool-guard'));
	expect(installed).toContain('node_modules/ajv');
	expect(installed).not.toContain('node_modules/n8n-workflow');
	for (const path of installed) {
		const { version } = JSON.parse(readFileSync(join(root, path, 'package.json'), 'utf8'));
		expect([path, version, undefined]).toEqual([path, packages[path].version, packages[path].dev]);
	}
});

test('compose.yaml: loads over an old copy in the volume, and keeps its store in a new image', async () => {
	const { services } = await readCompose('compose.yaml', folder);
	const volumes = join(folder, 'single');
	const oldCopy = join(volumes, 'n8n/nodes/node_modules/n8n-nodes-tool-guard');
	mkdirSync(oldCopy, { recursive: true });
	writeFileSync(join(oldCopy, 'package.json'), '{"name":"n8n-nodes-tool-guard"}');

	const checks: string[] = [];
	async function up(from: Image) {
		const check = await container(from, services['self-check'], { home: newHome(), volumes });
		checks.push((await check.runToEnd()).stdout);
		await (await container(from, services.templates, { home: newHome(), volumes })).runToEnd();
		const n8n = await container(from, services.n8n, { home: newHome(), volumes });
		expect(await n8n.healthCheck()).toBe(false);
		return { ...n8n, ...(await kept(n8n.start())) };
	}

	const first = await up(image);
	const { cookie } = await runFirstTemplate(first.url, 'paid');
	expect(globSync(join(volumes, 'n8n/nodes/*.replaced-*/package.json'))).toHaveLength(1);
	const types = await (
		await fetch(`${first.url}/types/nodes.json`, { headers: { cookie } })
	).json();
	const { iconUrl } = types.find(({ name }) => name === 'n8n-nodes-tool-guard.guardTools');
	expect(await (await fetch(`${first.url}/${iconUrl.light}`)).text()).toContain('<svg');
	const address = { N8N_WEBHOOK_URL: 'https://n8n.example.com/' };
	const doctor = await first.exec(['tool-guard', 'doctor'], address).catch((failed) => failed);
	// The temporary folder may well be in memory.
	expect(doctor.stdout.match(/^(?!ok| |$|.*in memory|warning +n8n is).*/gm)).toBeNull();
	expect(doctor.stdout).toMatch(/^\w+ +n8n is \d.*opens with its secret/ms);
	await first.stop();

	// The volume's link now leads nowhere.
	const moved = join(folder, 'upgraded');
	renameSync(image.root, moved);
	image = JSON.parse(JSON.stringify(image).replaceAll(image.root, moved));
	const second = await up(image);
	await runFirstTemplate(second.url, 'duplicate');
	await second.stop();
	expect(services.templates.depends_on).toHaveProperty('self-check');
	expect(checks).toEqual([expect.stringMatching(/(^works .*\.\n){6}\nTool Guard works/m), '']);
}, 900_000);

test('compose.queue.yaml: a worker runs the first template on a store in PostgreSQL', async () => {
	await expect(readCompose('compose.queue.yaml', folder)).rejects.toThrow('docker/secrets.sh');
	const makeSecrets = async () => {
		await run('sh', [join(CHECKOUT, 'docker', 'secrets.sh')], { cwd: folder });
		return readFileSync(join(folder, '.env'), 'utf8');
	};
	writeFileSync(join(folder, '.env'), 'N8N_WEBHOOK_URL=https://n8n.example.com/');
	expect(await makeSecrets()).toBe(await makeSecrets());
	const { services } = await readCompose('compose.queue.yaml', folder);
	expect(services.worker.deploy.replicas).toBe(2);
	expect(services.worker.environment.N8N_WEBHOOK_URL).toBe('https://n8n.example.com/');

	const [postgres, redis] = [await kept(startPostgres()), await kept(startRedis())];
	const {
		POSTGRES_USER: user,
		POSTGRES_PASSWORD: password,
		POSTGRES_DB: database,
	} = services.postgres.environment;
	const admin = { ...postgres, schema: 'tool_guard' };
	await runSql(admin, `CREATE USER ${user} PASSWORD '${password}'`);
	await runSql(admin, `CREATE DATABASE ${database} OWNER ${user}`);

	const volumes = join(folder, 'queue');
	const create = (service) =>
		container(image, service, { home: newHome(), volumes, hosts: { postgres, redis } });
	// A self-check that fails holds up the first start only.
	expect(services.templates.depends_on).toHaveProperty('self-check');
	const preload = join(folder, 'noTables.cjs');
	writeFileSync(
		preload,
		`process.env.EVERY_RUN_WITHOUT = 'tables'; require(${JSON.stringify(join(CHECKOUT, 'test/support/changedN8n.cjs'))});`,
	);
	const environment = { NODE_OPTIONS: `--require "${preload}"` };
	const check = await create({ ...services['self-check'], environment });
	await expect(check.runToEnd()).rejects.toMatchObject({
		code: 1,
		stdout: expect.stringMatching(/^FAILED.*its tables.*Still works: a refusal.*not started/ms),
	});
	await check.runToEnd();
	await (await create(services.templates)).runToEnd();
	const [n8n, worker] = [await create(services.n8n), await create(services.worker)];
	await Promise.all([kept(n8n.start()), kept(worker.start())]);
	await runFirstTemplate(n8n.url, 'paid');

	expect(
		await runSql(
			{ ...admin, database },
			'SELECT trace FROM audit UNION ALL SELECT trace FROM pending',
		),
	).not.toEqual([]);
	expect(existsSync(join(volumes, 'n8n', 'tool-guard'))).toBe(false);
}, 900_000);
