import { fingerprint } from '../base/json';
import type { Claim } from '../claims/claim';
import type { Relation } from '../identity/findEarlier';
import type { Call, Finished, Refused } from '../model/call';
import { NO_OTHER_WAY, refuse, type Refusal } from '../model/refusal';
import { isSameAsker } from '../model/sameAsker';
import type { Tool } from '../registry/types';
import { learnedFrom, rememberResult } from '../session/memory';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { workflowPolicy } from '../state/policyOf';

export const OUTCOME_UNKNOWN = `It is not known whether this call took effect. Do not send it again until someone has checked. ${NO_OTHER_WAY}`;

export const SAME_ANSWER = refuse(
	'repeated_call',
	'You sent this very call twice in one answer, and this second one was not run. If it is wanted twice, send it once more.',
	{ mayRevise: true },
);

const SOMEONE_ELSES =
	'Someone else has already made this call. Its result is theirs, and is not shown.';
const REWORDED =
	'This request had already been carried out, with other arguments. Nothing more was done, and this is the first result.';

function conflict(why: string): Refusal {
	return refuse('key_conflict', `${why} ${NO_OTHER_WAY}`);
}

function ofOtherWorkflow(claim: Claim): Refusal {
	const policy = claim.call.policy ?? workflowPolicy(claim.workflowId);
	const toShare = /^(name|workflow):/.test(policy)
		? `set Options > Policy Name to "${policy.replace(/^name:/, '')}"`
		: "use that workflow's credential";
	return conflict(
		`Another workflow has already made this call, so it was not run. For whoever builds this workflow: if both have the same tool, ${toShare} where the call is validated. If this is another tool, give it a Policy Name of its own.`,
	);
}

const OTHER_CALLS: Record<Exclude<Relation, 'same' | 'reworded'>, (claim: Claim) => Refusal> = {
	otherWorkflow: ofOtherWorkflow,
	otherArguments: () => conflict('This request was already made with other arguments.'),
	sameAnswer: () => SAME_ANSWER,
	otherInput: () =>
		refuse(
			'repeated_call',
			`The very same call was made for another request in the last ten minutes, and nothing tells the two apart. So this one was not run. ${NO_OTHER_WAY}`,
		),
};

/** Undefined if the call is to be answered as a duplicate. */
function refusalFor(call: Call, claim: Claim, relation: Relation): Refusal | undefined {
	if (relation !== 'same' && relation !== 'reworded') return OTHER_CALLS[relation](claim);
	if (claim.state === 'succeeded') return undefined;
	if (claim.state === 'running') {
		const message = 'This call is already running. Send it again shortly to get its result.';
		return refuse('in_progress', message, { retryAfterSeconds: 5 });
	}
	const isOwnBadResult = claim.state === 'unverified' && isSameAsker(claim.call, call);
	return isOwnBadResult ? claim.refusal : refuse('outcome_unknown', OUTCOME_UNKNOWN);
}

/** Answers a call that an earlier one stands in the way of, from what that one left. */
export async function answerRepeat(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	{ claim, relation }: { claim: Claim; relation: Relation },
): Promise<Finished | Refused> {
	const details = { key: claim.key, firstTraceId: claim.call.caller.traceId };
	const refusal = refusalFor(call, claim, relation);
	if (refusal) {
		const reasons = [`claim: ${relation === 'otherWorkflow' ? "another workflow's" : claim.state}`];
		const refused = await txn.deny('execute', call, tool, { refusal, reasons }, { details });
		return claim.state === 'unverified' && refusal === claim.refusal
			? { ...refused, ran: true, duplicate: true, safeOutput: claim.safeOutput }
			: refused;
	}

	const own = claim.state === 'succeeded' && isSameAsker(claim.call, call) ? claim : undefined;
	const result = own?.result ?? null;
	txn.record(call, tool, {
		event: 'execute',
		outcome: 'duplicate',
		authz_decision: 'allow',
		output_hash: txn.contentHash(fingerprint(result)),
		details,
	});
	if (!own) return { status: 'finished', call, result, duplicate: true, notice: SOMEONE_ELSES };

	const learned = own.learned ?? learnedFrom(tool, result, txn.provenanceHash, own.arguments);
	rememberResult(await txn.session(call.sessionKey), tool, learned);
	const asRun = !own.erased && { arguments: own.arguments, inputHash: own.call.inputHash };
	const first = { ...call, ...asRun, run: { owner: '', idempotencyKey: own.idempotencyKey } };
	const notice = [relation === 'reworded' && REWORDED, own.notice].filter(Boolean).join(' ');
	return { status: 'finished', call: first, result, duplicate: true, notice: notice || undefined };
}
