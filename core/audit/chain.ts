import { createHmac, createSecretKey, hkdfSync, type KeyObject } from 'node:crypto';
import type { JsonObject } from '../base/json';
import type { AuditHead, AuditRow } from '../model/auditRow';
import { entryText } from './entry';
import { splitDetails } from './personalPart';

/** What row 1 follows. */
export const CHAIN_START: AuditHead = Object.freeze({ seq: 0, mac: '0'.repeat(64) });

/** The MACs of one log, under a key that no other use of the store's secret shares. */
export class Chain {
	readonly #key: KeyObject;

	constructor(secret: Buffer) {
		this.#key = createSecretKey(
			Buffer.from(hkdfSync('sha256', secret, '', 'tool-guard audit chain', 32)),
		);
	}

	next(previous: AuditHead, timestamp: string, text: string): AuditHead {
		const seq = previous.seq + 1;
		return { seq, mac: this.#mac(`row\n${previous.mac}\n${seq}\n${timestamp}\n${text}`) };
	}

	follows(previous: AuditHead, row: AuditRow): boolean {
		const { digest } = row.details;
		const { open, personal } =
			digest === undefined ? { open: row.details } : splitDetails(row.details);
		const { seq, mac } = this.next(previous, row.timestamp, entryText({ ...row, details: open }));
		return row.seq === seq && row.mac === mac && (!personal || this.digest(personal) === digest);
	}

	/** Stands for a row's personal part in its MAC. */
	digest(personal: JsonObject): string {
		return this.#mac(`personal\n${JSON.stringify(personal)}`).slice(0, 32);
	}

	/** Proves that retention, and nobody else, removed the rows up to `anchor`. */
	sealAnchor(anchor: AuditHead): string {
		return this.#mac(`anchor\n${anchor.mac}\n${anchor.seq}`);
	}

	/** Tells this secret from another without giving it away. */
	keyCheck(): string {
		return this.#mac('key check');
	}

	#mac(text: string): string {
		return createHmac('sha256', this.#key).update(text).digest('hex');
	}
}
