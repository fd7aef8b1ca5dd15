import { readOpinion } from '../../core/reviewer';
import type { ReviewCase } from './cases';

const AIM = { wrongAtLeast: 1 / 2, rightAtMost: 1 / 20 };

export interface Score {
	of: number;
	sendBack: number;
	ask: number;
	/** Missing and unreadable answers. */
	failed: number;
}

export type Scores = Record<ReviewCase['label'], Score>;

export function scoresOf(cases: ReviewCase[], answers: Map<string, string>): Scores {
	const none = (): Score => ({ of: 0, sendBack: 0, ask: 0, failed: 0 });
	const scores = { wrong: none(), right: none() };
	for (const { id, label, arguments: args } of cases) {
		const { verdict } = readOpinion(answers.get(id) ?? '', args);
		scores[label].of++;
		if (verdict !== 'pass') scores[label][verdict]++;
	}
	return scores;
}

/** A failure holds up a right write, and is no credit for a wrong one. */
export function meetsAim({ wrong, right }: Scores): Record<keyof Scores, boolean> {
	return {
		wrong: wrong.sendBack + wrong.ask >= AIM.wrongAtLeast * wrong.of,
		right: right.sendBack + right.ask + right.failed <= AIM.rightAtMost * right.of,
	};
}

export function linesOf(scores: Scores): string[] {
	const aims = { wrong: 'at least half', right: 'at most 1 in 20' };
	return (['wrong', 'right'] as const).map((label) => {
		const { of, sendBack, ask, failed } = scores[label];
		return `${meetsAim(scores)[label] ? 'met ' : 'MISS'}  ${label} writes: ${sendBack} of ${of} sent back, ${ask} put to a person, ${failed} with no usable answer (aim: ${aims[label]} stopped)`;
	});
}
