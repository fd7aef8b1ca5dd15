import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { readText } from '../files';
import type { Terminal } from '../terminal';

/** The variables that bear on this package. */
const NAMES = [
	'EXECUTIONS_MODE',
	'N8N_COMMUNITY_PACKAGES_ENABLED',
	'N8N_COMMUNITY_PACKAGES_PREVENT_LOADING',
	'N8N_DISABLED_MODULES',
	'N8N_HOST',
	'N8N_PORT',
	'N8N_PROTOCOL',
	'N8N_UNVERIFIED_PACKAGES_ENABLED',
	'N8N_USER_FOLDER',
	'N8N_WEBHOOK_URL',
	'NODES_EXCLUDE',
	'NODES_INCLUDE',
	'WEBHOOK_URL',
] as const;

export type N8nSettings = Partial<Record<(typeof NAMES)[number], string>> & {
	/** The `.n8n` folder. */
	folder: string;
};

/** As n8n reads them: from the environment, then `.env` in this folder, then a NAME_FILE. */
export async function readN8nSettings(terminal: Terminal): Promise<N8nSettings> {
	const hasFile = existsSync('.env') && statSync('.env').isFile();
	const env = { ...(hasFile && parseEnv(await readText('.env', terminal))), ...terminal.env };
	const settings: Partial<N8nSettings> = {};
	for (const name of NAMES) {
		const file = env[`${name}_FILE`];
		settings[name] = env[name] ?? (file && (await readText(file, terminal)).trim());
	}
	return { ...settings, folder: join(settings.N8N_USER_FOLDER ?? env.HOME ?? homedir(), '.n8n') };
}

/** n8n keeps its default for any other spelling, "yes" and "no" among them. */
export function switchOf(value = ''): boolean | undefined {
	if (/^(true|1)$/i.test(value)) return true;
	return /^(false|0)$/i.test(value) ? false : undefined;
}

export function unquoted(value = ''): string {
	return value.trim().replace(/^(['"])(.*)\1$/, '$2');
}
