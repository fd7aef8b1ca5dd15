import { stringify } from 'yaml';
import type { Store } from '../model/store';
import { loadDocument } from '../state/documents';
import type { PolicyAdditions } from '../forms/policyForm';
import { documentWith } from '../registry/documentWith';
import { storedRegistry } from '../state/toolOf';
import { listAll } from '../state/listAll';

/** The recorded cases, oldest first, as input for `tool-guard check`. */
export class CaseExport {
	count = 0;
	#newestRegistry = '';
	#newestAdditions: string[] = [];

	constructor(
		readonly store: Store,
		readonly only: { tenant?: string; workflow?: string } = {},
	) {}

	async *lines(): AsyncGenerator<string> {
		await this.store.prune();
		for await (const found of listAll(this.store, { kind: 'case' })) {
			const { call, caller, facts, conversation, node, now, expect, result, recorded } = found;
			const { tenant = found.tenant, workflow = recorded.workflow } = this.only;
			if (tenant !== found.tenant || workflow !== recorded.workflow) continue;
			this.count++;
			if (recorded.registry !== this.#newestRegistry) this.#newestAdditions = [];
			this.#newestRegistry = recorded.registry;
			this.#newestAdditions = found.additions ?? this.#newestAdditions;
			yield `${JSON.stringify({ call, caller, facts, conversation, node, now, expect, result, recorded })}\n`;
		}
	}

	/** The registry of the last line, with its forms' rules, as YAML. It is what a new rule is added to. */
	async registry(): Promise<string> {
		const { store } = this;
		const forms = this.#newestAdditions.map((hash) => loadDocument<PolicyAdditions>(store, hash));
		const added = await Promise.all(forms);
		const registry = await storedRegistry(store, this.#newestRegistry);
		return stringify(documentWith(registry, added), { lineWidth: 0, aliasDuplicateObjects: false });
	}
}
