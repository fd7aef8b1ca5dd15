import { ConfigurationError } from '../base/errors';
import { domain } from '../expression/cel/text';
import { pathSteps } from './fieldPath';
import { typedList, unquoted } from './typed';

/** `CC`, `bccList`, `Cc_Email`, `ccRecipients` and the like. */
const COPIES = '(?i)^b?cc[_ -]?(list|e?-?mails?|address(es)?|recipients?)?$';

/** An argument after the first may be left out. `in`, unlike `has`, lets a misspelt name be found. */
function addressesIn(field: string, position: number): string {
	const [root, ...steps] = pathSteps(field);
	const isOptional = position > 0 && root === 'args' && steps.length === 1;
	const found = `addresses(${field})`;
	return isOptional ? `(${JSON.stringify(steps[0])} in args ? ${found} : [])` : found;
}

/** CEL for the addresses in these fields, and in any Cc or Bcc that the form's author forgot. */
export function recipients(fields: string[]): string {
	const copies = `args.map(name, name.matches("${COPIES}") && kind(args[name]) != "boolean", addresses(args[name]))`;
	return `(${fields.map(addressesIn).join(' + ')} + flatten(${copies}))`;
}

function typedDomain(entry: string, what: string): string {
	const name = (unquoted(entry) ?? entry).replace(/^\*?@/, '');
	try {
		if (/^[^.]+\.[^.]/.test(name)) return domain(`name@${name}`);
	} catch {
		// The error below says more.
	}
	throw new ConfigurationError(
		`${what} has "${entry}", which is not a domain`,
		'Write what follows the @, such as example.com. List each subdomain too.',
	);
}

export function outsideDomains(list: string, typed: string, what: string): string {
	const entries = typedList(typed).flatMap((entry) => entry.split(/\s+/));
	if (entries.length === 0)
		throw new ConfigurationError(`${what} is empty`, 'List your domains, such as example.com.');
	const domains = entries.map((entry) => typedDomain(entry, what));
	return `${list}.exists(address, !(domain(address) in ${JSON.stringify(domains)}))`;
}

export function unwrittenAddress(list: string): string {
	return `!trusted(${list})`;
}
