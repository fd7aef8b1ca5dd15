import { decryptToken, encryptToken } from '../base/keyed';
import type { RetiredSecret, Secrets } from '../model/store';

type Written = Omit<RetiredSecret, 'secret'> & { secret: string };

/** Keys the hashes that are compared over time, so that a change of secret changes none of them. */
export function firstSecret({ secret, retired }: Secrets): Buffer {
	return retired[0]?.secret ?? secret;
}

/** The retired secrets, as text that only the current one opens. Empty if there are none. */
export function lockRetired({ secret, retired }: Secrets): string {
	const written = retired.map((one): Written => ({ ...one, secret: one.secret.toString('hex') }));
	return retired.length > 0 ? encryptToken(secret, 'retired', '', written) : '';
}

/** Text that does not open counts as none, so the rows of the earlier secrets fail verification. */
export function secretsFrom(secret: Buffer, locked = ''): Secrets {
	const written = (locked && decryptToken<Written[]>(secret, 'retired', '', locked)) || [];
	return {
		secret,
		retired: written.map((one) => ({ ...one, secret: Buffer.from(one.secret, 'hex') })),
	};
}
