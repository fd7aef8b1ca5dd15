import { StoreError, type Secrets } from '../core';
import { Chain, keyCheck, lockRetired } from '../core/operations';
import type { Driver } from './driver';
import type { Group } from './group';
import type { Keyring } from './keyring';
import { anchorOf } from './retention';
import { sight } from './sight';

/** Has a group that is alone commit under the next secret. */
export async function changeSecret(
	driver: Driver,
	keyring: Keyring,
	group: Group,
	sealsUntil: number,
): Promise<void> {
	// No row that the old secret sealed may be left for the new one to sign.
	await driver.pending?.chainAll(keyring.chainOf, group.session);
	const meta = await sight(group.session);
	const anchor = anchorOf(meta, keyring.chainOf(meta));
	const { secret, retired } = keyring.secrets;
	const next: Secrets = {
		secret: keyring.source.next(),
		retired: [...retired, { secret, lastRow: meta.head_seq, sealsUntil }],
	};
	if (next.retired.some((old) => old.secret.equals(next.secret))) {
		throw new StoreError(
			'The store has had this New Secret already. In the Tool Guard credential, put the current secret in Secret and another in New Secret.',
		);
	}
	group.chain = new Chain(next);
	group.upkeep.meta = {
		key_check: keyCheck(next.secret),
		retired: lockRetired(next),
		anchor_seal: anchor.seq > 0 ? group.chain.sealAnchor(anchor) : '',
	};
}
