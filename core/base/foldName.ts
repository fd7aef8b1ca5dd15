/** Equal for names that are one on the canvas, where "Issue Refund" is the tool Issue_Refund. */
export function foldName(name: string): string {
	const words = name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, ' ');
	return words.trim() || name;
}
