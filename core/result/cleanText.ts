import { redactText } from '../audit/redact';
import { cutText } from './cutJson';
import { sanitizeText } from './sanitize';

const MAX_BYTES = 1000;

/** A tool's error text, made fit for the model. Stripping comes first, as it can reveal a secret. */
export function cleanText(text: string): string {
	return cutText(redactText(sanitizeText(text)).trim(), MAX_BYTES);
}
