import type { Store } from '../../core/model/store';
import { GroupTransaction } from '../../stores/groupTransaction';

/** Runs each transaction's work once in vain first, as a conflict with another process does. */
export function rehearsing(store: Store): Store {
	const transact = store.transact.bind(store);
	store.transact = (work, prefetch) =>
		transact(async (tx) => {
			const { group } = tx as GroupTransaction;
			const rehearsal = new GroupTransaction(group);
			const { size } = group;
			try {
				await work(rehearsal);
			} finally {
				rehearsal.discard();
				group.size = size;
			}
			return await work(tx);
		}, prefetch);
	return store;
}
