import type { GuardContext } from './guardContext';
import type { Json, JsonObject } from '../base/json';
import { toolResult } from '../proposal/toolResult';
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

/** What the model is told. */
export function modelAnswer(answer: Refused | Finished): { isError: boolean; content: Json } {
	if (answer.status === 'finished') return { isError: false, content: answer.result };
	return answer.safeOutput === undefined
		? { isError: true, content: answer.refusal as unknown as Json }
		: { isError: false, content: answer.safeOutput };
}

function withNotice(answer: Refused | Finished): ReturnType<typeof modelAnswer> {
	if (answer.status !== 'finished' || !answer.notice) return modelAnswer(answer);
	return { isError: false, content: { result: answer.result, notice: answer.notice } };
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
