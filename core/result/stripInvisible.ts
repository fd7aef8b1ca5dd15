const INVISIBLE =
	/(?:[\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]|(?![\t\n\r])\p{Cc}){1,1024}/gu;

const JOINING_SCRIPT =
	/(?=[\p{L}\p{M}])[\u0600-\u0DFF\u1000-\u109F\u1780-\u18AF\uFB50-\uFDFF\uFE70-\uFEFC]$/u;
const RIGHT_TO_LEFT = /[\u0590-\u08FF]/;

/** The tag letters of the only flags that are spelt with them: England, Scotland and Wales. */
const FLAG_TAGS = ['gbeng', 'gbsct', 'gbwls'].map((region) =>
	String.fromCodePoint(...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f),
);

/** Tag letters, runs that can spell out data, and overrides that reorder what a person reads. */
const HIDES_TEXT = /[\u{E0000}-\u{E007F}\u202D\u202E]|\P{Cc}{8}/u;

/** Whether ordinary writing needs this run of invisible characters at this place. */
function isNeeded(run: string, text: string, at: number): boolean {
	const before = text.slice(Math.max(0, at - 2), at);
	const after = text.slice(at + run.length, at + run.length + 2);
	if (FLAG_TAGS.includes(run)) return before === '\u{1F3F4}';
	if (/^\uFE0F?\u200D$/.test(run) && /^\p{Extended_Pictographic}/u.test(after)) {
		return /[\p{Extended_Pictographic}\p{Emoji_Modifier}]$/u.test(before);
	}
	if (/^[\uFE0E\uFE0F]$/.test(run)) {
		return /\p{Extended_Pictographic}$/u.test(before) || after.startsWith('\u20E3');
	}
	if (/^[\u200C\u200D]$/.test(run)) return JOINING_SCRIPT.test(before);
	if (/^[\u200E\u200F\u061C]$/.test(run)) {
		return RIGHT_TO_LEFT.test(text.slice(Math.max(0, at - 40), at + 40));
	}
	if (/^\p{Variation_Selector}$/u.test(run)) return /[\p{sc=Han}\p{sc=Mongolian}]$/u.test(before);
	// Thai, Lao, Burmese and Khmer mark the ends of words this way.
	return run === '\u200B' && /[\u0E00-\u0EFF\u1000-\u109F\u1780-\u17FF]$/.test(before);
}

export function stripInvisible(text: string): { text: string; removed: number; hidText: boolean } {
	let removed = 0;
	let hidText = false;
	const visible = text.replace(INVISIBLE, (run: string, at: number) => {
		if (isNeeded(run, text, at)) return run;
		removed += [...run].length;
		hidText ||= HIDES_TEXT.test(run);
		return '';
	});
	return { text: visible, removed, hidText };
}
