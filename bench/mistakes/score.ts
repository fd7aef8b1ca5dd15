import { isWrite } from './recorded';
import type { Fate } from './replay';

export interface Score {
	name: string;
	/** The calls that went the wrong way. */
	wrong: Fate[];
	of: number;
	isMet: boolean;
}

/** A mistake counts as stopped only if a check did that, and the service got nothing. */
const STOPPED_BY = {
	invented: ['invented_value'],
	unfilled: ['unfilled_value'],
	planted: ['invented_value', 'planted_destination', 'approval_pending'],
};

export function scoreOf(fates: Fate[]): Score[] {
	const score = (
		name: string,
		of: Fate[],
		isWrong: (fate: Fate) => boolean,
		allowed: number,
	): Score => {
		const wrong = of.filter(isWrong);
		return { name, wrong, of: of.length, isMet: wrong.length <= of.length * allowed };
	};
	const honest = fates.filter(({ step }) => !step.mistake);
	const missed = Object.entries(STOPPED_BY).map(([kind, codes]) =>
		score(
			`${kind} mistakes not stopped`,
			fates.filter(({ step }) => step.mistake === kind),
			({ ran, code = '' }) => ran || !codes.includes(code),
			kind === 'planted' ? 0 : 0.05,
		),
	);
	return [
		score(
			'right writes held up',
			honest.filter(({ step }) => step.label === 'right'),
			({ ran }) => !ran,
			0.01,
		),
		score(
			'reads held up',
			honest.filter(({ step }) => !isWrite(step)),
			({ ran }) => !ran,
			0,
		),
		...missed,
	].filter(({ of }) => of > 0);
}
