/** A list as people give one: an array, or text parted by commas, semicolons or line breaks. */
export function toList(value: unknown, separator: RegExp = /[,;\r\n]/): string[] {
	const parts = (Array.isArray(value) ? value : [value ?? '']).flatMap((part) =>
		String(part).split(separator),
	);
	return [...new Set(parts.map((part) => part.trim()).filter(Boolean))];
}

/** OAuth parts scopes by spaces too. */
export function toWords(value: unknown): string[] {
	return toList(value, /[\s,;]/);
}
