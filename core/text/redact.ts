import type { Json } from '../base/json';
import { cutJson } from '../base/cutJson';
import { rewriteJson } from '../base/rewriteJson';
import { hideDeclaredFields, isDeclared } from './declaredPaths';
import { isSecretField, labelOf } from './secrets/fields';
import { hideSecrets, type Reader } from './secrets/inText';
import { cutOpaqueParts } from './secrets/links';
import { REDACTED } from './secrets/marker';

export { REDACTED };

const AUDIT_BYTES = 4096;
/** Far more than an audit row keeps, so that a value split by this cut is not in the row. */
export const SEARCHED_BYTES = 65_536;

function redactFor(reader: Reader, value: Json, paths: string[]): Json {
	return rewriteJson(value, {
		text: (text, path, parents) =>
			hideSecrets(hideDeclaredFields(text, paths), reader, () => labelOf(path, parents)),
		replace: (field, path, parents) =>
			isDeclared(path, paths) || isSecretField(field, path, parents) ? REDACTED : undefined,
	});
}

/** A copy without declared paths, secret fields, and secrets inside texts, keys and links. */
export function redact(value: Json, paths: string[] = []): Json {
	return redactFor('record', value, paths);
}

export function redactText(text: string): string {
	return redact(text) as string;
}

/** The same, except that a signed link stays whole: a tool may exist to return it. */
export function redactForModel(value: Json, paths: string[] = []): Json {
	return redactFor('model', value, paths);
}

/** Without the declared paths alone. */
export function redactDeclared(value: Json, paths: string[]): Json {
	return rewriteJson(value, {
		text: (text) => hideDeclaredFields(text, paths),
		replace: (_, path) => (isDeclared(path, paths) ? REDACTED : undefined),
	});
}

export function forAudit(value: Json, paths: string[] = []): Json {
	const redacted = redact(value, paths);
	const text = JSON.stringify(redacted) ?? '';
	// Most are short, and hold no link, not even in JSON within a text.
	if (Buffer.byteLength(text) <= AUDIT_BYTES && !/:\/\/|\\/.test(text)) return redacted;
	const searched = cutJson(redacted, SEARCHED_BYTES);
	return cutJson(rewriteJson(searched, { text: cutOpaqueParts }), AUDIT_BYTES);
}
