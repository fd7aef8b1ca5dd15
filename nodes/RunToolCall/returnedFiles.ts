import type { IBinaryKeyData, IExecuteFunctions } from 'n8n-workflow';
import type { Answer } from '../../core';

/** By call. n8n saves them with the execution, so they outlast a wait for a review, and Retry. */
function kept(context: IExecuteFunctions): Record<string, IBinaryKeyData> {
	return (context.getContext('node').files ??= {});
}

const keyOf = ({ ref, id }: Answer['call']): string => ref ?? id;

export function keepFiles(
	context: IExecuteFunctions,
	call: Answer['call'],
	files: IBinaryKeyData,
): void {
	kept(context)[keyOf(call)] = files;
}

/** The files that the call answered with. Those of a result that failed its checks are dropped. */
export function takeFiles(context: IExecuteFunctions, answer: Answer): IBinaryKeyData | undefined {
	const files = kept(context)[keyOf(answer.call)];
	delete kept(context)[keyOf(answer.call)];
	return answer.status === 'finished' ? files : undefined;
}
