import { auditRows } from '../audit/auditPages';
import { personKeyId } from '../audit/personalPart';
import { ConfigurationError } from '../base/errors';
import { isUpgraded } from '../identity/olderFormats';
import { senderOf } from '../model/caller';
import { aliasOf, erasedId, isErasedId, isUser } from '../model/erasable';
import type { Records, Store } from '../model/store';
import { decideEach, inTransaction, type DecisionTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { listAll } from '../state/listAll';
import { foldedName, STOPS } from '../state/stops';
import { fieldRefusals, uncountField } from './callCounts';
import { seqOf } from './callSummary';
import { personalTerms } from './callTerms';
import { eraseApproval, eraseClaim } from './eraseRecords';
import { indexCalls } from './indexCalls';
import { allCalls } from './listCalls';
import { OpenRecords } from './openRecords';
import { checkLength, recordAction, type Account } from './operatorRow';
import { dropPostings, termHash } from './termIndex';

const BATCH = 100;
const TENANTS_READ = 1000;

export interface Person {
	user: string;
	/** Absent: in every tenant that the store knows them in. */
	tenant?: string;
}

export interface Erased {
	user: string;
	tenants: string[];
	calls: number;
	claims: number;
	approvals: number;
	cases: number;
	heldResults: number;
	allowedAddresses: number;
	/** Rows that an earlier release wrote. They keep the user's ID, and cannot change. */
	rowsNotErased: number;
}

type IsTheirs = (owner: Partial<Person>) => boolean;
type Owned = 'claim' | 'approval' | 'case' | 'heldResult' | 'allowedAddresses' | 'nearLimit';

/** Takes their calls out of search, and the fields that they named out of the counts. Gives how many. */
async function unlistCalls(store: Store, user: string, isTheirs: IsTheirs): Promise<number> {
	await indexCalls(store);
	const [seqs, terms] = [new Set<number>(), new Set<string>()];
	const refusals: ReturnType<typeof fieldRefusals> = [];
	for await (const call of allCalls(store, { user })) {
		if (!isTheirs(call)) continue;
		seqs.add(seqOf(call.id));
		for (const term of personalTerms(call)) terms.add(term);
		refusals.push(...fieldRefusals(call));
	}
	await store.transact(async (tx) => {
		const records = new OpenRecords(tx);
		for (const refusal of refusals) await uncountField(records, refusal);
		records.save();
	});
	const hashes = new Set([...terms].map((term) => termHash(store, term)));
	await dropPostings(store, (hash, seq) => seqs.has(seq) && hashes.has(hash), hashes);
	return seqs.size;
}

/** A stop on them stays on. Gives the names that it was made under. */
async function renameStops({ tx }: DecisionTransaction, user: string): Promise<string[]> {
	const stops = (await tx.get(STOPS.kind, STOPS.id))?.stops ?? [];
	const theirs = stops.filter(
		({ scope, name }) => scope === 'user' && foldedName(name) === foldedName(user),
	);
	const names = theirs.map(({ name }) => name);
	for (const stop of theirs) Object.assign(stop, { name: erasedId(user), reason: '' });
	if (theirs.length > 0) tx.put(STOPS.kind, STOPS.id, { stops });
	return names;
}

/** Removes the keys of their rows, and of rows that were written about them after an earlier erasure. */
async function removeKeys(guard: GuardContext, user: string, tenants: string[]): Promise<void> {
	const erasedThrough = (await guard.store.auditBounds()).head.seq;
	await inTransaction(guard, async (txn) => {
		const remove = (tenant: string, name: string): void => {
			const left = { user: erasedId(user), tenant, erasedThrough };
			txn.tx.put('personKey', personKeyId(tenant, aliasOf(name)), left);
			txn.tx.remove('personKey', personKeyId(tenant, name));
		};
		for (const tenant of tenants) for (const name of [user, erasedId(user)]) remove(tenant, name);
		// A stop's rows have no tenant.
		for (const name of [user, ...(await renameStops(txn, user))]) remove('', name);
	});
}

async function olderRows(store: Store, { user, tenant }: Person): Promise<number> {
	if (!(await isUpgraded(store))) return 0;
	const rows = auditRows(store, { where: { acting_user: user, tenant_id: tenant } });
	let count = 0;
	while (!(await rows.next()).done) count++;
	return count;
}

/** Removes one user's ID, and what they sent and got. Their keys stay, so a paid call is still a duplicate. */
export async function erasePerson(
	guard: GuardContext,
	{ user, tenant }: Person,
	{ by, reason }: Account,
): Promise<Erased> {
	const { store } = guard;
	checkLength(by, reason);
	if (!user || isErasedId(user))
		throw new ConfigurationError('No user is named', 'Give the user as the log shows it.');
	const known = new Set<string>();
	const isTheirs: IsTheirs = (one) =>
		isUser(one.user ?? '', user) &&
		one.tenant === (tenant ?? one.tenant) &&
		Boolean(known.add(one.tenant ?? ''));

	async function each<Kind extends Owned>(
		kind: Kind,
		ownerOf: (stored: Records[Kind]) => Person,
		erase: (txn: DecisionTransaction, id: string) => Promise<void> = async ({ tx }, id) =>
			tx.remove(kind, id),
	): Promise<number> {
		const ids: string[] = [];
		for await (const stored of listAll(store, { kind })) {
			if (isTheirs(ownerOf(stored))) ids.push('id' in stored ? stored.id : stored.key);
		}
		for (let from = 0; from < ids.length; from += BATCH)
			await decideEach(guard, ids.slice(from, from + BATCH), erase);
		return ids.length;
	}

	const counts = {
		// First, as ending a request writes rows.
		approvals: await each('approval', ({ call }) => call.caller, eraseApproval),
		claims: await each('claim', ({ call }) => call.caller, eraseClaim),
		cases: await each('case', (recorded) => recorded),
		heldResults: await each('heldResult', ({ call }) => call.caller),
		allowedAddresses: await each('allowedAddresses', (list) => list),
		calls: await unlistCalls(store, user, isTheirs),
	};
	await each('nearLimit', (near) => near);
	const keys = await store.list({ kind: 'personKey', cursor: aliasOf(user), limit: TENANTS_READ });
	keys.forEach(isTheirs);
	if (known.size === 0) {
		throw new ConfigurationError(
			`The store knows no user "${user}"`,
			'Give the user exactly as the log shows it.',
		);
	}
	await removeKeys(guard, user, [...known]);

	const details = { ...counts, rowsNotErased: await olderRows(store, { user, tenant }) };
	const tenants = [...known].filter((name) => name || known.size === 1);
	const id = senderOf({ user }).replace(
		/[^\p{L}\p{N}]/gu,
		(sign) => `\\u{${sign.codePointAt(0)!.toString(16)}}`,
	);
	const nameless = id
		? reason.replace(new RegExp(`(?<!\\w)${id}(?!\\w)`, 'giu'), '[erased]')
		: reason;
	await inTransaction(guard, async (txn) => {
		for (const name of tenants) {
			const whose = { acting_user: erasedId(user), tenant_id: name };
			recordAction(
				txn,
				{ event: 'erase', outcome: 'erased', ...whose, details },
				{ by, reason: nameless },
			);
		}
	});
	await store.emptyJournal();
	return { user, tenants, ...details };
}
