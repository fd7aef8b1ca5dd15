import { randomUUID } from 'node:crypto';
import { answerOf } from '../approvals/answerOf';
import {
	refusalOf,
	saveApproval,
	summaryOf,
	type Approval,
	type Background,
} from '../approvals/approval';
import { mustReadApproval } from '../approvals/collectDecisions';
import { mendRepeated } from '../approvals/mendRequests';
import { openRequestAt } from '../approvals/openRequests';
import { noteInConversation } from '../approvals/related';
import { askedFor } from '../approvals/needs';
import { lacksOthers, noteNobodyToAsk, ONLY_THE_REQUESTER } from '../approvals/nobodyToAsk';
import { askerOf, distinctPeople, isRequester, personOf } from '../approvals/person';
import { saveReview, type Review } from '../approvals/review';
import { summaryLine } from '../approvals/summary';
import { ConfigurationError } from '../base/errors';
import type { Ask } from '../checks/check';
import { findEarlier } from '../identity/findEarlier';
import { withOrigin } from '../identity/olderFormats';
import { rememberRequest } from '../identity/remember';
import { authorize } from './authorize';
import type { Answer, Call, Waiting } from '../model/call';
import { refuse } from '../model/refusal';
import type { Tool } from '../registry/types';
import {
	decideEach,
	inTransaction,
	labelOf,
	recordsOf,
	type DecisionTransaction,
} from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { stoppedRefusal } from '../state/stops';
import { sealedTool } from '../state/toolOf';

export interface ApprovalSettings {
	/** The path of the Approval Inbox that serves the pages. Empty: the waiting execution does. */
	inbox: string;
	/** Whether the execution waits. By default, only where there is no inbox. */
	waits?: boolean;
	identityHeader: string;
	/** The execution answers pending, and waits only once all else is done. */
	later?: boolean;
	/** Whoever asked confirms in the chat. */
	byUser?: boolean;
	/** The Guard Tools node that asks, whose user is to be told the outcome. */
	agentNode?: string;
	/** The address of its inbox or permanent page, for links that are made later. */
	address?: string;
	inboxNode?: Review['inboxNode'];
	/** What to do about it, if there is no way to tell anyone. */
	nobodyToTell?: string;
	/** The nodes of this workflow whose settings name a person. */
	nodesNaming?(person: string): string[];
	/** Every link goes to the same place, so a link says nothing about who opened it. */
	oneChannel?: boolean;
}

export interface Asking {
	call: Call;
	/** For tools whose registry entry names none. */
	approvers: string[];
	chosenBy?: Approval['chosenBy'];
	background?: Background;
}

export interface Requested {
	answers: Array<Answer | Waiting>;
	/** Present if there is anyone to notify. */
	review?: Review;
}

interface Round {
	review: Review;
	settings: ApprovalSettings;
}

const KEEP_AFTER_EXPIRY_MS = 86_400_000;
/** How long an approver finds a request among their past decisions. */
const HISTORY_MS = 90 * 86_400_000;

export function needsPerson({ stage }: Call): boolean {
	return stage === 'asking' || stage === 'held';
}

function checkQuorum(tool: Tool, asks: Ask[], listed: string[], settings: ApprovalSettings): void {
	const { quorum } = tool.approval;
	const signedIn = settings.identityHeader.trim() !== '';
	if ((listed.length || (signedIn ? Infinity : 1)) < quorum) {
		throw new ConfigurationError(
			`"${tool.name}" needs ${quorum} approvals, and there are not that many approvers`,
			'Name more approvers, in the registry or on this node.',
		);
	}
	const takesSeveral = quorum > 1 || (listed.length > 1 && asks.some((ask) => ask.approvers));
	if (takesSeveral && settings.oneChannel && !signedIn) {
		throw new ConfigurationError(
			`"${tool.name}" needs particular people, and every approver's link goes to the same place`,
			"Send each message to {{ $fromAI('approver') }} (in a notification workflow, {{ $json.approver }}), or post Slack or Telegram buttons in place of the link.",
		);
	}
}

