/** What docs/running-once.md promises, written without any of the code under test. */

const MINUTE = 60_000;
export const POLICY = {
	askAbove: 50,
	quorum: 2,
	max: 130,
	window: 120 * MINUTE,
	lease: 5 * MINUTE,
	grace: MINUTE,
	expires: 60 * MINUTE,
};

export type Report = 'succeed' | 'garble' | 'fail' | 'hang';

interface Approval {
	state: 'pending' | 'approved' | 'used' | 'rejected' | 'revoked' | 'expired';
	request: string;
	proposed: number;
	amount: number;
	voters: string[];
	expiresAt: number;
}

/** A delivery that is past Approval Gate. */
export interface Ticket {
	request: string;
	proposed: number;
	amount: number;
	approval?: Approval;
}

interface Claim extends Ticket {
	state: 'running' | 'released' | 'succeeded' | 'unverified' | 'unknown';
	runs: number[];
	/** Names the idempotency key: the number of the first run that sent it. */
	key: number;
	keyAt: number;
	ranAt: number;
	doubt: boolean;
	/** The run whose result a repeat gets. */
	result?: number | null;
}

export class Model {
	now = 0;
	readonly claims = new Map<string, Claim>();
	readonly approvals: Approval[] = [];
	readonly runs: Array<{ request: string; amount: number; key: number }> = [];

	constructor(readonly honoured: number) {}

	pass(ms: number): void {
		this.now += ms;
		for (const claim of this.claims.values()) {
			if (claim.state === 'running' && this.now >= claim.ranAt + POLICY.lease)
				claim.state = 'unknown';
		}
		for (const approval of this.approvals) {
			if (isOpen(approval) && this.now >= approval.expiresAt) approval.state = 'expired';
		}
	}

	spent(): number {
		const counting = [...this.claims.values()].filter((claim) => this.#counts(claim));
		return counting.reduce((sum, { amount }) => sum + amount, 0);
	}

	deliver(request: string, proposed: number): Ticket | string {
		const ticket = { request, proposed, amount: proposed };
		if (this.#taken(request)) return ticket;
		if (!this.#fits(proposed)) return 'limit_exceeded';
		const approval = this.#standing(request);
		if (approval?.state === 'approved') return { ...ticket, amount: approval.amount, approval };
		if (approval) return `approval_${approval.state}`;
		if (proposed <= POLICY.askAbove) return ticket;
		this.approvals.push({
			...ticket,
			state: 'pending',
			voters: [],
			expiresAt: this.now + POLICY.expires,
		});
		return 'approval_pending';
	}

	execute(ticket: Ticket): string {
		const { request, amount, approval } = ticket;
		const taken = this.#taken(request);
		if (taken) return this.#repeat(taken, ticket);
		if (!this.#fits(amount)) return 'limit_exceeded';
		const other = !approval && this.#standing(request);
		if (other) return other.state === 'approved' ? 'approval_required' : `approval_${other.state}`;
		if (approval ? approval.state === 'used' : amount > POLICY.askAbove) return 'approval_required';
		if (approval && approval.state !== 'approved') return `approval_${approval.state}`;

		const before = this.claims.get(request);
		const { key, keyAt, runs } =
			before?.amount === amount ? before : { key: this.runs.length, keyAt: this.now, runs: [] };
		const claim: Claim = { ...ticket, key, keyAt, runs, state: 'released', ranAt: 0, doubt: false };
		this.claims.set(request, claim);
		return this.#run(claim);
	}

	report(run: number, report: Report): void {
		const claim = this.claims.get(this.runs[run].request)!;
		if (claim.state === 'succeeded' || claim.state === 'unverified') return;
		const current = claim.runs.at(-1) === run;
		if (report === 'fail') {
			if (current && claim.state === 'running')
				this.#move(claim, claim.doubt ? 'unknown' : 'released');
		} else if (report !== 'hang' && claim.runs.includes(run)) {
			claim.result = run;
			this.#move(claim, report === 'succeed' ? 'succeeded' : 'unverified');
		} else if (current || claim.state === 'released') this.#move(claim, 'unknown');
		else claim.doubt = true;
	}

	/** Each of these three says whether it was accepted. */
	settle(request: string, state: 'succeeded' | 'released'): boolean {
		const claim = this.claims.get(request);
		if (claim?.state !== 'unknown') return false;
		if (state === 'released' && this.now < claim.ranAt + POLICY.lease + POLICY.grace) return false;
		claim.result = null;
		this.#move(claim, state);
		return true;
	}

	vote(approval: Approval, voter: string, choice: 'approve' | 'reject' | number): boolean {
		if (approval.state !== 'pending' || approval.voters.includes(voter)) return false;
		if (choice === 'reject') {
			approval.state = 'rejected';
			return true;
		}
		if (choice !== 'approve' && choice !== approval.amount) {
			if (!this.#fits(choice)) return false;
			approval.amount = choice;
			approval.voters = [];
		}
		if (approval.voters.push(voter) === POLICY.quorum) approval.state = 'approved';
		return true;
	}

	revoke(approval: Approval): boolean {
		if (!isOpen(approval)) return false;
		approval.state = 'revoked';
		return true;
	}

	#repeat(claim: Claim, { proposed }: Ticket): string {
		if (claim.state === 'running') return 'in_progress';
		if (claim.state === 'succeeded') return 'duplicate';
		if (claim.state === 'unverified') return 'invalid_output';
		const { amount, approval, keyAt } = claim;
		const mayRerun =
			claim.proposed === proposed &&
			this.now + POLICY.lease <= keyAt + this.honoured &&
			(amount <= POLICY.askAbove ||
				(approval!.state === 'used' && this.now < approval!.expiresAt)) &&
			(this.#counts(claim) || this.#fits(amount));
		if (!mayRerun) return 'outcome_unknown';
		claim.doubt = true;
		return this.#run(claim);
	}

	#run(claim: Claim): string {
		claim.runs.push(this.runs.length);
		this.runs.push({ request: claim.request, amount: claim.amount, key: claim.key });
		claim.ranAt = this.now;
		this.#move(claim, 'running');
		return 'claimed';
	}

	#move(claim: Claim, state: Claim['state']): void {
		const { approval } = claim;
		if (approval?.state === 'used' && state === 'released') approval.state = 'approved';
		if (approval?.state === 'approved' && state !== 'released') approval.state = 'used';
		claim.state = state;
		this.pass(0);
	}

	/** A request that comes again meets its approval, however it is worded. */
	#standing(request: string): Approval | undefined {
		const latest = this.approvals.findLast((approval) => approval.request === request);
		return latest && !['used', 'expired'].includes(latest.state) ? latest : undefined;
	}

	#taken(request: string): Claim | undefined {
		const claim = this.claims.get(request);
		return claim?.state === 'released' ? undefined : claim;
	}

	#counts({ state, ranAt }: Claim): boolean {
		return state !== 'released' && this.now < ranAt + POLICY.window;
	}

	#fits(amount: number): boolean {
		return this.spent() + amount <= POLICY.max;
	}
}

export function isOpen({ state }: { state: string }): boolean {
	return state === 'pending' || state === 'approved';
}
