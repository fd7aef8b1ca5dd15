/** Whoever set up the workflow or the registry must change something; `help` says what. */
export class ConfigurationError extends Error {
	override name = 'ConfigurationError';

	constructor(
		message: string,
		readonly help?: string,
	) {
		super(message);
	}

	get inOneText(): string {
		const parts = this.help ? [this.message, this.help] : [this.message];
		return parts.map((part) => part.replace(/(?<![.?])$/, '.')).join(' ');
	}
}

/** The store could not be read or written, so nothing was decided. */
export class StoreError extends Error {
	override name = 'StoreError';
}

/** The store has forgotten something, and takes no transactions until a person has dealt with it. */
export class StoreInDoubt extends StoreError {}

export function messageOf(error: unknown): string {
	const message = (error as { message?: unknown } | null | undefined)?.message;
	return typeof message === 'string' ? message : String(error);
}
