import { ConfigurationError } from '../base/errors';
import { fingerprint } from '../base/json';
import type { Store } from '../model/store';
import type { AllowedAddresses } from '../state/allowedAddresses';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { recordAction, type Account } from './operatorRow';

/** One "don't ask again", as an operator sees it. */
export interface AllowedAddress extends Omit<AllowedAddresses, 'addresses'> {
	address: string;
	by: string;
	at: number;
}

const idOf = (list: string, address: string): string =>
	`${list}-${fingerprint(address).slice(0, 16)}`;

/** In the order of their ids, from `first` on. */
export async function* listAllowedAddresses(
	store: Store,
	first = '',
): AsyncIterable<AllowedAddress> {
	for await (const { addresses, id, ...whose } of listAll(store, { kind: 'allowedAddresses' })) {
		const rows = addresses.map(({ text, by, at }) => ({
			id: idOf(id, text),
			address: text,
			...whose,
			by,
			at,
		}));
		yield* rows.filter((row) => row.id >= first).sort((a, b) => (a.id < b.id ? -1 : 1));
	}
}

/** The next call to that address asks again. */
export async function withdrawAddress(
	guard: GuardContext,
	id: string,
	account: Account,
): Promise<void> {
	await inTransaction(guard, async (txn) => {
		const list = await txn.tx.get('allowedAddresses', id.split('-')[0]);
		const gone = list?.addresses.find(({ text }) => idOf(list.id, text) === id);
		if (!list || !gone)
			throw new ConfigurationError(
				'No such address is allowed',
				'It may have been withdrawn already.',
			);
		const addresses = list.addresses.filter((one) => one !== gone);
		if (addresses.length > 0) txn.tx.put('allowedAddresses', list.id, { ...list, addresses });
		else txn.tx.remove('allowedAddresses', list.id);
		const whose = { acting_user: list.user, tenant_id: list.tenant };
		// As a message, so that it is erased with the person.
		recordAction(
			txn,
			{ event: 'address', outcome: 'withdrawn', ...whose, details: { message: gone.text } },
			account,
		);
	});
}
