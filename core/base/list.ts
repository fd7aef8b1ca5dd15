/**
 * A list as people give one: text parted by commas, semicolons or line breaks. An array is a list
 * already, so its elements stay whole.
 */
export function toList(value: unknown, separator: RegExp = /[,;\r\n]/): string[] {
	const parts = Array.isArray(value) ? value.flat() : String(value ?? '').split(separator);
	return [...new Set(parts.map((part) => String(part ?? '').trim()).filter(Boolean))];
}

/** OAuth parts scopes by spaces too. */
export function toWords(value: unknown): string[] {
	return toList(value, /[\s,;]/);
}
