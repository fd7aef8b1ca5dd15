import type { ApprovalState, RequestView } from '../core/review';
import { visibleText } from './visibleText';
import { counted, timeLeft, utcTime } from './wording';

const BADGES: Record<ApprovalState, [label: string, tone: string]> = {
	pending: ['Waiting for approval', 'warn'],
	approved: ['Approved', 'good'],
	used: ['Approved and used', 'good'],
	rejected: ['Rejected', 'bad'],
	expired: ['Expired', 'plain'],
	revoked: ['Revoked', 'bad'],
	void: ['No longer valid', 'plain'],
};

/** An expiry is recorded late, so the clock counts as well. */
export function stateAt(request: RequestView, now: number): ApprovalState {
	return request.state === 'pending' && request.expiresAt <= now ? 'expired' : request.state;
}

export function badges(request: RequestView, now: number): string {
	const [label, tone] = BADGES[stateAt(request, now)];
	const marks = [
		`<span class="badge ${tone}">${label}</span>`,
		request.subject === 'result' ? '<span class="badge plain">Held result</span>' : '',
		request.testRun ? '<span class="badge info">Test run</span>' : '',
	];
	return `<p class="badges">${marks.join(' ')}</p>`;
}

export function progress(request: RequestView): string {
	return `${request.approvals} of ${counted(request.quorum, 'approval')}`;
}

export function deadline(request: RequestView, now: number): string {
	return `<strong>${timeLeft(request.expiresAt - now)}</strong>, until ${utcTime(request.expiresAt)}`;
}

export function signature(approver: string): string {
	return `Reviewing as <strong>${visibleText(approver)}</strong>`;
}
