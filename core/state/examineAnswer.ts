import { fingerprint, type Json, type JsonObject } from '../base/json';
import type { PolicyAdditions } from '../forms/policyForm';
import type { Call } from '../model/call';
import type { Tool } from '../registry/types';
import { namesOtherTenant } from '../results/checkTenant';
import { inspectText } from '../results/inspectResult';
import type { Inspection } from '../results/types';
import { learnedFrom, sessionView } from '../session/memory';
import { hasherWith } from '../session/learned';
import type { Learned, SessionMemory } from '../session/types';
import { cleanText } from '../text/cleanText';
import { hideDeclared, resultForAudit, withoutDeclared } from '../text/hideDeclared';
import { SEARCHED_BYTES } from '../text/redact';

/** What the store says of a call that has run. Only an effect check or an attestation reads it. */
export interface Circumstances {
	now: number;
	memory: SessionMemory;
	overlapped: boolean;
}

/** One answer of a tool, and all that reading it takes. It is plain data, so it can go to another thread. */
export interface ToExamine extends Circumstances {
	call: Call;
	secret: Buffer;
	failed: boolean;
	/** The error, or the result as JSON. Absent if that is too large or has no such form. */
	text?: string;
	after?: JsonObject;
}

export interface Examined {
	learned: Learned;
	/** The result or the error as the model may have it, as JSON. Absent if it is `text` unchanged. */
	shown?: string;
	inspection: Omit<Inspection, 'result'>;
	outputHash: string;
	forLog: Json;
	forCase?: Json;
}

/** What a tool is made from, on a thread that has no store. */
export interface ToolSource {
	registryHash: string;
	document: JsonObject;
	additions: PolicyAdditions[];
}

export type ExamineApart = (source: ToolSource, answer: ToExamine) => Promise<Examined>;

export const NOT_INSPECTED = { checks: {}, notes: [] } as unknown as Examined['inspection'];

/** An error gets the checks of a result. */
function examineError(tool: Tool, { call, secret, text = '' }: ToExamine): Examined {
	const said = namesOtherTenant(tool, call.caller.tenant, text)
		? 'Its answer cannot be shown.'
		: cleanText(hideDeclared(text, call.arguments, tool.redact));
	return {
		learned: learnedFrom(tool, text, hasherWith(secret)),
		shown: JSON.stringify(said),
		inspection: NOT_INSPECTED,
		outputHash: '',
		forLog: said,
	};
}

/** All the work that grows with an answer's size. No transaction waits for it. */
export function examineAnswer(tool: Tool, answer: ToExamine): Examined {
	if (answer.failed) return examineError(tool, answer);
	const { call, now, memory, overlapped, after, text } = answer;
	const { arguments: args, caller, facts, inputHash, timeZone } = call;
	const hash = hasherWith(answer.secret);
	const session = sessionView(memory, hash, call.policy);
	const ruleInput = { args, caller, facts, session, now, timeZone, before: facts, after };
	const { result, ...inspection } = inspectText(tool, text, { ruleInput, inputHash, overlapped });
	const shown = JSON.stringify(result);
	const isKept = call.caseId && !inspection.denial && Buffer.byteLength(shown) <= SEARCHED_BYTES;
	return {
		learned: learnedFrom(tool, inspection.denial ? null : result, hash, args),
		shown: shown === text ? undefined : shown,
		inspection,
		outputHash: fingerprint(result),
		// Rows are exported by tenant, so another tenant's record must not be in this one.
		forLog:
			inspection.checks.tenant === 'failed' ? null : resultForAudit(result, args, tool.redact),
		forCase: isKept ? withoutDeclared(result, args, tool.redact) : undefined,
	};
}
