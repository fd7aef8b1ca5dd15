import { copyFile, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runCampaign, withCleanUp } from './campaign';
import type { Evidence } from './evidence';
import { details, verdict } from './report';
import { breakAtomicity, startSite, type Mode } from './site';

const TITLES: Record<Mode, string> = {
	queue: 'Queue mode: one main, two workers, PostgreSQL store',
	single: 'One process, embedded store',
};
const USAGE =
	'Usage: npm run faults -- [--seed N] [--deliveries N] [--rounds N] [--batch N] [--upgrade-from COMMIT] [--only queue|single] [--without-atomicity]';

const log = (line: string): void => void process.stdout.write(`${line}\n`);

function readOptions() {
	const { values } = parseArgs({
		options: {
			seed: { type: 'string', default: '1' },
			deliveries: { type: 'string', default: '1200' },
			rounds: { type: 'string', default: '4' },
			batch: { type: 'string', default: '1' },
			'upgrade-from': { type: 'string' },
			only: { type: 'string' },
			'without-atomicity': { type: 'boolean', default: false },
		},
	});
	const numbers = [values.seed, values.deliveries, values.rounds, values.batch];
	const modes = (Object.keys(TITLES) as Mode[]).filter((mode) => mode === (values.only ?? mode));
	if (modes.length === 0 || !numbers.every((text) => /^\d+$/.test(text))) throw new Error(USAGE);
	const [seed, deliveries, rounds, batch] = numbers.map(Number);
	const site = { from: values['upgrade-from'], breakable: values['without-atomicity'] };
	return { modes, site, seed, deliveries, rounds, batch };
}

async function main(): Promise<boolean> {
	const { modes, site: siteSettings, ...settings } = readOptions();
	const campaigns: Evidence[] = [];
	for (const mode of modes) {
		log(
			`${TITLES[mode]} (seed ${settings.seed}${siteSettings.breakable ? ', without atomicity' : ''})`,
		);
		const started = performance.now();
		const evidence = await withCleanUp(async (defer) => {
			const site = await startSite(mode, siteSettings, defer);
			log(`  n8n's log: ${site.n8n.logFile}`);
			if (siteSettings.breakable) await breakAtomicity(site);
			return await runCampaign(site, { ...settings, log }, defer).catch(async (error: Error) => {
				const kept = join(await mkdtemp(join(tmpdir(), 'tool-guard-faults-')), 'n8n.log');
				await copyFile(site.n8n.logFile, kept);
				throw new Error(`${error.message}\nn8n's log is kept in ${kept}`);
			});
		});
		details(evidence).forEach(log);
		log(`  took ${Math.round((performance.now() - started) / 1000)} s\n`);
		campaigns.push(evidence);
	}
	const { passed, lines } = verdict(campaigns);
	lines.forEach(log);
	return passed;
}

// Ending through `exit` is what stops the databases.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));
main().then(
	(passed) => (process.exitCode = passed ? 0 : 1),
	(error: Error) => {
		process.stderr.write(`${error.message}\n`);
		process.exit(2);
	},
);
