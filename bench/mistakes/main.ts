import { parseArgs } from 'node:util';
import { startN8n } from '../../harness/n8n/startN8n';
import { withMistakes, type Script } from './mistakes';
import { hasRecordings, policyOf, readRecordings } from './recorded';
import { startReplay, type Fate } from './replay';
import { scoreOf } from './score';

const AT_ONCE = 2;

/** Usage: npm run mistakes -- [--every N] [tuned] [heldOut] */
async function main(): Promise<number> {
	const { values, positionals } = parseArgs({
		options: { every: { type: 'string' } },
		allowPositionals: true,
	});
	if (!hasRecordings) {
		console.log('Skipped: ../shared/data/conversations is missing.');
		return 0;
	}
	const n8n = await startN8n();

	async function replay(title: string, scripts: Script[]): Promise<boolean> {
		const fates: Fate[] = [];
		for (const [domain, due] of Map.groupBy(scripts, (script) => script.domain)) {
			const { play, stop } = await startReplay(n8n, policyOf(domain), due);
			const player = async (): Promise<void> => {
				for (let script = due.shift(); script; script = due.shift())
					fates.push(...(await play(script)));
			};
			await Promise.all(Array.from({ length: AT_ONCE }, player)).finally(stop);
		}
		console.log(`${title}: ${scripts.length} conversations`);
		const scores = scoreOf(fates);
		for (const { name, wrong, of, isMet } of scores) {
			console.log(`  ${isMet ? 'met ' : 'MISS'}  ${name}: ${wrong.length} of ${of}`);
			for (const { conversation, step, code } of wrong)
				console.log(
					`        ${conversation} ${code} ${step.tool} ${JSON.stringify(step.arguments).slice(0, 200)}`,
				);
		}
		return scores.every(({ isMet }) => isMet);
	}

	try {
		const met: boolean[] = [];
		for (const [half, all] of Object.entries(readRecordings())) {
			if (positionals.length > 0 && !positionals.includes(half)) continue;
			const chosen = all.filter((_, i) => i % Number(values.every ?? 1) === 0);
			met.push(await replay(`${half}, as recorded`, chosen));
			met.push(await replay(`${half}, with mistakes`, chosen.map(withMistakes)));
		}
		return met.every(Boolean) ? 0 : 1;
	} finally {
		await n8n.stop();
	}
}

void main().then((code) => process.exit(code));
