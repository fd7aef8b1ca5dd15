import { randomUUID } from 'node:crypto';
import { answerOf } from '../approvals/answerOf';
import {
	closeApproval,
	readApproval,
	refusalOf,
	saveApproval,
	type Approval,
} from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import type { HeldResult } from '../approvals/heldResult';
import { distinctPeople, isRequester, personOf } from '../approvals/person';
import { saveReview, type Review } from '../approvals/review';
import { ConfigurationError } from '../base/errors';
import { fingerprint } from '../base/json';
import type { Ask } from '../checks/check';
import { authorize } from '../claims/authorize';
import type { Answer, Call, Waiting } from '../model/call';
import { refuse } from '../model/refusal';
import type { Tool } from '../registry/types';
import { formOf } from '../state/callKey';
import {
	labelOf,
	recordsOf,
	inTransaction,
	type DecisionTransaction,
} from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sealedTool } from '../state/toolOf';
import { isSamePerson, unscopedRequest } from '../state/unscoped';

export interface ApprovalSettings {
	/** The path of the Approval Inbox that serves the pages. Empty: the waiting execution does. */
	inbox: string;
	/** Whether the execution waits. By default, only where there is no inbox. */
	waits?: boolean;
	identityHeader: string;
}

export interface Asking {
	call: Call;
	/** For tools whose registry entry names none. */
	approvers: string[];
}

export interface Requested {
	answers: Array<Answer | Waiting>;
	/** Present if there is anyone to notify. */
	review?: Review;
}

/** A request whose notification has not gone out by then belongs to a run that died. */
const NOTIFY_WITHIN_MS = 300_000;
const KEEP_AFTER_EXPIRY_MS = 86_400_000;

export function needsPerson({ stage }: Call): boolean {
	return stage === 'asking' || stage === 'held';
}

function openKeyOf({ key, proposalHash, heldId, caller, testRun }: Call): string {
	return heldId ?? fingerprint([key?.id ?? '', testRun, proposalHash, caller.user, caller.agent]);
}

async function requestAt(txn: DecisionTransaction, name: string): Promise<Approval | undefined> {
	const pointer = await txn.tx.get<{ approvalId: string }>('openApproval', name);
	return pointer && (await readApproval(txn, pointer.approvalId));
}

