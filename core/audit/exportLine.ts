/** One row of a JSON Lines export. Escapes the characters that some readers take for line ends. */
export function exportLine(row: object): string {
	return JSON.stringify(row).replace(
		/[\u0085\u2028\u2029]/g,
		(character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
	);
}
