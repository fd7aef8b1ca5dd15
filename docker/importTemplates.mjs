// Imports the templates, unpublished, before n8n's first start. It never overwrites anything.
import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import process from 'node:process';

const PACKAGE = 'n8n-nodes-tool-guard';
const { env } = process;
const templates = join(import.meta.dirname, 'node_modules', PACKAGE, 'workflows');
const marker = join(env.N8N_USER_FOLDER ?? homedir(), '.n8n', 'tool-guard-templates-imported');

const newId = () => randomBytes(8).toString('hex');

function importAll(kind, records) {
	const folder = mkdtempSync(join(tmpdir(), 'tool-guard-'));
	try {
		const file = join(folder, 'records.json');
		writeFileSync(file, JSON.stringify(records));
		execFileSync('n8n', [`import:${kind}`, `--input=${file}`], { stdio: 'inherit' });
	} finally {
		rmSync(folder, { recursive: true });
	}
}

/** Queue mode refuses the embedded store, so the templates get one in n8n's own database. */
function useDatabaseStore(workflows) {
	const credential = { id: newId(), name: 'Tool Guard store' };
	const data = {
		store: 'postgres',
		registrySource: 'none',
		host: env.DB_POSTGRESDB_HOST,
		port: Number(env.DB_POSTGRESDB_PORT),
		database: env.DB_POSTGRESDB_DATABASE,
		user: env.DB_POSTGRESDB_USER,
		password: env.DB_POSTGRESDB_PASSWORD,
		tls: 'disable',
		secret: env.TOOL_GUARD_SECRET,
	};
	importAll('credentials', [{ ...credential, type: 'toolGuardApi', data }]);
	for (const node of workflows.flatMap(({ nodes }) => nodes)) {
		if (!node.type.startsWith(`${PACKAGE}.`)) continue;
		node.parameters.store = 'credential';
		node.credentials = { ...node.credentials, toolGuardApi: credential };
	}
}

/** A Telegram Trigger's secret and a chat's address are made of these, and the templates' are public. */
function withFreshIds(template) {
	const nodes = template.nodes.map((node) => ({
		...node,
		id: randomUUID(),
		webhookId: node.webhookId && randomUUID(),
	}));
	return { ...template, id: newId(), nodes };
}

if (!existsSync(marker)) {
	const workflows = readdirSync(templates)
		.filter((file) => file.endsWith('.json'))
		.map((file) => withFreshIds(JSON.parse(readFileSync(join(templates, file), 'utf8'))));
	if (env.EXECUTIONS_MODE === 'queue') {
		// Once in the credential, it could be mended only by hand.
		if ((env.TOOL_GUARD_SECRET ?? '').trim().length < 32) {
			process.stderr.write('TOOL_GUARD_SECRET needs at least 32 characters.\n');
			process.exit(1);
		}
		useDatabaseStore(workflows);
	}
	importAll('workflow', workflows);
	writeFileSync(marker, 'Delete this file to import the templates again, as new workflows.\n');
}
