import type { ApprovalState, OutcomeView, RequestView } from '../core/review';
import type { Tone } from './components/parts';
import { titleOf } from './title';

type Status = [label: string, tone: Tone];

const STATES: Record<ApprovalState, Status> = {
	pending: ['Waiting for approval', 'warn'],
	approved: ['Approved', 'info'],
	used: ['Released', 'good'],
	rejected: ['Rejected', 'bad'],
	expired: ['Expired', 'plain'],
	revoked: ['Revoked', 'bad'],
	void: ['No longer valid', 'plain'],
};

/** Only a call that is known to have been done is green. */
const OUTCOMES: Record<OutcomeView['kind'], Status> = {
	done: ['Approved and done', 'good'],
	notDone: ['Approved, but not done', 'bad'],
	unknown: ['Approved, outcome not known', 'warn'],
	running: ['Approved, running now', 'info'],
	notRun: ['Approved, not run yet', 'info'],
};

/** An expiry is recorded late, so the clock counts as well. */
export function stateAt(request: RequestView, now: number): ApprovalState {
	return request.state === 'pending' && request.expiresAt <= now ? 'expired' : request.state;
}

export function statusOf(request: RequestView, now: number): Status {
	return request.outcome ? OUTCOMES[request.outcome.kind] : STATES[stateAt(request, now)];
}

/** Why it stands so, where the status alone does not say. */
export function explanationOf({ outcome, closedBecause, state }: RequestView): string | undefined {
	if (outcome?.kind === 'unknown')
		return `Someone has to check whether it took effect. ${outcome.why ?? ''}`.trim();
	const lapsed =
		outcome && state === 'expired' ? 'The approval expired before the call ran.' : undefined;
	return outcome?.why ?? closedBecause ?? lapsed;
}

/** A warning for each request that this one may correct, or be corrected by. */
export function relatedWarnings({ related = [] }: RequestView): string[] {
	return related.map((other) => {
		const fate = other.state === 'pending' ? 'also waits' : 'was approved';
		const which = other.isLater ? 'A later' : 'An earlier';
		return `${which} request from the same conversation ${fate}, and perhaps only one is meant. ${titleOf(other)}`;
	});
}
