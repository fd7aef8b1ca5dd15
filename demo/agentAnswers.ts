import type { GuardAnswer } from '../harness/mcpClient';
import type { Execution } from '../harness/n8n/execution';
import type { Played } from './story';

export function decisionOf({ refusal, duplicate }: GuardAnswer): string {
	return refusal?.code ?? (duplicate ? 'duplicate' : 'confirmed');
}

/** Each call that the node named Guard Tools answered in an execution, from n8n's log. */
export function guardedCalls(execution: Execution): Played {
	if (execution.error) throw new Error(execution.error);
	const runs = execution.data.resultData.runData['Guard Tools'] ?? [];
	const calls = runs.flatMap(({ inputOverride, data }) => {
		const { tool, ...args } = inputOverride?.ai_tool?.[0]?.[0].json ?? {};
		const answer = data?.ai_tool?.[0]?.[0]?.json as GuardAnswer | undefined;
		return answer ? [{ proposal: `${tool} ${JSON.stringify(args)}`, answer }] : [];
	});
	return {
		proposal: calls.map(({ proposal }) => proposal).join(', then ') || 'no call',
		decision: calls.map(({ answer }) => decisionOf(answer)).join(', then ') || 'none',
	};
}
