import type { Ask } from '../checks/check';
import { NO_OTHER_WAY, refuse } from '../model/refusal';
import type { Objection } from '../model/trace';
import type { Opinion } from './types';

export const REVIEWER_RULE = 'reviewer';

/** The cause may name a provider or an account, so only the log has it. */
export const NOT_REVIEWED: Objection = {
	refusal: refuse(
		'reviewer_unavailable',
		'This call could not be reviewed, so it was not run. It may be sent again.',
	),
	question: 'The reviewer could not check this call.',
};

export function asksOf(objection?: Objection): Ask[] {
	if (!objection?.question) return [];
	const { question: message, refusal } = objection;
	return [{ rule: REVIEWER_RULE, message, otherwise: { refusal, until: 'never' } }];
}

/** `tries` says whether the model has used up its tries, and if so whether a person may overrule. */
export function objectionOf(
	opinion: Opinion,
	tries: 'left' | 'personDecides' | 'none',
): Objection | undefined {
	if (opinion.verdict === 'pass') return undefined;
	if (opinion.verdict === 'failed') return NOT_REVIEWED;
	const says = `The reviewer says: ${JSON.stringify(opinion.reason)}`;
	if (opinion.verdict === 'sendBack' && tries === 'left') {
		const { argument: path, reason } = opinion;
		const message = `This call was not run. ${says} Correct the call, or tell the user why it cannot be done.`;
		const issues = path ? [{ path, rule: REVIEWER_RULE, message: reason }] : [];
		return { refusal: refuse('reviewer_sent_back', message, { mayRevise: true, issues }) };
	}
	const message = `This call was not run. ${says} Stop, and tell the user that a person has to decide. ${NO_OTHER_WAY}`;
	const refusal = refuse('reviewer_needs_person', message);
	return opinion.verdict === 'sendBack' && tries === 'none'
		? { refusal }
		: { refusal, question: says };
}
