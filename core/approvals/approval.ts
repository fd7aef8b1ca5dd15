import type { Json, JsonObject } from '../base/json';
import type { Ask } from '../checks/check';
import type { ApprovalSummary, Call, Vote } from '../model/call';
import {
	NO_OTHER_WAY,
	refuse,
	type Refusal,
	type RefusalWithReasons,
	type RefusalCode,
} from '../model/refusal';
import type { ToolLabel, DecisionTransaction } from '../state/decisionTransaction';
import { saveListings } from './listings';
import type { ApprovalState } from './view';

/**
 * How a request reaches whoever decides it. `inChat`: the user who asked confirms it there, and no
 * link exists.
 */
export type Delivery = 'sending' | 'sent' | 'inChat';

/**
 * Whether an agent and its user have heard how their request ended. `dueToModel`: a message has told
 * the user. `list` is from `askerOf`.
 */
export type News = { state: 'due' | 'dueToModel' | 'told'; list: string };

/** One stored request for a person's decision. */
export interface Approval {
	id: string;
	reviewId: string;
	/** The path of the Approval Inbox that serves its page, if one does. */
	inbox: string;
	state: ApprovalState;
	revision: number;
	/** With the arguments as they now stand, and the facts that the approvers are shown. */
	call: Call;
	proposedArguments?: JsonObject;
	editedPaths?: string[];
	/** Set when a held result is reviewed, and not a call. */
	held?: { result: Json };
	tool: ToolLabel;
	asks: Ask[];
	/** As `personOf` gives them. Empty: whoever holds the shared link. */
	approvers: string[];
	quorum: number;
	votes: Vote[];
	requestedAt: number;
	delivery: Delivery;
	decidedAt?: number;
	expiresAt: number;
	/** Until then a repeat of the call gets this request's rejection. */
	keepUntil: number;
	/** Later than `keepUntil` if it is in a history, or another request on its page is kept longer. */
	pruneAt?: number;
	closedBecause?: string;
	/** Those whom the tool or the node names, for the rules that name nobody. Absent: `approvers`. */
	general?: string[];
	/** Whom each person that it was reassigned to speaks for. */
	standIns?: Record<string, string[]>;
	/** Those of the stand-ins whom the policy itself put in another's place, and can remove again. */
	successors?: string[];
	/** No longer approvers. Their votes do not count. */
	removed?: string[];
	/** Approvers who have yet to be sent it. */
	untold?: string[];
	remindedAt?: number;
	/** An expression chose the approvers, from values that an edit must then leave alone. */
	chosenBy?: 'amounts' | 'arguments';
	news?: News;
	/** In a chat, the user's message whose reply last showed it. */
	shownAfter?: string;
	/** It was decided elsewhere, and its inbox has yet to fire. */
	unannounced?: boolean;
	summary?: string;
	background?: Background;
	/** Why its last run did not succeed, or null if it did. The result is kept while news is due. */
	outcome?: { refusal: Refusal | null; at: number; result?: Json };
	/** Its arguments are gone, so it can never be used again. */
	erased?: boolean;
	reopened?: { by: string; reason: string; at: number };
}

/** Where a messenger's user can be sent a line, and the builder's words for such lines. */
export interface Chat {
	channel: string;
	id: string;
	wording: Record<string, string>;
}

/** The message behind a call, and what else helps a person to decide. No rule reads it. */
export interface Background {
	/** What the user last wrote. */
	message?: string;
	/** The same, whole, for a tool that reads it and runs on a later message. */
	typed?: string;
	chat?: Chat;
	records?: JsonObject;
}

declare module '../model/store' {
	interface Records {
		approval: Approval;
	}
}

/** Its call may still run. */
export function isOpen({ state }: Approval): boolean {
	return state === 'pending' || state === 'approved';
}

export function saveApproval({ tx }: DecisionTransaction, approval: Approval): void {
	const { state, expiresAt, keepUntil, pruneAt = keepUntil } = approval;
	// An open one is expired first, which is audited, and only then pruned.
	const index = isOpen(approval) ? { state, dueAt: expiresAt } : { state, pruneAt };
	tx.put('approval', approval.id, approval, index);
	saveListings(tx, approval);
}

