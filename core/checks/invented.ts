import type { Stray } from '../model/trace';
import { quote } from '../proposal/echo';
import { everydayCheck, nameOf, sentBack, standing } from './everyday';

function problem(stray: Stray): string {
	return `${quote(nameOf(stray))} in ${stray.argument} is in no message and no result of this conversation.`;
}

const ADVICE =
	'Look it up or ask the user, and do not guess. Only if you were meant to make it up, send the same call again.';

/** It sends a value back once. A destination that the model insists on is left to `planted`. */
export const invented = everydayCheck(
	'invented',
	'Send back a write with an id, address or link that the model was never shown.',
	(trace, args) => {
		const made = standing(trace.strays, args).filter(({ seen }) => !seen);
		const fresh = made.filter(({ insisted }) => !insisted);
		if (fresh.length > 0) return { denial: sentBack('invented', fresh, problem, ADVICE) };
		return { observed: made.map(({ argument }) => `insisted.invented: ${argument}`) };
	},
);
