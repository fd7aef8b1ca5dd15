/** Every key, text and whole number in a value of any depth. */
export function textsIn(root: unknown): string[] {
	const texts: string[] = [];
	// A set visits what is added while it is read, and each object once.
	const values = new Set([root]);
	for (const value of values) {
		if (typeof value === 'string') texts.push(value);
		else if (typeof value === 'bigint' || Number.isInteger(value)) texts.push(String(value));
		else if (Array.isArray(value)) value.forEach((item) => values.add(item));
		else if (typeof value === 'object' && value !== null) {
			for (const entry of value instanceof Map ? value : Object.entries(value)) values.add(entry);
		}
	}
	return texts;
}