/** A request that names no policy. Its "no" holds for any, and its "yes" for its own registry only. */
async function unscopedRequestOf(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Approval | undefined> {
	const approval = await requestAt(txn, unscopedRequest(formOf(tool), call));
	if (approval?.call.environment !== call.environment) return undefined;
	if (!isSamePerson(approval.call, call)) return undefined;
	const { hash, credentialId } = approval.call.registry;
	const isOwn = hash === call.registry.hash || (credentialId ?? 0) === call.registry.credentialId;
	return isOwn || ['rejected', 'revoked'].includes(approval.state) ? approval : undefined;
}

/** The request that a repeat of this call joins, or whose rejection it gets. */
export async function earlierRequest(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Approval | undefined> {
	const approval =
		(await requestAt(txn, openKeyOf(call))) ??
		(call.heldId ? undefined : await unscopedRequestOf(txn, tool, call));
	if (!approval) return undefined;
	const { state, notified, requestedAt, expiresAt, keepUntil } = approval;
	const { now } = txn.tx;
	if (state === 'pending' && !notified && now - requestedAt > NOTIFY_WITHIN_MS) {
		await closeApproval(txn, approval, 'void', 'Nobody was notified');
		return undefined;
	}
	if (state === 'pending' || state === 'approved') return approval;
	const refused = state === 'rejected' || state === 'revoked';
	return refused && now < (call.key?.lasting ? keepUntil : expiresAt) ? approval : undefined;
}

function approversOf(tool: Tool, named: string[], review: Review): string[] {
	const { quorum, approvers: registered } = tool.approval;
	const approvers = distinctPeople(registered.length ? registered : named);
	const distinct = approvers.length || (review.identityHeader ? Infinity : 1);
	if (distinct >= quorum) return approvers;
	throw new ConfigurationError(
		`"${tool.name}" needs ${quorum} approvals, and there are not that many approvers`,
		'Name more approvers, in the registry or on this node.',
	);
}

async function openRequest(
	txn: DecisionTransaction,
	review: Review,
	tool: Tool,
	{ call, approvers: named }: Asking,
	subject: { asks: Ask[]; held?: Approval['held'] },
): Promise<Answer | Waiting> {
	const { now } = txn.tx;
	const { quorum, expiresMs } = tool.approval;
	const listed = approversOf(tool, named, review);
	const recipients = listed.filter((name) => !isRequester(call.caller, name));
	const approvers = recipients.map(personOf);
	if (listed.length > 0 && approvers.length < quorum) {
		const message = 'This call needs the approval of someone other than who asked for it.';
		const denial = {
			refusal: refuse('approval_required', message),
			reasons: ['approval.requester'],
		};
		return await txn.deny('approval', call, tool, denial);
	}

	const expiresAt = now + expiresMs;
	const keepUntil = expiresAt + Math.max(tool.once.keepMs, KEEP_AFTER_EXPIRY_MS);
	const id = randomUUID();
	saveApproval(txn, {
		...subject,
		id,
		reviewId: review.id,
		inbox: review.inbox,
		state: 'pending',
		revision: 0,
		call,
		tool: labelOf(tool),
		approvers,
		quorum,
		votes: [],
		requestedAt: now,
		notified: false,
		expiresAt,
		keepUntil,
	});
	txn.tx.put('openApproval', openKeyOf(call), { approvalId: id }, { pruneAt: keepUntil });
	txn.record(call, tool, {
		event: 'approval',
		outcome: 'requested',
		authz_decision: 'ask',
		authz_reasons: subject.asks.map(({ rule }) => `rule.${rule}`),
		details: { approvalId: id, approvers, quorum, expiresAt: new Date(expiresAt).toISOString() },
	});
	review.approvalIds.push(id);
	review.recipients.push(...(listed.length ? recipients : ['']));
	review.expiresAt = Math.max(review.expiresAt, expiresAt);
	review.keepUntil = Math.max(review.keepUntil, keepUntil);
	return { status: 'waiting', approvalId: id };
}

async function join(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	approval: Approval,
): Promise<Answer> {
	const details = { approvalId: approval.id };
	if (approval.state === 'approved') {
		txn.record(call, tool, {
			event: 'approval',
			outcome: 'joined',
			authz_decision: 'allow',
			details,
		});
	} else {
		await txn.deny('approval', call, tool, refusalOf(approval), { outcome: 'joined', details });
	}
	return answerOf(txn, approval, call);
}

async function request(
	txn: DecisionTransaction,
	review: Review,
	tool: Tool,
	input: Asking,
): Promise<Answer | Waiting> {
	const { call } = input;
	const earlier = await earlierRequest(txn, tool, call);
	if (earlier) return await join(txn, tool, call, earlier);

	if (call.heldId) {
		const held = await txn.tx.get<HeldResult>('heldResult', call.heldId);
		if (!held) {
			const refusal = refuse(
				'approval_expired',
				'The call ran, but its result was not reviewed in time.',
			);
			return await txn.deny('approval', call, tool, { refusal, reasons: ['approval.expired'] });
		}
		const asks = [{ rule: held.refusal.code, message: held.refusal.message }];
		const ran = { ...input, call: { ...held.call, heldId: held.id } };
		return await openRequest(txn, review, tool, ran, { asks, held: { result: held.result } });
	}
	// Its twin may have been approved and run since Policy Check, and must not ask again.
	const verdict = await authorize(txn, tool, call);
	if (verdict.decision === 'deny') return await txn.deny('approval', call, tool, verdict.denial);
	if (verdict.decision !== 'ask') return { status: 'passed', call: { ...call, stage: 'allowed' } };
	return await openRequest(txn, review, tool, input, { asks: verdict.asks });
}

/** A page shows all its requests, so none is pruned before the others. */
async function keepTogether(txn: DecisionTransaction, review: Review): Promise<void> {
	saveReview(txn, review);
	for (const id of review.approvalIds) {
		saveApproval(txn, { ...(await mustReadApproval(txn, id)), pruneAt: review.keepUntil });
	}
}

/** The third gate: opens a request for each call that needs a person and has none open. */
export async function requestApprovals(
	guard: GuardContext,
	{ inbox, waits = inbox === '', identityHeader }: ApprovalSettings,
	inputs: Asking[],
): Promise<Requested> {
	const tools: Tool[] = [];
	for (const { call } of inputs) tools.push(await sealedTool(guard.store, call));

	const work = async (txn: DecisionTransaction): Promise<Requested> => {
		const review: Review = {
			id: randomUUID(),
			approvalIds: [],
			recipients: [],
			identityHeader: identityHeader.trim().toLowerCase(),
			inbox,
			waits,
			executionId: guard.executionId,
			expiresAt: 0,
			keepUntil: 0,
			collected: false,
		};
		const answers: Requested['answers'] = [];
		for (const [i, input] of inputs.entries())
			answers.push(await request(txn, review, tools[i], input));
		if (review.approvalIds.length === 0) return { answers };
		review.recipients = distinctPeople(review.recipients);
		await keepTogether(txn, review);
		return { answers, review };
	};
	return await inTransaction(guard, work, recordsOf(inputs.map(({ call }) => call)));
}
