import { createHmac, createSecretKey, hkdfSync, type KeyObject } from 'node:crypto';
import type { JsonObject } from '../base/json';
import type { AuditHead, AuditRow } from '../model/auditRow';
import type { Secrets } from '../model/store';
import { entryText } from './entry';
import { splitEntry, splitOlderEntry } from './personalPart';

/** What row 1 follows. */
export const CHAIN_START: AuditHead = Object.freeze({ seq: 0, mac: '0'.repeat(64) });

/** A key that no other use of the store's secret shares. */
function keyOf(secret: Buffer): KeyObject {
	return createSecretKey(Buffer.from(hkdfSync('sha256', secret, '', 'tool-guard audit chain', 32)));
}

function mac(key: KeyObject, text: string): string {
	return createHmac('sha256', key).update(text).digest('hex');
}

/** Tells a secret from another without giving it away. */
export function keyCheck(secret: Buffer): string {
	return mac(keyOf(secret), 'key check');
}

/** The MACs of one log. Each row is under the secret that the store had when it was written. */
export class Chain {
	readonly #keys: Array<{ key: KeyObject; lastRow: number }>;

	constructor({ secret, retired }: Secrets) {
		this.#keys = [...retired, { secret, lastRow: Infinity }].map((one) => ({
			key: keyOf(one.secret),
			lastRow: one.lastRow,
		}));
	}

	next(previous: AuditHead, timestamp: string, text: string): AuditHead {
		const seq = previous.seq + 1;
		const { key } = this.#keys.find(({ lastRow }) => !(seq > lastRow))!;
		return { seq, mac: mac(key, `row\n${previous.mac}\n${seq}\n${timestamp}\n${text}`) };
	}

	follows(previous: AuditHead, row: AuditRow): boolean {
		// Nothing in a row says which release wrote it.
		return [splitEntry, splitOlderEntry].some((split) => {
			const { open, personal } = split(row);
			const next = this.next(previous, row.timestamp, entryText(open));
			const isWhole = !personal || this.digest(personal) === row.details.digest;
			return row.seq === next.seq && row.mac === next.mac && isWhole;
		});
	}

	/** Stands for a row's personal part in its MAC. */
	digest(personal: JsonObject): string {
		return mac(this.#keys[0].key, `personal\n${JSON.stringify(personal)}`).slice(0, 32);
	}

	/** Proves that retention, and nobody else, removed the rows up to `anchor`. */
	sealAnchor(anchor: AuditHead): string {
		return this.#mac(`anchor\n${anchor.mac}\n${anchor.seq}`);
	}

	/** Proves who wrote a row that is committed, and has no place in the chain yet. */
	sealPending(time: number, text: string): string {
		return this.#mac(`pending\n${time}\n${text}`);
	}

	#mac(text: string): string {
		return mac(this.#keys.at(-1)!.key, text);
	}
}
