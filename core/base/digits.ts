/** The zero of Arabic, Persian, the Indic scripts, Thai, Lao, Burmese, Khmer and full-width text. */
const ZEROS = [
	0x660, 0x6f0, 0x966, 0x9e6, 0xa66, 0xae6, 0xb66, 0xbe6, 0xc66, 0xce6, 0xd66, 0xe50, 0xed0, 0x1040,
	0x17e0, 0xff10,
];

/** The same text, of the same length, with 0 to 9 for the digits of other scripts. */
export function asciiDigits(text: string): string {
	if (!/[\u0660-\uFF19]/.test(text)) return text;
	return text.replace(/(?!\d)\p{Nd}/gu, (digit) => {
		const code = digit.charCodeAt(0);
		const zero = ZEROS.find((first) => code >= first && code < first + 10);
		return zero === undefined ? digit : String(code - zero);
	});
}
