const MAX_LENGTH = 64;
const MAX_ITEMS = 20;

/** Untrusted text, short enough to repeat in a message. */
export function clip(text: string, length: number = MAX_LENGTH): string {
	const kept = text.length > length ? `${text.slice(0, length)}…` : text;
	return Buffer.from(kept).toString();
}

export function quote(value: unknown): string {
	return typeof value === 'string' ? JSON.stringify(clip(value)) : clip(JSON.stringify(value));
}

export function quoteAll(values: readonly unknown[]): string {
	const more = values.length > MAX_ITEMS ? ` and ${values.length - MAX_ITEMS} more` : '';
	return values.slice(0, MAX_ITEMS).map(quote).join(', ') + more;
}

export function dotted(path: ReadonlyArray<string | number>): string {
	return clip(path.map((step) => clip(String(step))).join('.'), 512);
}
