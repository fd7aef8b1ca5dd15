import { fingerprint } from '../base/json';
import { isSamePhone } from '../conversation/phones';
import { skeleton } from '../conversation/values';
import type { Call } from '../model/call';
import type { Stray } from '../model/trace';
import type { DecisionTransaction } from './decisionTransaction';

type Place = Pick<Stray, 'kind' | 'text'>;

/** The addresses for which a person said "don't ask again", for one caller under one policy. */
export interface AllowedAddresses extends Pick<Call, 'policy' | 'environment' | 'testRun'> {
	id: string;
	user: string;
	tenant: string;
	addresses: Array<Place & { by: string; at: number }>;
}

declare module '../model/store' {
	interface Records {
		allowedAddresses: AllowedAddresses;
	}
}

/** The oldest are forgotten, and asked about again. */
const MAX_ADDRESSES = 500;

function isSamePlace(one: Place, other: Place): boolean {
	if (one.kind !== other.kind) return false;
	if (one.kind === 'phone') return isSamePhone(one.text, other.text);
	const isExact = one.kind === 'address' || one.kind === 'link';
	return isExact ? one.text === other.text : skeleton(one.text) === skeleton(other.text);
}

async function listFor({ tx }: DecisionTransaction, call: Call): Promise<AllowedAddresses> {
	const {
		policy,
		environment,
		testRun,
		caller: { user, tenant },
	} = call;
	const whose = { policy, environment, testRun, user, tenant };
	const id = fingerprint(whose);
	return (await tx.get('allowedAddresses', id)) ?? { id, ...whose, addresses: [] };
}

/** Tells whether a person has allowed a place for this call's caller. */
export async function allowedAddresses(
	txn: DecisionTransaction,
	call: Call,
): Promise<(place: Place) => boolean> {
	const { addresses } = await listFor(txn, call);
	return (place) => addresses.some((allowed) => isSamePlace(allowed, place));
}

export async function allowAddresses(
	txn: DecisionTransaction,
	call: Call,
	places: Place[],
	by: string,
): Promise<void> {
	const list = await listFor(txn, call);
	const added = places.map(({ kind, text }) => ({ kind, text, by, at: txn.tx.now }));
	const others = list.addresses.filter((one) => !places.some((place) => isSamePlace(one, place)));
	txn.tx.put('allowedAddresses', list.id, {
		...list,
		addresses: [...added, ...others].slice(0, MAX_ADDRESSES),
	});
}
