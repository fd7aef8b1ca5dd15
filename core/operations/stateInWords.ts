const WORDS: Record<string, string> = {
	void: 'no longer valid',
	succeeded: 'done',
	unverified: 'done, but not confirmed',
	released: 'known to have had no effect',
};

/** The stored state of a call or an approval, to follow "It is". */
export const stateInWords = (state: string): string => WORDS[state] ?? state;
