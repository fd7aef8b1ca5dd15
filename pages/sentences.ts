import { QUESTIONS } from '../core/review';

/** All that the guard itself says to an agent's user. A word in braces is filled in. */
export const SENTENCES = {
	notDone: 'Not done: {tools}.',
	partlyDone: 'Only {done} of {all} went through: {tools}.',
	notRepeated: 'Done, but not repeated: {tools}.',
	unknown: 'Not confirmed: {tools}. It may or may not have gone through.',
	waiting: 'Not done yet, as it waits for approval: {tools}.',
	paused: 'This needs approval, so a person has been asked. It goes ahead only if they approve.',
	writeAgain: 'Write again later to hear how it ended.',
	confirmIntro: 'This runs only if you confirm it:',
	confirmHow: 'Reply "{confirm}" to run it, or "{cancel}".',
	...QUESTIONS,
	confirmAlways: 'Reply "{always}" to run it, and not be asked again about this address.',
	approved: 'Approved: {call}.',
	approvedDone: 'Approved and done: {call}.',
	result: 'Result: {result}.',
	approvedNotDone: 'Approved, but not done: {call}. {reason}',
	approvedUnknown: 'Approved, outcome not known: {call}. {reason}',
	approvedNotRun: 'Approved, not run yet: {call}. {reason}',
	approvedRunning: 'Approved, running now: {call}.',
	rejected: 'Rejected: {call}.',
	rejectedBecause: 'Reason: {reason}',
	expired: 'Expired: {call}.',
	withdrawn: 'No longer valid: {call}.',
};

export type Sentence = keyof typeof SENTENCES;

/** The builder's own words for some of them. */
export type Wording = Partial<Record<Sentence, string>>;

/** Takes `{Tools}` and `{ tools }` too. What is filled in is not searched again. */
export function say(
	wording: Wording,
	sentence: Sentence,
	values: Record<string, string> = {},
): string {
	const text = wording[sentence]?.trim() || SENTENCES[sentence];
	const filled = new Map(Object.entries(values));
	const fill = (all: string, name: string, stop: string): string => {
		const value = filled.get(name.toLowerCase());
		if (value === undefined) return all;
		return value.endsWith('.') ? value : value + stop;
	};
	return text.replace(/\{\s*(\w+)\s*\}(\.?)/g, fill).trim();
}
