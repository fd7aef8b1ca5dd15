import type { IExecuteFunctions } from 'n8n-workflow';
import { followRetry } from './followRetry';
import { openGuard, type NodeGuard } from './openGuard';
import { refuseMiswiring } from './refuseMiswiring';

/** How every node on the main path begins. */
export async function openGate(
	context: IExecuteFunctions,
	useCredential = true,
): Promise<NodeGuard> {
	refuseMiswiring(context);
	const guard = await openGuard(context, useCredential);
	await followRetry(context, guard);
	// In the editor each step is an execution of its own, which would not find the last one's seals.
	if (!guard.manual) guard.savedSeals = context.getContext('flow').toolGuardShelf ??= {};
	return guard;
}
