import { stringify } from 'yaml';
import type { Store } from '../model/store';
import { loadDocument } from '../state/documents';
import { listAll } from '../state/listAll';
import type { RecordedCase } from '../state/recordedCase';

/** The recorded cases, oldest first, as input for `tool-guard check`. */
export class CaseExport {
	count = 0;
	#newestRegistry = '';

	constructor(
		readonly store: Store,
		readonly only: { tenant?: string; workflow?: string } = {},
	) {}

	async *lines(): AsyncGenerator<string> {
		await this.store.prune();
		for await (const found of listAll<RecordedCase>(this.store, { kind: 'case' })) {
			const { call, caller, facts, now, expect, result, recorded } = found;
			const { tenant = found.tenant, workflow = recorded.workflow } = this.only;
			if (tenant !== found.tenant || workflow !== recorded.workflow) continue;
			this.count++;
			this.#newestRegistry = recorded.registry;
			yield `${JSON.stringify({ call, caller, facts, now, expect, result, recorded })}\n`;
		}
	}

	/** The registry of the last line, as YAML. It is what a new rule is added to. */
	async registry(): Promise<string> {
		return stringify(await loadDocument(this.store, this.#newestRegistry), { lineWidth: 0 });
	}
}
