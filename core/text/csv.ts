/** Spreadsheets skip leading blanks, and some take the full-width signs too. */
const FORMULA_START = /^[\s\p{Cc}\p{Cf}=+\-@＝＋－＠]/u;

function csvCell(value: unknown): string {
	const text = typeof value === 'string' ? value : JSON.stringify(value);
	// Where the separator is a semicolon or a tab, a cell may start in the middle of this text.
	const inert = text.replace(/[;\t\r\n](?=[ "]*[=+\-@＝＋－＠])/g, "$&'");
	return `"${FORMULA_START.test(text) ? "'" : ''}${inert.replaceAll('"', '""')}"`;
}

export function csvLine(cells: unknown[]): string {
	return `${cells.map(csvCell).join(',')}\r\n`;
}

/** The byte order mark makes Excel read the file as UTF-8. */
export function csvHeader(columns: string[]): string {
	return `\uFEFF${columns.join(',')}\r\n`;
}
