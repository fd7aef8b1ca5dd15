import type { Call, Finished, Refused } from '../call/types';
import type { Turn } from '../gates/turn';
import { fingerprint } from '../json';
import { NO_OTHER_WAY, refuse, type Refusal } from '../refusal';
import type { Tool } from '../registry/types';
import { rememberResult } from '../session/memory';
import type { Claim } from './claim';

export const OUTCOME_UNKNOWN = `It is not known whether this call took effect. It will not be run again until someone has checked. ${NO_OTHER_WAY}`;

function refusalFor(call: Call, claim: Claim): Refusal {
	if (claim.proposalHash !== call.proposalHash) {
		const message = `This request was already made with other arguments. ${NO_OTHER_WAY}`;
		return refuse('key_conflict', message);
	}
	if (claim.state === 'running') {
		const message = 'This call is already running. Send it again shortly to get its result.';
		return refuse('in_progress', message, { retryAfterSeconds: 5 });
	}
	return (
		(claim.state === 'unverified' && claim.refusal) || refuse('outcome_unknown', OUTCOME_UNKNOWN)
	);
}

/** Answers a delivery whose key is taken, from what the first one left. */
export async function answerRepeat(
	turn: Turn,
	tool: Tool,
	call: Call,
	claim: Claim,
): Promise<Finished | Refused> {
	const same = claim.proposalHash === call.proposalHash;
	const details = { key: claim.key, firstTraceId: claim.call.caller.traceId };
	if (!same || claim.state !== 'succeeded') {
		const denial = { refusal: refusalFor(call, claim), reasons: [`claim: ${claim.state}`] };
		const refused = await turn.deny('execute', call, tool, denial, { details });
		const ran = same && claim.state === 'unverified';
		return ran ? { ...refused, ran, duplicate: true, safeOutput: claim.safeOutput } : refused;
	}

	const { result = null, idempotencyKey } = claim;
	const memory = await turn.session(call.sessionKey);
	rememberResult(memory, tool, { arguments: claim.arguments, result }, turn.provenanceHash);
	turn.record(call, tool, {
		event: 'execute',
		outcome: 'duplicate',
		authz_decision: 'allow',
		output_hash: turn.contentHash(fingerprint(result)),
		details,
	});
	const asRun = { arguments: claim.arguments, inputHash: claim.call.inputHash };
	const first = { ...call, ...asRun, run: { owner: '', idempotencyKey } };
	return { status: 'finished', call: first, result, duplicate: true };
}