async function openRequest(
	txn: DecisionTransaction,
	{ review, settings }: Round,
	tool: Tool,
	{ call, approvers: named, chosenBy, background }: Asking,
	subject: { asks: Ask[]; held?: Approval['held'] },
): Promise<Answer | Waiting> {
	const { now } = txn.tx;
	const { quorum, expiresMs, approvers: registered } = tool.approval;
	const { byUser, agentNode, nobodyToTell } = settings;
	if (nobodyToTell) {
		const message = `This call needs a person's approval, and nobody can be asked, so it was not run. Tell the user. To whoever builds this workflow: ${nobodyToTell}`;
		const refusal = refuse('approval_required', message);
		return await txn.deny('approval', call, tool, { refusal, reasons: ['approval.nobody'] });
	}
	const general = distinctPeople(registered.length ? registered : byUser ? [] : named);
	const listed = askedFor(subject.asks, general);
	checkQuorum(tool, subject.asks, listed, settings);
	if (lacksOthers(tool, call, subject.asks, general)) {
		noteNobodyToAsk(txn, call);
		return await txn.deny('approval', call, tool, ONLY_THE_REQUESTER);
	}
	const recipients = listed.filter((name) => !isRequester(call.caller, name));
	const approvers = recipients.map(personOf);

	const expiresAt = now + expiresMs;
	const keepUntil = expiresAt + Math.max(tool.once.keepMs, KEEP_AFTER_EXPIRY_MS);
	const id = randomUUID();
	const approval: Approval = {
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
		delivery: byUser ? 'inChat' : 'sending',
		expiresAt,
		keepUntil,
		general: general.map(personOf),
		chosenBy: registered.length ? undefined : chosenBy,
		news: agentNode
			? { state: 'due', list: askerOf(txn.guard, agentNode, call.caller) }
			: undefined,
		summary: summaryLine(tool, call.arguments),
		background,
	};
	saveApproval(txn, approval);
	await rememberRequest(txn, tool, approval);
	await noteInConversation(txn, approval);
	txn.record(call, tool, {
		event: 'approval',
		outcome: 'requested',
		authz_decision: 'ask',
		authz_reasons: subject.asks.map(({ rule }) => `rule.${rule}`),
		details: { approvalId: id, approvers, quorum, expiresAt: new Date(expiresAt).toISOString() },
	});
	review.approvalIds.push(id);
	if (!byUser) review.recipients.push(...(listed.length ? recipients : ['']));
	review.expiresAt = Math.max(review.expiresAt, expiresAt);
	review.keepUntil = Math.max(review.keepUntil, keepUntil, review.inbox ? now + HISTORY_MS : 0);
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
	round: Round,
	tool: Tool,
	input: Asking,
): Promise<Answer | Waiting> {
	const { call } = input;
	if (call.heldId) {
		const open = await openRequestAt(txn, call.heldId, call.testRun);
		if (open) return await join(txn, tool, call, open);
		const held = await txn.tx.get('heldResult', call.heldId);
		if (!held) {
			const refusal = refuse(
				'approval_expired',
				'The call ran, but its result was not reviewed in time.',
			);
			return await txn.deny('approval', call, tool, { refusal, reasons: ['approval.expired'] });
		}
		const asks = [{ rule: held.refusal.code, message: held.refusal.message }];
		const ran = { ...input, call: { ...held.call, heldId: held.id } };
		return await openRequest(txn, round, tool, ran, { asks, held: { result: held.result } });
	}
	// Its twin may have been approved and run since Policy Check, and must not ask again.
	const verdict = await authorize(txn, tool, call, { canAsk: true });
	if (verdict.decision === 'deny') {
		const { request: earlier, denial } = verdict;
		const isOwnNo =
			earlier && earlier.id === denial.refusal.approvalId && earlier.state !== 'pending';
		const refused = await txn.deny('approval', call, tool, denial);
		return isOwnNo ? { ...refused, approval: summaryOf(earlier) } : refused;
	}
	if (verdict.decision !== 'ask') return { status: 'passed', call: { ...call, stage: 'allowed' } };
	if (verdict.request) return await join(txn, tool, verdict.call, verdict.request);
	// A stop is often for a flood of calls, which must not go on reaching approvers.
	const stopped = await stoppedRefusal(txn, call);
	if (stopped) return await txn.deny('approval', call, tool, stopped);
	return await openRequest(
		txn,
		round,
		tool,
		{ ...input, call: verdict.call },
		{ asks: verdict.asks },
	);
}

/** The open request that a call would join or be held by. */
async function requestInTheWay(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Approval | undefined> {
	if (call.heldId) return await openRequestAt(txn, call.heldId, call.testRun);
	const { earlier } = await findEarlier(txn, tool, call);
	return earlier?.kind === 'approval' ? earlier.approval : undefined;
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
	settings: ApprovalSettings,
	given: Asking[],
): Promise<Requested> {
	const inputs = given.map((input) => ({ ...input, call: withOrigin(guard, input.call) }));
	const { inbox, waits = inbox === '', identityHeader, later, address, nodesNaming } = settings;
	const tools: Tool[] = [];
	for (const { call } of inputs) tools.push(await sealedTool(guard.store, call));
	const inTheWay = await decideEach(guard, [...inputs.keys()], (txn, i) =>
		requestInTheWay(txn, tools[i], inputs[i].call),
	);
	await mendRepeated(
		guard,
		inTheWay.flatMap((approval) => approval ?? []),
	);

	const work = async (txn: DecisionTransaction): Promise<Requested> => {
		const review: Review = {
			id: randomUUID(),
			approvalIds: [],
			recipients: [],
			identityHeader: identityHeader.trim().toLowerCase(),
			inbox,
			waiter: waits ? { state: 'waiting', answeredFirst: later === true } : { state: 'none' },
			instanceId: guard.instanceId,
			executionId: guard.executionId,
			secretsRetired: guard.store.retired.length,
			expiresAt: 0,
			keepUntil: 0,
			address,
			inboxNode: settings.inboxNode,
			workflowId: guard.workflowId,
		};
		const answers: Requested['answers'] = [];
		for (const [i, input] of inputs.entries())
			answers.push(await request(txn, { review, settings }, tools[i], input));
		if (review.approvalIds.length === 0) return { answers };
		review.recipients = distinctPeople(review.recipients, personOf);
		review.namedOn =
			nodesNaming && review.recipients.map(personOf).map((person) => [person, nodesNaming(person)]);
		await keepTogether(txn, review);
		return { answers, review };
	};
	return await inTransaction(guard, work, recordsOf(inputs.map(({ call }) => call)));
}
