/* eslint-disable no-control-regex */
/** Tabs, line and page breaks and the record separators part what is on either side, so they stay. */
const INVISIBLE =
	/(?:[\p{Default_Ignorable_Code_Point}\uFFF9-\uFFFB]|(?![\t-\r\x1C-\x1F\x85])\p{Cc}){1,1024}/gu;

const JOINING_SCRIPT = /[\u0600-\u0DFF\u1000-\u109F\u1780-\u18AF\uFB50-\uFDFF\uFE70-\uFEFC]/;
const UNSPACED_SCRIPT = /[\u0E00-\u0FFF\u1000-\u109F\u1780-\u17FF\u3001-\u30FF\p{sc=Han}]/u;
const RIGHT_TO_LEFT = /[\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC]/;
/** Marks, embeddings and isolates, which set a direction. The two overrides are not among them. */
const DIRECTION = /[\u200E\u200F\u061C\u202A-\u202C\u2066-\u2069]/g;

/** The tag letters of the only flags that are spelt with them: England, Scotland and Wales. */
const FLAG_TAGS = ['gbeng', 'gbsct', 'gbwls'].map((region) =>
	String.fromCodePoint(...[...region].map((letter) => 0xe0000 + letter.charCodeAt(0)), 0xe007f),
);

/** Tag letters, runs that can spell out data, and overrides that reorder what a person reads. */
const HIDES_TEXT = /[\u{E0000}-\u{E007F}\u202D\u202E]|\P{Cc}{8}/u;

/** Whether ordinary writing needs this run of invisible characters at this place. */
function isNeeded(run: string, text: string, at: number, rightToLeft: boolean): boolean {
	const before = text.slice(Math.max(0, at - 2), at);
	const after = text.slice(at + run.length, at + run.length + 2);
	if (FLAG_TAGS.includes(run)) return before === '\u{1F3F4}';
	if (/^\uFE0F?\u200D$/.test(run) && /^\p{Extended_Pictographic}/u.test(after)) {
		return /[\p{Extended_Pictographic}\p{Emoji_Modifier}]$/u.test(before);
	}
	if (/^[\uFE0E\uFE0F]$/.test(run)) {
		return /[\p{Extended_Pictographic}\p{S}]$/u.test(before) || after.startsWith('\u20E3');
	}
	if (/^\p{Variation_Selector}$/u.test(run))
		return /[\p{sc=Han}\p{sc=Mongolian}\p{S}]$/u.test(before);
	if (run.length > 4) return false;
	const rest = rightToLeft ? run.replace(DIRECTION, '') : run;
	if (/^[\p{Join_Control}\u180E]{1,2}$/u.test(rest)) return JOINING_SCRIPT.test(before + after);
	// Scripts without spaces mark this way where a line may break, and where it may not.
	if (/^[\u200B\u2060]$/.test(rest)) return UNSPACED_SCRIPT.test(before + after);
	return rest === '';
}

export function stripInvisible(text: string): { text: string; removed: number; hidText: boolean } {
	let removed = 0;
	let hidText = false;
	let rightToLeft: boolean | undefined;
	const visible = text.replace(INVISIBLE, (run: string, at: number) => {
		rightToLeft ??= RIGHT_TO_LEFT.test(text);
		if (isNeeded(run, text, at, rightToLeft)) return run;
		removed += [...run].length;
		hidText ||= HIDES_TEXT.test(run);
		// A control character is shown as a gap or a box, so the words around it are two.
		const around = text.charAt(at - 1) + text.charAt(at + run.length);
		return /\p{Cc}/u.test(run) && /^[\p{L}\p{N}]{2}$/u.test(around) ? ' ' : '';
	});
	return { text: visible, removed, hidText };
}
