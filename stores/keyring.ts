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

/** This process's knowledge of a store's secrets, which any process may change. */
export class Keyring {
	#known: { check: string; secrets: Secrets; chain: Chain };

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
		if (meta.key_check !== this.#known.check) this.#known = this.#read(meta);
		return this.#known.chain;
	};

	#read(meta: Meta): { check: string; secrets: Secrets; chain: Chain } {
		const secrets = secretsFrom(this.source.fitting(meta), meta.retired);
		return { check: meta.key_check, secrets, chain: new Chain(secrets) };
	}
}
