import { join } from 'node:path';
import { ConfigurationError } from '../../core';
import { EXIT, type Command, type Invocation } from '../command';
import { checkAddress } from '../doctor/checkAddress';
import { checkEmbedded } from '../doctor/checkEmbedded';
import { checkInstalled, checkNotBlocked, checkUnverified } from '../doctor/checkLoading';
import { checkPostgres } from '../doctor/checkPostgres';
import { checkN8n, checkNode, findN8nVersion } from '../doctor/checkVersions';
import type { Finding } from '../doctor/finding';
import { readN8nSettings, type N8nSettings } from '../doctor/n8nSettings';
import { postgresSettings, STORE_OPTIONS } from '../storeOptions';
import { print } from '../terminal';

async function checkStore(invocation: Invocation, settings: N8nSettings): Promise<Finding[]> {
	const { embedded, postgres, ...forPostgres } = invocation.options;
	if (embedded && postgres) throw new ConfigurationError('Name one store, not both.');
	if (postgres) {
		const secret = invocation.terminal.env.TOOL_GUARD_SECRET ?? '';
		return await checkPostgres(await postgresSettings(invocation, secret));
	}
	const [stray] = Object.keys(forPostgres);
	if (stray) throw new ConfigurationError(`--${stray} needs --postgres.`);
	return await checkEmbedded(embedded ?? join(settings.folder, 'tool-guard'), settings);
}

function lines({ level, text, fix }: Finding): string {
	return `${level.padEnd(9)}${text}\n${fix ? `${''.padEnd(9)}Fix: ${fix}\n` : ''}`;
}

export const doctor: Command = {
	name: 'doctor',
	usage: '[--embedded FOLDER | --postgres URL]',
	summary: 'Find what would keep the package from working, and say the fix',
	details: `Run it where n8n runs, as n8n's account and with its environment variables.
It changes nothing, and makes no request except to the store that --postgres names.
With TOOL_GUARD_SECRET it checks that store's secret too. A problem gives exit code 1.`,
	options: STORE_OPTIONS,
	maxFiles: 0,

	async run(invocation) {
		const { terminal } = invocation;
		const settings = await readN8nSettings(terminal);
		const n8nVersion = findN8nVersion(terminal.env.PATH ?? terminal.env.Path);
		const findings = [
			checkNode(process.versions.node),
			checkN8n(n8nVersion),
			checkInstalled(settings),
			checkUnverified(settings, n8nVersion),
			...checkNotBlocked(settings),
			checkAddress(settings),
			...(await checkStore(invocation, settings)),
		];
		await print(terminal, findings.map(lines).join(''));
		return findings.some(({ level }) => level === 'problem') ? EXIT.failed : EXIT.passed;
	},
};
