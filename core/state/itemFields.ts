import type { GuardContext } from './guardContext';
import type { Json, JsonObject } from '../base/json';
import { toolResult } from '../proposal/toolResult';
import { withoutBlobs } from '../text/withoutBlobs';
import { seal } from './seal';
import type { Answer, Call, CallLabel, Finished, Refused } from '../model/call';

/** Every field that a gate writes. An incoming item's own are dropped, so that none can be posed. */
export const GUARD_FIELDS = [
	'toolCall',
	'refusal',
	'toolResult',
	'result',
	'notice',
	'duplicate',
	'approval',
	'checks',
];

function label({ id, tool, caller }: CallLabel): JsonObject {
	const { user, tenant, agent, session, request, traceId } = caller;
	return { id, tool, traceId, user, tenant, agent, session, request };
}

/** A call as other nodes read it. It opens no gate. */
export function visibleCall(call: Call): JsonObject {
	const toolCall = label(call);
	// n8n's expressions refuse to read any field named "arguments".
	toolCall.args = call.arguments;
	if (call.run) toolCall.idempotencyKey = call.run.idempotencyKey;
	return toolCall;
}

const BLOBS_LEFT_OUT =
	'Encoded data, such as a file, is too long for you and was left out where it says [left out: …].';

/** What the model is told. The item's `result` keeps its encoded data, for the nodes that follow. */
export function modelAnswer(answer: Refused | Finished): {
	isError: boolean;
	content: Json;
	notice?: string;
} {
	if (answer.status === 'finished') {
		const fitted = answer.call.watched ? undefined : withoutBlobs(answer.result);
		const notice = [answer.notice, fitted && BLOBS_LEFT_OUT].filter(Boolean).join(' ');
		return { isError: false, content: fitted ?? answer.result, ...(notice && { notice }) };
	}
	return answer.safeOutput === undefined
		? { isError: true, content: answer.refusal as unknown as Json }
		: { isError: false, content: answer.safeOutput };
}

function withNotice(answer: Refused | Finished): ReturnType<typeof modelAnswer> {
	const { isError, content, notice } = modelAnswer(answer);
	return { isError, content: notice ? { result: content, notice } : content };
}

/** The calls that a later gate may take. */
export function goingOn(answers: Answer[]): Call[] {
	return answers.flatMap((answer) =>
		answer.status === 'passed' ? answer.call : (answer.status === 'refused' && answer.held) || [],
	);
}

export function itemFields(
	guard: GuardContext,
	answer: Answer,
	seals?: Map<Call, string>,
): Record<string, unknown> {
	const sealOf = (call: Call): string => seals?.get(call) ?? seal(guard, call);
	const fields: Record<string, unknown> = {};
	if (answer.status === 'passed') {
		fields.toolCall = Object.assign(visibleCall(answer.call), { seal: sealOf(answer.call) });
	} else {
		if (answer.status === 'finished') {
			fields.toolCall = visibleCall(answer.call);
			fields.result = answer.result;
			if (answer.notice) fields.notice = answer.notice;
		} else {
			const { call, held, refusal, safeOutput } = answer;
			fields.toolCall = held ? { ...label(call), seal: sealOf(held) } : label(call);
			fields.refusal = refusal;
			if (safeOutput !== undefined) fields.result = safeOutput;
		}
		fields.toolResult = toolResult(answer.call.reply, withNotice(answer));
		if (answer.duplicate !== undefined) fields.duplicate = answer.duplicate;
		if (answer.checks) fields.checks = answer.checks;
	}
	if (answer.approval) fields.approval = answer.approval;
	return fields;
}
