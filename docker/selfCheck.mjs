// Runs workflows/self-check.json in a throwaway n8n of this image, which shares no data with yours.
// With --if-new, only once for each pair of versions of n8n and the package.
import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
	existsSync,
	mkdirSync,
	mkdtempSync,
	readFileSync,
	rmSync,
	symlinkSync,
	writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import process from 'node:process';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const PACKAGE = 'n8n-nodes-tool-guard';
const PATIENCE_MS = 300_000;
const installed = join(import.meta.dirname, 'node_modules', PACKAGE);
const marker = join(process.env.N8N_USER_FOLDER ?? homedir(), '.n8n', 'tool-guard-self-checked');

const run = promisify(execFile);
const read = (file) => JSON.parse(readFileSync(join(installed, file), 'utf8'));
const say = (text) => process.stdout.write(`${text}\n`);

async function listening() {
	const server = createServer().listen(0, '127.0.0.1');
	await once(server, 'listening');
	return server;
}

async function freePorts(count) {
	const servers = await Promise.all(Array.from({ length: count }, listening));
	const ports = servers.map((server) => String(server.address().port));
	await Promise.all(servers.map((server) => once(server.close(), 'close')));
	return ports;
}

/** Only settings that say which nodes and modules load are kept: no database, queue or licence. */
async function environment(folder) {
	const kept = /^(PATH|NODES?_\w+|N8N_(UNVERIFIED_PACKAGES_ENABLED|(EN|DIS)ABLED_MODULES))$/;
	const off = `DIAGNOSTICS DYNAMIC_BANNERS LICENSE_AUTO_RENEW TEMPLATES VERIFIED_PACKAGES
		VERSION_NOTIFICATIONS`.split(/\s+/);
	const [port, brokerPort] = await freePorts(2);
	return {
		...Object.fromEntries(Object.entries(process.env).filter(([name]) => kept.test(name))),
		...Object.fromEntries(off.map((name) => [`N8N_${name}_ENABLED`, 'false'])),
		HOME: folder,
		N8N_USER_FOLDER: folder,
		N8N_LISTEN_ADDRESS: '127.0.0.1',
		N8N_HOST: '127.0.0.1',
		N8N_PORT: port,
		N8N_RUNNERS_BROKER_PORT: brokerPort,
	};
}

/** The template, started by a request, and sending its report or its error to `url`. */
function reportingTo(url) {
	const workflow = { ...read('workflows/self-check.json'), id: 'toolGuardCheck' };
	const node = (name, type, typeVersion, parameters) => ({
		id: randomUUID(),
		name,
		type: `n8n-nodes-base.${type}`,
		typeVersion,
		position: [0, 2000],
		parameters,
	});
	const jsonBody = '={{ JSON.stringify($json) }}';
	workflow.nodes = [
		...workflow.nodes.filter(({ name }) => name !== 'Start'),
		{ ...node('Start', 'webhook', 2, { path: 'self-check' }), webhookId: randomUUID() },
		node('On Failure', 'errorTrigger', 1, {}),
		node('Send', 'httpRequest', 4.2, {
			method: 'POST',
			url,
			sendBody: true,
			specifyBody: 'json',
			jsonBody,
		}),
	];
	for (const from of ['Report', 'On Failure'])
		workflow.connections[from] = { main: [[{ node: 'Send', type: 'main', index: 0 }]] };
	return workflow;
}

/** Starts n8n and the workflow, and gives what the workflow sends to `inbox`. */
async function reportOf(options, inbox) {
	const n8n = spawn('n8n', ['start'], options);
	const closed = once(n8n, 'exit');
	let [log, report, hasBegun] = ['', undefined, false];
	for (const stream of [n8n.stdout, n8n.stderr]) stream.on('data', (text) => (log += text));
	inbox.on('request', async (request, response) => {
		report = await json(request);
		response.end();
	});
	try {
		const address = `http://127.0.0.1:${options.env.N8N_PORT}/webhook/self-check`;
		for (const until = Date.now() + PATIENCE_MS; !report; await sleep(250)) {
			if (n8n.exitCode !== null || Date.now() > until) {
				const problem = hasBegun ? 'It began, and never ended' : 'n8n could not begin it';
				throw new Error(`${problem}. n8n said:\n${log.slice(-2000)}`);
			}
			// While n8n starts, it answers any address with a page that says so.
			hasBegun ||= await globalThis.fetch(address).then(
				async (reply) => reply.ok && (await reply.text()).startsWith('{'),
				() => false,
			);
		}
		if (report.execution) throw new Error(report.execution.error?.message);
		return { ...report, logged: log.match(/Tool Guard cannot use.*Update n8n-nodes.*/g) ?? [] };
	} finally {
		n8n.kill();
		await closed;
	}
}

async function check() {
	const folder = mkdtempSync(join(tmpdir(), 'tool-guard-self-check-'));
	const inbox = await listening();
	try {
		const link = join(folder, '.n8n', 'nodes', 'node_modules', PACKAGE);
		mkdirSync(dirname(link), { recursive: true });
		symlinkSync(installed, link);
		const workflow = reportingTo(`http://127.0.0.1:${inbox.address().port}/`);
		writeFileSync(join(folder, 'workflow.json'), JSON.stringify([workflow]));
		const options = { cwd: folder, env: await environment(folder) };
		await run('n8n', ['import:workflow', '--input=workflow.json'], options);
		await run('n8n', ['publish:workflow', `--id=${workflow.id}`], options);
		const { passed, summary, checks, logged } = await reportOf(options, inbox);
		for (const { check, works, note = '' } of checks)
			say(`${works ? 'works ' : 'FAILED'}  ${check}. ${note}`.trimEnd());
		say(`\n${[summary, ...logged].join('\n')}`);
		return passed;
	} catch (error) {
		say(`The self-check could not be run. ${error.message}\n${error.stdout?.slice(-2000) ?? ''}`);
		return false;
	} finally {
		inbox.close();
		rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
	}
}

const n8nVersion = (await run('n8n', ['--version'])).stdout.trim();
const versions = `Tool Guard ${read('package.json').version} on n8n ${n8nVersion}`;
const onlyIfNew = process.argv.includes('--if-new');
if (!(onlyIfNew && existsSync(marker) && readFileSync(marker, 'utf8') === versions)) {
	say(`Checking ${versions}. This takes about a minute.`);
	const passed = await check();
	if (onlyIfNew) {
		mkdirSync(dirname(marker), { recursive: true });
		writeFileSync(marker, versions);
		if (!passed)
			say(
				'\nn8n was not started. Set another N8N_VERSION in .env, or run the same command again to start it all the same.',
			);
	}
	process.exit(passed ? 0 : 1);
}
