/** For a character class: scripts in which nothing parts a word from the next, or from its ending. */
export const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
	.map((script) => `\\p{sc=${script}}`)
	.concat('ーｰ')
	.join('');
