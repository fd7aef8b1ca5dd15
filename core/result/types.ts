import type { Json } from '../json';
import type { Denial } from '../refusal';

/**
 * What became of a side effect. `refused` and `transient` mean that there certainly was no effect;
 * every doubt is `ambiguous`.
 */
export type Outcome =
	| { kind: 'success'; body: Json }
	| {
			kind: 'refused' | 'transient' | 'ambiguous';
			detail: string;
			retryAfterSeconds?: number;
			/** It ended without an error, and gave no item. */
			empty?: boolean;
			/** The service said that there is no such record. */
			notFound?: boolean;
	  };

export type CheckStatus = 'passed' | 'failed' | 'skipped' | 'inconclusive';

export type Checks = Record<
	'output' | 'effect' | 'tenant' | 'sanitizer' | 'attestation',
	CheckStatus
>;

export interface Inspection {
	checks: Checks;
	/** The first failed check. A quarantine counts as one. */
	denial?: Denial;
	/** Capped, redacted and sanitized. With a denial it is for a reviewer, never for the model. */
	result: Json;
	/** For the audit log: what was dropped, redacted, removed or flagged. Holds no value. */
	notes: string[];
	/** Tells the model what was removed or flagged. Absent if the result is as the tool gave it. */
	notice?: string;
}
