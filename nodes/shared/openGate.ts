import type { IExecuteFunctions } from 'n8n-workflow';
import { atSuccess } from '../internals';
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
	if (guard.manual) return guard;
	const flow = context.getContext('flow');
	// Only a wait or a Retry reads them later, and they are a third of what n8n would save.
	if (!flow.toolGuardShelf) atSuccess(context, () => delete flow.toolGuardShelf);
	guard.savedSeals = flow.toolGuardShelf ??= {};
	return guard;
}
