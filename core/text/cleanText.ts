import { redactText } from './redact';
import { cutText } from '../base/cutJson';
import { sanitize } from './sanitize';

const MAX_BYTES = 4000;
const MAX_READ_LENGTH = 2_000_000;

/** A tool's error text, made fit for the model. Stripping comes first, as it can reveal a secret. */
export function cleanText(text: string): string {
	if (text.length > MAX_READ_LENGTH) return `[cut: ${text.length} characters]`;
	return cutText(redactText(sanitize(text).value as string).trim(), MAX_BYTES);
}
