import { firstSecret } from '../audit/secrets';
import { keyedHash } from '../base/keyed';
import type { Store, Transaction } from '../model/store';
import { listAll } from '../state/listAll';
import { callId } from './callSummary';

// Which calls have which term. A posting is a space, a term's keyed hash and the call's first row.
// New ones are appended to a few fresh pages. Once those are full, their postings are dealt out by
// hash into one new page of each bucket. So a search reads the fresh pages and one bucket in 256.
// The hashes are short, and whoever searches checks each call that they lead to.

interface TermPage {
	id: string;
	bucket: string;
	/** No call in it began after this row. */
	upTo: number;
	postings: string;
}

interface FreshPages {
	count: number;
	length: number;
}

declare module '../model/store' {
	interface Records {
		termPage: TermPage;
	}
}

const HASH_LENGTH = 8;
const FRESH = 'fresh';
const FRESH_PAGE_LENGTH = 6000;
const FRESH_LENGTH = 200_000;
const PAGES_AT_ONCE = 128;

export function termHash(store: Store, term: string): string {
	return keyedHash(firstSecret(store), 'search', term).slice(0, HASH_LENGTH);
}

export const posting = (hash: string, seq: number): string => ` ${hash}${seq.toString(36)}`;
const bucketOf = (hash: string): string => hash.slice(0, 2);
const eachPosting = (postings: string): string[] => postings.split(' ').slice(1);
const seqIn = (one: string): number => parseInt(one.slice(HASH_LENGTH), 36);

function save(tx: Transaction, page: TermPage): void {
	tx.put('termPage', page.id, page, { owner: page.bucket });
}

async function dealOut(tx: Transaction, count: number, upTo: number): Promise<void> {
	const buckets = new Map<string, string>();
	for (let i = 0; i < count; i++) {
		const { id, postings } = (await tx.get('termPage', `${FRESH}/${i}`))!;
		for (const one of eachPosting(postings))
			buckets.set(bucketOf(one), `${buckets.get(bucketOf(one)) ?? ''} ${one}`);
		tx.remove('termPage', id);
	}
	for (const [bucket, postings] of buckets)
		save(tx, { id: `${bucket}/${callId(upTo)}`, bucket, upTo, postings });
}

/** `upTo` is the last row that has been indexed, and must rise from one time to the next. */
export async function addPostings(tx: Transaction, added: string, upTo: number): Promise<void> {
	if (!added) return;
	let { count, length } = ((await tx.get('position', 'terms')) ?? {
		count: 0,
		length: 0,
	}) as FreshPages;
	const last = count > 0 ? await tx.get('termPage', `${FRESH}/${count - 1}`) : undefined;
	const page =
		last && last.postings.length < FRESH_PAGE_LENGTH
			? last
			: { id: `${FRESH}/${count++}`, postings: '' };
	save(tx, { id: page.id, bucket: FRESH, upTo, postings: page.postings + added });
	length += added.length;
	if (length > FRESH_LENGTH) {
		await dealOut(tx, count, upTo);
		count = length = 0;
	}
	tx.put('position', 'terms', { count, length } satisfies FreshPages);
}

/** The first rows, below `before`, of the calls that may have this term. The newest come first. */
export async function* callsWith(
	store: Store,
	term: string,
	before: number,
): AsyncGenerator<number> {
	const hash = termHash(store, term);
	const pattern = new RegExp(`(?<= )${hash}\\w+`, 'g');
	const found = (pages: TermPage[]): number[] =>
		pages.flatMap(({ postings }) => postings.match(pattern)?.map(seqIn) ?? []);
	// Fresh pages first: postings that are dealt out meanwhile are then seen twice, and not missed.
	let waiting = found(await store.list({ kind: 'termPage', owner: FRESH, limit: PAGES_AT_ONCE }));
	for (let [limit, cursor]: [number, string?] = [2]; ; limit = Math.min(8 * limit, PAGES_AT_ONCE)) {
		const pages: TermPage[] = await store.list({
			kind: 'termPage',
			owner: bucketOf(hash),
			cursor,
			limit,
		});
		// A call gains terms as it goes on, so older pages may still hold one that is newer than these.
		const settled = pages.length < limit ? 0 : pages.at(-1)!.upTo;
		const sorted = [...waiting, ...found(pages)].sort((a, b) => b - a);
		for (const seq of sorted) if (seq >= settled && seq < before) yield (before = seq);
		if (settled === 0) return;
		waiting = sorted.filter((seq) => seq < settled);
		cursor = pages.at(-1)!.id;
	}
}

/** Takes postings out, from the buckets of these hashes or else from all. */
export async function dropPostings(
	store: Store,
	isDropped: (hash: string, seq: number) => boolean,
	hashes?: Iterable<string>,
): Promise<void> {
	const kept = ({ postings }: TermPage): string =>
		eachPosting(postings)
			.filter((one) => !isDropped(one.slice(0, HASH_LENGTH), seqIn(one)))
			.reduce((text, one) => `${text} ${one}`, '');
	const rewrite = (ids: string[]): Promise<void> =>
		store.transact(async (tx) => {
			for (const id of ids) {
				const page = await tx.get('termPage', id);
				const postings = page && kept(page);
				if (page && (postings || page.bucket === FRESH)) save(tx, { ...page, postings: postings! });
				else tx.remove('termPage', id);
			}
		});
	const buckets = hashes ? new Set([...hashes].map(bucketOf)) : [undefined];
	for (const owner of [FRESH, ...buckets]) {
		const ids: string[] = [];
		for await (const page of listAll(store, { kind: 'termPage', owner })) {
			if (kept(page) !== page.postings && ids.push(page.id) === PAGES_AT_ONCE)
				await rewrite(ids.splice(0));
		}
		if (ids.length > 0) await rewrite(ids);
	}
}
