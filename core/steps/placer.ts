import { randomUUID } from 'node:crypto';
import { fingerprint } from '../base/json';
import type { Call } from '../model/call';
import type { Caller } from '../model/caller';
import type { Whence } from '../model/origin';
import type { GuardContext } from '../state/guardContext';

interface Unplaced {
	caller: Caller;
	whence?: Whence;
	reads?: string;
}

/** Gives each call of one batch its request and origin. `content` is equal for equal calls. */
export function placer(
	guard: GuardContext,
): (delivery: Unplaced, content: string) => Pick<Call, 'request' | 'origin'> {
	const { workflowId, executionId, retriedExecutionId, parentExecutionId } = guard;
	const execution = `${workflowId}/${parentExecutionId ?? retriedExecutionId ?? executionId}`;
	const batch = randomUUID().slice(0, 8);
	const counts = new Map<string, number>();
	return ({ caller, whence = {}, reads }, content) => {
		const { input = '', thread = batch, answer = batch, nameless, agent } = whence;
		const request = caller.request || `${execution}#${input.slice(0, 8)}`;
		const equal = [caller.tenant, caller.user, request, content, reads].join('\n');
		const nth = counts.get(equal) ?? 0;
		counts.set(equal, nth + 1);
		// Each run of a sub-workflow has the same places, so the input is part of a position.
		const position = fingerprint([whence.position ?? equal, input, nth]).slice(0, 12);
		return {
			request,
			origin: { execution, position, thread, answer, nth, input, nameless, agent },
		};
	};
}
