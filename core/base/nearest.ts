/** Longer text is no slip of the finger, and would make the search slow. */
const MAX_LENGTH = 64;

/** Edits between two words, where swapping two neighbours is one. */
function distance(a: string, b: string): number {
	let twoBack: number[] = [];
	let previous = Array.from({ length: b.length + 1 }, (_, column) => column);
	for (let i = 1; i <= a.length; i++) {
		const row = [i];
		for (let j = 1; j <= b.length; j++) {
			const replace = previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
			const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
			row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, swapped ? twoBack[j - 2] + 1 : replace);
		}
		[twoBack, previous] = [previous, row];
	}
	return previous[b.length];
}

const fold = (word: string): string => word.toLowerCase().replace(/[\s_-]/g, '');

/** The candidate that `word` is most likely a misspelling of. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
	if (word.length > MAX_LENGTH) return undefined;
	const folded = fold(word);
	let best: string | undefined;
	let bestDistance = Math.max(1, Math.floor(folded.length / 3)) + 1;
	for (const candidate of candidates) {
		const other = fold(candidate);
		if (Math.abs(other.length - folded.length) >= bestDistance) continue;
		const edits = distance(folded, other);
		if (edits < bestDistance) [best, bestDistance] = [candidate, edits];
	}
	return best;
}

/** A sentence to append to a message, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
	const match = nearest(word, candidates);
	return match === undefined ? '' : ` Did you mean "${match}"?`;
}
