import type { Json, JsonObject } from '../base/json';
import type { Issue } from '../model/refusal';

export type Schema = JsonObject | boolean;

export interface ContractOptions {
	strict: boolean;
	dropNulls: boolean;
	/** Drops empty text too. */
	dropEmpty?: boolean;
	/** Dotted path, with `*` for each item of an array, to the names of its normalizers. */
	normalize: Record<string, string[]>;
	/** Paths whose values a message must never echo. */
	redact: string[];
}

export type Checked = { ok: true; value: Json } | { ok: false; issues: Issue[]; message: string };

export interface Contract {
	/** The schema as enforced, with strictness written out. */
	readonly schema: Schema;
	readonly warnings: string[];
	/** What probably does not mean what its author meant. Each is a warning too. */
	readonly likelyMistakes: ContractError[];
	/** Validates, normalizes and validates again. Never throws, and never changes `value`. */
	check(value: Json): Checked;
	/** A copy without the fields that the schema does not declare, and the paths of those. */
	dropUndeclared(value: Json): { value: Json; dropped: string[] };
	/** The fields declared at a path (`*` for array items); undefined if any name could be there. */
	fieldsAt(path: string[]): string[] | undefined;
}

/** A schema or normalizer that cannot be enforced. */
export class ContractError extends Error {
	override name = 'ContractError';

	constructor(
		message: string,
		/** Where the mistake is: keys from the root of the schema, or `['normalize', path]`. */
		readonly location: Array<string | number> = [],
	) {
		super(message);
	}
}
