import type { RefusalWithReasons } from '../model/refusal';
import type { Trace } from '../model/trace';
import { CATEGORY, codeOf, everydayCheck, ownAsk } from './everyday';

function whatHappened({ kind, count }: NonNullable<Trace['loop']>): string {
	if (kind === 'read') return `The same call has just given the same result ${count} times.`;
	if (kind === 'write') return `The same call has just run ${count} times.`;
	return `This tool has made ${count} changes in a few minutes.`;
}

export const loop = everydayCheck(
	'loop',
	'Stop the same call when it comes again and again, and a flood of writes.',
	({ loop: found }) => {
		if (!found) return {};
		const denial: RefusalWithReasons = {
			refusal: {
				code: codeOf('loop'),
				category: CATEGORY,
				mayRevise: false,
				message: `This call was not run. ${whatHappened(found)} Stop, and tell the user where things stand.`,
				issues: [],
				retryAfterSeconds: found.seconds,
			},
			reasons: [`check.loop: ${found.kind}`],
		};
		if (found.kind === 'read') return { denial };
		return {
			asks: [ownAsk('loop', `${whatHappened(found)} The AI may be stuck in a loop.`, denial)],
		};
	},
);
