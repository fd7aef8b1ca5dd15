import { fingerprint, type JsonObject } from '../base/json';
import type { Call, Finished, Refused } from '../model/call';
import { NO_OTHER_WAY, refuse, type Refusal } from '../model/refusal';
import { areSameInOtherWords } from '../model/subject';
import type { Tool } from '../registry/types';
import { learnedFrom, rememberResult } from '../session/memory';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { workflowPolicy } from '../state/policyOf';
import { isSamePerson } from '../state/unscoped';
import type { Claim } from './claim';
import { noteCall } from './recentCalls';
import type { Standing } from './standingClaim';

export const OUTCOME_UNKNOWN = `It is not known whether this call took effect. It will not be run again until someone has checked. ${NO_OTHER_WAY}`;

const SOMEONE_ELSES =
	'Someone else has already made this call. Its result is theirs, and is not shown.';

function conflict(why: string): Refusal {
	return refuse('key_conflict', `${why} ${NO_OTHER_WAY}`);
}

/** The key has said that what it reads is the same, however that is written. */
function isSameCall({ subjectHints }: Tool, call: Call, claim: Claim): boolean {
	if (claim.call.tool !== call.tool) return false;
	if (claim.proposalHash === call.proposalHash) return true;
	const rest = (args: JsonObject): JsonObject =>
		Object.fromEntries(
			Object.entries(args).map(([name, value]) => [
				name,
				typeof value === 'string' && subjectHints.keyed.includes(name)
					? value.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '')
					: value,
			]),
		);
	return areSameInOtherWords(rest(claim.arguments), rest(call.arguments));
}

/** Undefined if the call is to be answered as a duplicate. */
function refusalFor(tool: Tool, call: Call, { claim, relation }: Standing): Refusal | undefined {
	if (relation === 'foreign') {
		const policy = claim.call.policy ?? workflowPolicy(claim.workflowId);
		const name = policy.replace(/^name:/, '');
		const toShare = /^(name|workflow):/.test(policy)
			? `set Options > Policy Name to "${name}"`
			: "use that workflow's credential";
		return conflict(
			`Another workflow has already made this call, so it was not run. For whoever builds this workflow: if both have the same tool, ${toShare} where the call is validated. If this is another tool, give it a Policy Name of its own.`,
		);
	}
	const same = isSameCall(tool, call, claim);
	if (relation === 'doubt' || (claim.state === 'unknown' && !same && !call.key!.named)) {
		const message = `It is not known whether an earlier call of this tool took effect, so this one was not run. Someone has to check first. ${NO_OTHER_WAY}`;
		return refuse('outcome_unknown', message);
	}
	if (claim.call.tool !== call.tool) {
		return conflict('This request was already made, under an earlier name of this tool.');
	}
	if (!same) return conflict('This request was already made with other arguments.');
	if (claim.state === 'running') {
		const message = 'This call is already running. Send it again shortly to get its result.';
		return refuse('in_progress', message, { retryAfterSeconds: 5 });
	}
	if (claim.state === 'succeeded') return undefined;
	const own = claim.state === 'unverified' && isSamePerson(claim.call, call) && claim.refusal;
	return own || refuse('outcome_unknown', OUTCOME_UNKNOWN);
}

/** Answers a delivery whose key is taken, from what the first one left. */
export async function answerRepeat(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
	standing: Standing,
): Promise<Finished | Refused> {
	const { claim, relation } = standing;
	const isOwn = isSamePerson(claim.call, call);
	const details = { key: claim.key, firstTraceId: claim.call.caller.traceId };
	const refusal = refusalFor(tool, call, standing);
	// A refused rewording stays unmatched, or the next rewording would look like a further call.
	if (refusal) {
		const reasons = [`claim: ${relation === 'foreign' ? "another workflow's" : claim.state}`];
		const refused = await txn.deny('execute', call, tool, { refusal, reasons }, { details });
		const ran = refusal === claim.refusal;
		return ran ? { ...refused, ran, duplicate: true, safeOutput: claim.safeOutput } : refused;
	}

	if (!call.key!.named) await noteCall(txn, tool, call, claim);
	const result = isOwn ? (claim.result ?? null) : null;
	const memory = await txn.session(call.sessionKey);
	if (isOwn) {
		const learned = claim.learned ?? learnedFrom(tool, result, txn.provenanceHash, claim.arguments);
		rememberResult(memory, tool, learned);
	}
	txn.record(call, tool, {
		event: 'execute',
		outcome: 'duplicate',
		authz_decision: 'allow',
		output_hash: txn.contentHash(fingerprint(result)),
		details,
	});
	if (!isOwn) return { status: 'finished', call, result, duplicate: true, notice: SOMEONE_ELSES };
	const asRun = !claim.erased && { arguments: claim.arguments, inputHash: claim.call.inputHash };
	const first = { ...call, ...asRun, run: { owner: '', idempotencyKey: claim.idempotencyKey } };
	return { status: 'finished', call: first, result, duplicate: true, notice: claim.notice };
}