/** The votes for the arguments as they now stand. An edit starts the count again. */
export function approvingVotes({ votes, removed = [] }: Approval): Vote[] {
	const sinceEdit = votes.slice(votes.findLastIndex(({ verdict }) => verdict === 'edit') + 1);
	return sinceEdit.filter(
		(vote) => vote.verdict === 'approve' && !vote.lapsed && !removed.includes(vote.approver),
	);
}

export function approvedBy(approval: Approval): string[] {
	return approvingVotes(approval).map(({ approver }) => approver);
}

const CODES: Record<ApprovalState, RefusalCode> = {
	pending: 'approval_pending',
	approved: 'approval_required',
	used: 'approval_required',
	rejected: 'approval_rejected',
	expired: 'approval_expired',
	revoked: 'approval_revoked',
	void: 'approval_void',
};

function messageFor({ state, votes, held, delivery, decidedAt }: Approval): string {
	const subject = held ? 'The call ran, but its result' : 'This call';
	switch (state) {
		case 'pending':
			if (delivery === 'inChat')
				return `${subject} has not run yet. The user will be shown it below your reply, with a way to confirm it. Only they can. ${NO_OTHER_WAY}`;
			return `${subject} is waiting for a person's approval. ${NO_OTHER_WAY}`;
		case 'rejected': {
			const reason = votes.at(-1)?.reason ?? '';
			return `${subject} was rejected by a person. ${NO_OTHER_WAY}${reason && ` Their reason: ${reason}`}`;
		}
		case 'expired':
			return decidedAt === undefined
				? `${subject} was not approved in time.`
				: `${subject} was approved, but the approval expired before it ran.`;
		case 'revoked':
			return `${subject} had its approval revoked. ${NO_OTHER_WAY}`;
		case 'void':
			return `${subject} is no longer covered by its approval, because something changed meanwhile.`;
		default:
			return `${subject} needs a new approval: the earlier one has been used.`;
	}
}

/** Why this approval does not let its call through. */
export function refusalOf(approval: Approval): RefusalWithReasons {
	const { id, state, closedBecause } = approval;
	return {
		refusal: refuse(CODES[state], messageFor(approval), { approvalId: id }),
		reasons: [`approval.${state}${closedBecause ? `: ${closedBecause}` : ''}`],
	};
}

export function summaryOf({ id, state, votes }: Approval): ApprovalSummary {
	return {
		id,
		state,
		votes: votes.map((vote) => ({ ...vote, at: new Date(vote.at).toISOString() })),
	};
}

/** Ends an approval without its call running. */
export async function closeApproval(
	txn: DecisionTransaction,
	approval: Approval,
	state: 'rejected' | 'expired' | 'revoked' | 'void',
	because?: string,
	details: JsonObject = {},
): Promise<void> {
	approval.state = state;
	approval.closedBecause = because;
	saveApproval(txn, approval);
	// Withholding a result is no denial of the tool's effect, so it does not bind the group.
	const tool = approval.held ? { ...approval.tool, group: undefined } : approval.tool;
	await txn.deny('approval', approval.call, tool, refusalOf(approval), {
		outcome: state,
		details: { approvalId: approval.id, ...details },
	});
}

/** An approval as it stands now: one whose time is up is expired. */
export async function readApproval(
	txn: DecisionTransaction,
	id: string,
): Promise<Approval | undefined> {
	const approval = await txn.tx.get('approval', id);
	if (approval && isOpen(approval) && approval.expiresAt <= txn.tx.now)
		await closeApproval(txn, approval, 'expired');
	return approval;
}

/** A released claim makes its approval usable again, until it expires. */
export async function markUsed(txn: DecisionTransaction, id: string, used: boolean): Promise<void> {
	const approval = await txn.tx.get('approval', id);
	if (approval?.state !== (used ? 'approved' : 'used') || approval.erased) return;
	saveApproval(txn, { ...approval, state: used ? 'used' : 'approved' });
}
