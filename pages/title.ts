import type { Titled } from '../core/review';
import { nameInWords } from './names';

/** Such as "Issue refund: Order ID A-17, Amount 750". It is still untrusted text. */
export function titleOf({ tool, summary, headline }: Titled): string {
	if (!headline) return summary;
	const values = headline.map(([name, value]) => `${nameInWords(name)} ${value}`);
	return [nameInWords(tool), values.join(', ')].filter(Boolean).join(': ');
}

/** What a person reads for each key of a list or an object. Keys that would read alike stay as they are. */
export function labelsOf(value: object): string[] {
	const keys = Object.keys(value);
	if (Array.isArray(value)) return keys.map((key) => `${Number(key) + 1}`);
	const labels = keys.map(nameInWords);
	return new Set(labels).size === keys.length ? labels : keys;
}
