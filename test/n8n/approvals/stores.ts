import type { N8nClient } from '../../../harness/n8n/n8nClient';
import type { Credential } from '../../../harness/n8n/workflow';
import { KINDS, useBackends } from '../../stores/backends';

export { KINDS };
export type Kind = (typeof KINDS)[number];

/** Gives a test file what puts a node on either store: its parameters, and its settings. */
export function useStores(n8n: N8nClient) {
	const backends = useBackends();
	let postgres: Promise<Credential> | undefined;
	return async (kind: Kind) => {
		if (kind === 'embedded') return { parameters: {}, settings: undefined, credential: undefined };
		const data = { registrySource: 'none', store: 'postgres', ...backends.settings() };
		const credential = await (postgres ??= n8n.createCredential('toolGuardApi', data));
		const settings = { credentials: [credential] };
		return { parameters: { store: 'credential' }, settings, credential };
	};
}
