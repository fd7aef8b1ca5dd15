import { StoreError } from '../../core';
import type { SecretSource } from '../keyring';
import { secretFits, type Meta } from '../meta';
import { secretOf, type PostgresSettings } from './settings';

/** A credential's Secret and New Secret. The store opens with either, so a change stops no worker. */
export class CredentialSecrets implements SecretSource {
	readonly #schema: string;
	readonly #secret: Buffer;
	readonly #new: Buffer | undefined;

	constructor(settings: PostgresSettings) {
		const { newSecret = '' } = settings;
		this.#schema = settings.schema.trim();
		this.#secret = secretOf(settings);
		this.#new = newSecret.trim() ? secretOf({ secret: newSecret }) : undefined;
	}

	/** What a new store is made with. */
	get first(): Buffer {
		return this.#secret;
	}

	get announced(): Buffer | undefined {
		return this.#new;
	}

	fitting(meta: Meta): Buffer {
		const found = [this.#secret, this.#new].find((secret) => secret && secretFits(meta, secret));
		if (found) return found;
		throw new StoreError(
			`The store in schema \`${this.#schema}\` has another secret. Enter that secret, or choose another schema for a new store.`,
		);
	}

	next(): Buffer {
		if (this.#new) return this.#new;
		throw new StoreError(
			'There is no new secret to change to. First fill in New Secret in every Tool Guard credential for this store.',
		);
	}
}
