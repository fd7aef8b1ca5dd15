import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf } from '../../core';
import { hasRecordings, readRecordings } from '../mistakes/recorded';
import { answersInFile, answersOfModel } from './answers';
import { sampleOf } from './cases';
import { linesOf, meetsAim, scoresOf } from './score';

const USAGE =
	'Usage: npm run bench -- reviewer [--seed TEXT] [--size N] [--prompts FILE | --answers FILE]';

function skipped(why: string): number {
	console.log(`Skipped: ${why}`);
	return 0;
}

async function measure(args: string[]): Promise<number> {
	const { values } = parseArgs({
		args,
		options: {
			seed: { type: 'string', default: '1' },
			size: { type: 'string', default: '100' },
			prompts: { type: 'string' },
			answers: { type: 'string' },
		},
	});
	const size = Number(values.size);
	if (!Number.isInteger(size) || size < 2) throw new Error('--size is a whole number from 2.');
	if (!hasRecordings) return skipped('../shared/data/conversations is missing.');
	const cases = sampleOf(Object.values(readRecordings()).flat(), { seed: values.seed, size });
	if (values.prompts) {
		const lines = cases.map(({ id, prompt }) => `${JSON.stringify({ id, ...prompt() })}\n`);
		writeFileSync(values.prompts, lines.join(''));
		console.log(`Wrote ${cases.length} prompts to ${values.prompts}`);
		return 0;
	}
	const { OPENAI_BASE_URL: url, OPENAI_MODEL: model, OPENAI_API_KEY: key } = process.env;
	let answers: Map<string, string>;
	if (values.answers) answers = answersInFile(values.answers, cases);
	else if (!url) return skipped('OPENAI_BASE_URL names no model.');
	else if (!model) throw new Error('Set OPENAI_MODEL to the name of the model.');
	else answers = await answersOfModel({ url, model, key }, cases);
	const scores = scoresOf(cases, answers);
	console.log(linesOf(scores).join('\n'));
	return Object.values(meetsAim(scores)).every(Boolean) ? 0 : 1;
}

/** How well a model reviews recorded writes. It gives the exit code. */
export async function measureReviewer(args: string[]): Promise<number> {
	return await measure(args).catch((error: unknown) => {
		console.error(`${messageOf(error)}\n${USAGE}`);
		return 2;
	});
}
