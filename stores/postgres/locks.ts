import { crc32 } from 'node:zlib';

/** Keys share these, as PostgreSQL has room for only so many locks. */
const KEY_LOCKS = 64;
const WHOLE_STORE = -1;

export type Lock = [number: number, exclusive: boolean];

/** In order, so that no two commits wait for each other. */
export function locksFor(read: Iterable<string>[], written: Iterable<string>[]): Lock[] {
	const locks = new Map([[WHOLE_STORE, false]]);
	for (const names of read) for (const name of names) locks.set(crc32(name) % KEY_LOCKS, false);
	for (const names of written) for (const name of names) locks.set(crc32(name) % KEY_LOCKS, true);
	return [...locks].sort(([a], [b]) => a - b);
}

/** Waits for the commits that are under way, and keeps new ones out. A read-only server refuses it. */
export function lockWholeStore(schema: string): string {
	// In hex, as the name may hold the marks that are replaced in a statement.
	const name = `convert_from(decode('${Buffer.from(schema).toString('hex')}', 'hex'), 'UTF8')`;
	return `SELECT pg_advisory_xact_lock(hashtext(${name}), ${WHOLE_STORE}); SELECT FROM @meta FOR KEY SHARE`;
}
