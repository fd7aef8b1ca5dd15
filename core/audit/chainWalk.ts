import type { Secrets } from '../model/store';
import { Chain } from './chain';
import type { AuditHead, AuditRow } from '../model/auditRow';

/** `rows` counts the rows that passed. */
export type Verification =
	| { ok: true; rows: number; head: AuditHead }
	| { ok: false; rows: number; seq: number; problem: string };

/** Checks rows one after another. Each method gives the failure that it finds, if any. */
export class ChainWalk {
	readonly #chain: Chain;
	#rows = 0;

	constructor(
		secrets: Secrets,
		/** The last row that is known to be sound. */
		public position: AuditHead,
		private readonly expectedHead?: AuditHead,
	) {
		this.#chain = new Chain(secrets);
	}

	step(row: AuditRow): Verification | undefined {
		const seq = this.position.seq + 1;
		if (row.seq !== seq) return this.failure(seq, `Row ${seq} is missing or out of place.`);
		if (!this.#chain.follows(this.position, row)) {
			return this.failure(seq, `Row ${seq} was changed or moved, or made with another secret.`);
		}
		const failure = this.moveTo({ seq, mac: row.mac });
		this.#rows++;
		return failure;
	}

	moveTo(position: AuditHead): Verification | undefined {
		this.position = position;
		const { seq, mac } = position;
		return this.expectedHead?.seq === seq && this.expectedHead.mac !== mac
			? this.failure(seq, `Row ${seq} is not the head that was exported: the log was rewritten.`)
			: undefined;
	}

	/** `storedHead` is where the store says that its log ends. */
	finish(storedHead: AuditHead = this.position): Verification {
		const { seq, mac } = this.position;
		const end = Math.max(storedHead.seq, this.expectedHead?.seq ?? 0);
		if (seq < end) {
			return this.failure(seq + 1, `The log should reach row ${end}, and ends at row ${seq}.`);
		}
		if (seq === storedHead.seq && mac !== storedHead.mac) {
			return this.failure(seq, `Row ${seq} is not the head that the store recorded.`);
		}
		return { ok: true, rows: this.#rows, head: this.position };
	}

	failure(seq: number, problem: string): Verification {
		return { ok: false, rows: this.#rows, seq, problem };
	}
}
