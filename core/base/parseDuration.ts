const UNIT_MS: Record<string, number> = {
	ms: 1,
	s: 1000,
	m: 60_000,
	h: 3_600_000,
	d: 86_400_000,
	w: 604_800_000,
};
const PART = /(\d{1,12}(?:\.\d{1,9})?) ?(ms|[smhdw]) ?/gy;

/** Milliseconds in text such as `90s`, `1h30m` or `30d`; undefined for anything else. */
export function parseDuration(text: string): number | undefined {
	// A capital M could be months.
	if (text.includes('M')) return undefined;
	const clean = text.trim().toLowerCase();
	let [ms, length] = [0, 0];
	for (const [part, amount, unit] of clean.matchAll(PART)) {
		ms += Number(amount) * UNIT_MS[unit];
		length += part.length;
	}
	return length > 0 && length === clean.length ? Math.round(ms) : undefined;
}
