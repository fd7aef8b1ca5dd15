/** Whether a node changes anything outside, and how we know. */
export interface Effect {
	/** `mayWrite`: nothing says which. It is guarded as a write, but its answer may be a lookup's. */
	does: 'reads' | 'writes' | 'mayWrite';
	/** For the builder. It follows "because". */
	why: string;
}

export const reads = (why: string): Effect => ({ does: 'reads', why });
export const writes = (why: string): Effect => ({ does: 'writes', why });
export const mayWrite = (why: string): Effect => ({ does: 'mayWrite', why });

export const isExpression = (value: unknown): boolean =>
	typeof value === 'string' && value.startsWith('=') && value.includes('{{');

/** `getAllRows`, `get_all_rows` and `Get all rows` give the same words. */
export function wordsOf(text: string): string[] {
	const spaced = text.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
	return spaced.match(/[a-z\d]+/g) ?? [];
}
