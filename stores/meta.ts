import { StoreError } from '../core';
import { keyCheck } from '../core/operations';
import type { SqlValue } from './driver';

/** The number of migrations that each database has. */
export const FORMAT = 3;
export const MIN_SECRET_LENGTH = 32;

/** The one row that describes a store. */
export interface Meta {
	format: number;
	key_check: string;
	head_seq: number;
	head_mac: string;
	anchor_seq: number;
	anchor_mac: string;
	anchor_seal: string;
	moved_to: string | null;
	/** Tells this store from another. Its copies share it. */
	id: string;
	/** Rises each time a person accepts that the store has forgotten something. */
	epoch: number;
	/** What it has forgotten, until then. */
	doubt: string | null;
	/** The secrets that it had before, encrypted with the current one. */
	retired: string;
}

export function requireMeta<Row extends Meta>(meta: Row | undefined): Row {
	if (!meta?.key_check) {
		throw new StoreError("The store's `meta` table is damaged, or belongs to another program.");
	}
	if (meta.format > FORMAT) {
		throw new StoreError(
			`The store has format ${meta.format}, and this version knows formats up to ${FORMAT}. Update n8n-nodes-tool-guard.`,
		);
	}
	return meta;
}

export function secretFits(meta: Meta, secret: Buffer): boolean {
	return meta.key_check === keyCheck(secret);
}

export function setColumns(values: Partial<Meta>): [sql: string, values: SqlValue[]] {
	const columns = Object.keys(values).map((name) => `${name} = ?`);
	return [`UPDATE @meta SET ${columns.join(', ')}`, Object.values(values)];
}
