import { auditEntry } from '../../../core/audit/entry';
import type { AuditEntry } from '../../../core/model/auditRow';
import { openMemoryStore } from '../../support/openMemoryStore';

/** A store whose log holds these batches, written at 1,000, 2,000 and so on. */
export async function storeWith(...batches: Array<Array<Partial<AuditEntry>>>) {
	let now = 0;
	const store = await openMemoryStore({ clock: () => now });
	for (const batch of batches) {
		now += 1_000;
		await store.transact((tx) => {
			for (const fields of batch) {
				tx.audit(auditEntry({ event: 'policy', outcome: 'allow', ...fields }));
			}
		});
	}
	return store;
}
