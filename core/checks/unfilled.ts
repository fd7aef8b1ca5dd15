import type { Gap } from '../model/trace';
import { quote } from '../proposal/echo';
import { everydayCheck, ownAsk, sentBack, standing } from './everyday';

function problem({ argument, kind, text }: Gap): string {
	if (kind === 'mark')
		return `${argument} holds ${quote(text)}, which stands for something that was hidden from you.`;
	if (kind === 'placeholder') return `${argument} still holds the placeholder ${quote(text)}.`;
	return text ? `${argument} is ${quote(text)}, which is no real value.` : `${argument} is blank.`;
}

const ADVICE: Record<Gap['kind'], string> = {
	mark: 'Leave that part out, and tell the user that you cannot pass it on.',
	placeholder: 'Fill it in or leave it out. If you do not know the value, ask the user.',
	blank: 'Fill it in, or ask the user for it. If it is meant to be so, send the same call again.',
};

export const unfilled = everydayCheck(
	'unfilled',
	'Send back a write with a blank or a leftover such as [Your Name].',
	(trace, args) => {
		const gaps = standing(trace.gaps, args).filter(
			({ kind, insisted }) => kind !== 'blank' || !insisted,
		);
		if (gaps.length === 0) return {};
		const denial = sentBack('unfilled', gaps, problem, ADVICE[gaps[0].kind]);
		if (gaps.some(({ kind, insisted }) => kind === 'mark' || !insisted)) return { denial };
		// Brackets may be meant. A person can tell, and with nobody to ask the model has the last word.
		const again = sentBack(
			'unfilled',
			gaps,
			problem,
			`${ADVICE.placeholder} Only if it is code or a template, send the same call again.`,
		);
		const about = gaps.map(({ key }) => key).join();
		return { asks: [ownAsk('unfilled', `It looks unfinished: ${problem(gaps[0])}`, again, about)] };
	},
);
