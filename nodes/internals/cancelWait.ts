import { runData } from './runData';

/**
 * A sub-workflow or tool that waits parks the whole execution, and n8n later hands on its output
 * unchecked. This takes such a wait back, and says whether there was one.
 */
export function cancelWait(context: object): boolean {
	const execution = runData(context);
	if (!execution?.waitTill) return false;
	execution.waitTill = undefined;
	const { additionalData } = context as {
		additionalData?: { setExecutionStatus?(status: string): void };
	};
	additionalData?.setExecutionStatus?.('running');
	return true;
}
