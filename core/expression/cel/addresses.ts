import { normalizeText } from '../../base/normalizeText';
import { domain } from './text';
import { asText, EvaluationError, type Value } from './values';

const MAX_LINE_LENGTH = 100_000;
const ENTRY = /(?:"[^"\r\n]*"|[^,;\r\n])+/g;
/** `Ann Lee <ann@example.com>`, and the older `ann@example.com (Ann Lee)`. */
const NAME_FIRST = /^(?<name>[^<>]*)<(?<address>[^<>]*)>(?:\s*\((?<note>[^()]*)\))?$/;
const NAME_LAST = /^(?<address>[^\s()]+)\s*\((?<note>[^()]*)\)$/;
/** Some mailer would find an address, a group or a header in such a name, or decode one from it. */
const UNSAFE_IN_NAME = /[@<>\\\p{Cc}]|=\?/u;

function isPlainName(name: string, address: string): boolean {
	// Mail programs repeat the address where they know no name.
	const words = name.toLowerCase().replace(address.toLowerCase(), '');
	const unquoted = name.replace(/"[^"]*"/g, '').replace(/\([^()"]*\)/g, '');
	const isAddress = words.replace(/["'\s]/g, '') === '';
	const shown = normalizeText(isAddress ? words : name, 'NFKC').replaceAll('\t', ' ');
	return !UNSAFE_IN_NAME.test(shown) && !/["():]/.test(unquoted);
}

function addressIn(entry: string): string {
	const parts = (NAME_FIRST.exec(entry) ?? NAME_LAST.exec(entry))?.groups ?? { address: entry };
	const { name = '', note = '' } = parts;
	const address = parts.address.trim();
	if (address.includes('=?') || ![name, note].every((text) => isPlainName(text, address)))
		throw new EvaluationError('a name in the line could be taken for an address');
	domain(address);
	return address.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** Who gets a mail with this To, Cc or Bcc. A line that mailers could read in two ways is an error. */
export function addresses(lines: Value): string[] {
	return [lines ?? []].flat().flatMap((line) => {
		const text = asText(line);
		if (text.length > MAX_LINE_LENGTH) throw new EvaluationError('the line is too long');
		return (text.match(ENTRY) ?? []).flatMap((entry) => entry.trim() || []).map(addressIn);
	});
}
