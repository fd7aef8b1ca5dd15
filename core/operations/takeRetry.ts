import { ConfigurationError } from '../base/errors';
import { fingerprint } from '../base/json';
import type { GuardContext } from '../state/guardContext';

const KEPT_MS = 366 * 86_400_000;

declare module '../model/store' {
	interface Records {
		retry: { by: string };
	}
}

/**
 * n8n can retry one failure any number of times, each from the same saved state, which knows nothing
 * of what the others did. So only the first may go on.
 */
export async function takeRetry(guard: GuardContext, failedId: string): Promise<void> {
	const { store, workflowId, executionId } = guard;
	const id = fingerprint([workflowId, failedId]);
	const by = await store.transact(async (tx) => {
		const taken = await tx.get('retry', id);
		if (!taken) tx.put('retry', id, { by: executionId }, { pruneAt: tx.now + KEPT_MS });
		return taken?.by ?? executionId;
	});
	if (by === executionId) return;
	throw new ConfigurationError(
		`Execution ${failedId} has been retried already, as execution ${by}`,
		`Retrying it again could repeat an effect. If execution ${by} failed too, retry that one.`,
	);
}
