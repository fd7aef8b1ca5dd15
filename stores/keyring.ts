import type { Secrets } from '../core';
import { Chain, secretsFrom } from '../core/operations';
import type { Meta } from './meta';

/** Where a store's secret is kept. */
export interface SecretSource {
	/** The one that the store has now. Throws if it is not here. */
	fitting(meta: Meta): Buffer;
	/** A new one, which `fitting` will find once the store has it. */
	next(): Buffer;
	/** The next one, if it is known before the change. */
	readonly announced?: Buffer;
}

interface Known {
	meta: Meta;
	secrets: Secrets;
	chain: Chain;
}

/** This process's knowledge of a store's secrets, which any process may change. */
export class Keyring {
	#known: Known;

	constructor(
		readonly source: SecretSource,
		meta: Meta,
	) {
		this.#known = this.#read(meta);
	}

	get secrets(): Secrets {
		return this.#known.secrets;
	}

	readonly chainOf = (meta: Meta): Chain => {
		const known = this.#known;
		if (meta.key_check === known.meta.key_check) return known.chain;
		const found = this.#read(meta);
		// A reading from before a change may arrive after one from since.
		const isStale =
			found.secrets.retired.length < known.secrets.retired.length && meta.epoch <= known.meta.epoch;
		if (!isStale) this.#known = found;
		return found.chain;
	};

	#read(meta: Meta): Known {
		const secrets = secretsFrom(this.source.fitting(meta), meta.retired);
		return { meta, secrets, chain: new Chain(secrets) };
	}
}
