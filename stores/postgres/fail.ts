import { messageOf, StoreError } from '../../core';
import { storeFailure } from '../storeFailure';

/** What to do about the failures that a first set-up meets, by their code or wording. */
const ADVICE: Array<[RegExp, string]> = [
	[/does not support SSL/, 'Turn TLS on in the server, or set TLS to Off on a network you trust.'],
	[/no encryption|SSL off/, 'The server may require TLS.'],
	[
		/SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)/,
		"Give the certificate of the server's authority as CA Certificate.",
	],
	[
		/ECONNREFUSED/,
		'Check that it runs at this host and port. In Docker, localhost is the container.',
	],
	[/permission denied for database/, 'Create the schema, with this user as its owner.'],
];

export function fail(error: unknown): never {
	const failure = storeFailure(error, 'The PostgreSQL store');
	const signs = `${(error as { code?: string }).code} ${messageOf(error)}`;
	const advice = failure !== error && ADVICE.find(([sign]) => sign.test(signs));
	throw advice ? new StoreError(`${failure.message}. ${advice[1]}`, { cause: error }) : failure;
}
