/** No writing stacks more marks than this (UAX #15, Stream-Safe Text Format). */
const MARK_RUN = /[\p{M}\uFF9E\uFF9F]{30}(?=[\p{M}\uFF9E\uFF9F])/gu;

/** As `String.normalize`, which sorts a run of combining marks in quadratic time. A longer run is sorted in parts. */
export function normalizeText(text: string, form: 'NFC' | 'NFKC' | 'NFKD'): string {
	let [normal, from] = ['', 0];
	for (const { index, 0: run } of text.matchAll(MARK_RUN)) {
		normal += text.slice(from, (from = index + run.length)).normalize(form);
	}
	return normal + text.slice(from).normalize(form);
}
