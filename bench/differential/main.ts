import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { gunzipSync } from 'node:zlib';
import { startN8n } from '../../harness/n8n/startN8n';
import type { WorkflowJson } from '../../harness/n8n/workflow';
import { differential, type Outcome } from './differential';
import { report } from './report';
import { setRig } from './rig';

const DATA = join(__dirname, '../../../shared/data/agent-workflows/workflows.jsonl.gz');

const jsonLines = <Line>(text: string): Line[] =>
	text.split('\n').flatMap((line) => (line.trim() ? [JSON.parse(line) as Line] : []));

/** Few of the workflows stream, so every other one is made to. */
const streams = (source: WorkflowJson, index: number): boolean =>
	index % 2 === 1 || JSON.stringify(source).includes('"responseMode":"streaming"');

/** Usage: npm run differential -- [--resume FILE] [--first COUNT] [NAME…] */
async function main(): Promise<number> {
	const { values, positionals: names } = parseArgs({
		options: { resume: { type: 'string' }, first: { type: 'string' } },
		allowPositionals: true,
	});
	if (!existsSync(DATA)) {
		console.log('Skipped: ../shared/data/agent-workflows is missing.');
		return 0;
	}
	const all = jsonLines<WorkflowJson>(gunzipSync(readFileSync(DATA)).toString());
	const chosen = all
		.filter(({ name }) => names.length === 0 || names.some((start) => name.startsWith(start)))
		.slice(0, Number(values.first ?? Infinity));
	const { resume } = values;
	const saved =
		resume && existsSync(resume) ? jsonLines<Outcome>(readFileSync(resume, 'utf8')) : [];
	const outcomes = new Map(saved.map((outcome) => [outcome.name, outcome]));
	// A workflow that is named runs again.
	const due = chosen.filter(({ name }) => names.length > 0 || !outcomes.has(name));

	if (due.length > 0) {
		const n8n = await startN8n();
		const rig = await setRig(n8n);
		try {
			for (const source of due) {
				const outcome = await differential(rig, source, streams(source, all.indexOf(source)));
				outcomes.set(outcome.name, outcome);
				if (resume) appendFileSync(resume, `${JSON.stringify(outcome)}\n`);
				console.error(`${outcome.name}: ${outcome.verdict}`);
			}
		} finally {
			await Promise.all([rig.stop(), n8n.stop()]);
		}
	}
	const finished = [...outcomes.values()];
	console.log(report(finished).join('\n'));
	return finished.some(({ verdict }) => verdict === 'different') ? 1 : 0;
}

void main().then((code) => process.exit(code));
