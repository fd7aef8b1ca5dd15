import { execFile } from 'node:child_process';
import { cpSync, globSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { localEnvironment } from '../../harness/n8n/environment';
import { installN8n } from '../../harness/n8n/installN8n';
import { installPackage } from '../../harness/n8n/installPackage';
import { findProgram } from '../../harness/services/findProgram';
import { freePort } from '../../harness/services/freePort';
import { startServer } from '../../harness/services/startServer';
import { waitFor } from '../../harness/waitFor';
import { name, version } from '../../package.json';

// Runs the Docker files' own steps with no Docker: a folder stands for each image and container.

export const CHECKOUT = join(__dirname, '..', '..');
export const run = promisify(execFile);

export interface Image {
	root: string;
	env: Record<string, string>;
	entrypoint: string[];
}

/** The file as Compose reads it, checked against its schema. `folder` holds `.env`. */
export async function readCompose(file: string, folder: string) {
	const args = [
		'-f',
		join(CHECKOUT, file),
		'--project-directory',
		folder,
		'config',
		'--format=json',
	];
	const env = { HOME: folder };
	return JSON.parse((await run(await findProgram('docker-compose'), args, { env })).stdout);
}

/** The harness's tarball stands for the stage `pack`, and n8n from npm for n8n's image. */
export async function buildImage(folder: string): Promise<Image> {
	const tarball = `${name}-${version}.tgz`;
	cpSync(join(await installPackage(), tarball), join(folder, 'pack', 'source', tarball));
	const image: Image = { root: join(folder, 'image'), env: {}, entrypoint: [] };
	const bin = join(image.root, 'bin');
	mkdirSync(bin, { recursive: true });
	symlinkSync(join(await installN8n(), 'node_modules/n8n/bin/n8n'), join(bin, 'n8n'));
	writeFileSync(join(image.root, 'docker-entrypoint.sh'), '#!/bin/sh\nexec n8n "$@"\n', {
		mode: 0o755,
	});
	image.env.PATH = `${bin}:${process.env.PATH}`;

	let [stage, cwd] = ['', ''];
	const dockerfile = readFileSync(join(CHECKOUT, 'docker', 'Dockerfile'), 'utf8');
	for (const [, step, rest] of dockerfile.matchAll(/^([A-Z]+) (.*)/gm)) {
		if (step === 'FROM') stage = / AS (\w+)/.exec(rest)?.[1] ?? 'image';
		else if (step === 'ARG' || stage === 'pack') continue;
		else if (step === 'WORKDIR') mkdirSync((cwd = join(folder, stage, rest)), { recursive: true });
		else if (step === 'RUN') {
			const env = { ...process.env, npm_config_prefer_offline: 'true' };
			await run('sh', ['-c', rest], { cwd, env });
		} else if (step === 'COPY') {
			const from = /--from=(\w+)/.exec(rest)?.[1];
			const sources = rest.split(' ').filter((word) => !word.startsWith('--'));
			const to = sources.pop()!;
			for (const pattern of sources) {
				const [source] = globSync(join(from ? join(folder, from) : CHECKOUT, pattern));
				const base = to.startsWith('/') ? join(folder, stage) : cwd;
				const target = join(base, to, to.endsWith('/') ? basename(source) : '');
				cpSync(source, target, { recursive: true, verbatimSymlinks: true });
			}
		} else if (step === 'ENV') {
			const [key, value] = rest.split('=');
			image.env[key] = value
				.replaceAll('/opt/', `${image.root}/opt/`)
				.replace(`\${${key}}`, image.env[key]);
		} else if (step === 'ENTRYPOINT')
			image.entrypoint = JSON.parse(rest).slice(2); // After tini.
		else throw new Error(`This test cannot follow ${step}`);
	}
	return image;
}

/** A new container of a service. `hosts` puts a local server in the place of another service. */
export async function container(
	image: Image,
	service,
	{ home, volumes, hosts = {} }: { home: string; volumes: string; hosts?: object },
) {
	mkdirSync(home, { recursive: true });
	for (const { source, target } of service.volumes ?? []) {
		const mount = target.replace('/home/node', home);
		mkdirSync(join(volumes, source), { recursive: true });
		mkdirSync(dirname(mount), { recursive: true });
		symlinkSync(join(volumes, source), mount);
	}
	const port = await freePort();
	// These are for the Docker files to get right. The rest keeps n8n on loopback.
	const local = localEnvironment(home, port);
	delete local.N8N_ENCRYPTION_KEY;
	delete local.N8N_UNVERIFIED_PACKAGES_ENABLED;
	delete local.N8N_USER_FOLDER;
	const env = {
		...local,
		N8N_RUNNERS_BROKER_PORT: String(await freePort()),
		QUEUE_HEALTH_CHECK_PORT: String(port),
		N8N_WORKER_SERVER_ADDRESS: '127.0.0.1',
		NODE_OPTIONS: `--require "${join(CHECKOUT, 'harness/n8n/keepConnections.cjs')}"`,
		...image.env,
		...service.environment,
	};
	for (const key of Object.keys(service.environment ?? {}).filter((it) => it.endsWith('_HOST'))) {
		const server = hosts[env[key]];
		Object.assign(env, { [key]: server.host, [key.replace(/HOST$/, 'PORT')]: `${server.port}` });
	}
	const options = { cwd: home, env };
	const [program, ...args] = [
		...(service.entrypoint ?? image.entrypoint),
		...(service.command ?? []),
	].map((word) => (word.startsWith('/') ? image.root + word : word));
	const exec = ([command, ...rest]: string[], more = {}) =>
		run(command, rest, { ...options, env: { ...env, ...more } });
	const healthCheck = () =>
		exec(service.healthcheck.test.slice(1).map((word) => word.replace(':5678', `:${port}`))).then(
			() => true,
			() => false,
		);
	return {
		url: `http://127.0.0.1:${port}`,
		exec,
		healthCheck,
		runToEnd: () => exec([program, ...args]),
		async start() {
			const ready = /Editor is now accessible|worker is now ready/;
			const server = await startServer(program, args, {
				...options,
				ready,
				stopSignal: 'SIGTERM',
			});
			await waitFor('its health check to pass', healthCheck);
			return server;
		},
	};
}
