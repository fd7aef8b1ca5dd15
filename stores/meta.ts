import { StoreError } from '../core';
import { Chain } from '../core/operations';

/** The number of migrations that each database has. */
export const FORMAT = 1;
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
}

export function requireMeta(meta: Meta | undefined): Meta {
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
	return meta.key_check === new Chain(secret).keyCheck();
}
