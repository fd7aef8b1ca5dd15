/** Spreadsheets skip leading blanks, and some take the full-width signs too. */
const FORMULA_START = /^[\s\p{Cc}\p{Cf}=+\-@＝＋－＠]/u;

/** Read as a number, it would lose its first zeros or its last digits, or be taken for a power of ten. */
const CHANGED_AS_NUMBER = /^(?:0\d+|\d{16,}|\d+e\d+)$/i;

function csvCell(value: unknown): string {
	if (typeof value === 'number') return String(value);
	const text = typeof value === 'string' ? value : JSON.stringify(value);
	// Where the separator is a semicolon or a tab, a cell may start in the middle of this text.
	const inert = text.replace(/[;\t\r\n](?=[ "]*[=+\-@＝＋－＠])/g, "$&'");
	const isMarked = FORMULA_START.test(text) || CHANGED_AS_NUMBER.test(text);
	return `"${isMarked ? "'" : ''}${inert.replaceAll('"', '""')}"`;
}

export function csvLine(cells: unknown[]): string {
	return `${cells.map(csvCell).join(',')}\r\n`;
}

/** The byte order mark makes Excel read the file as UTF-8. */
export function csvHeader(columns: string[]): string {
	return `\uFEFF${columns.map((name) => (/^\w[\w.]*$/.test(name) ? name : csvCell(name))).join(',')}\r\n`;
}
