import { hideDeclared } from '../text/hideDeclared';
import { visibleCall } from '../state/itemFields';
import type { Call } from '../model/call';
import { messageOf } from '../base/errors';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import type { Json, JsonObject } from '../base/json';
import type { Refusal } from '../model/refusal';
import type { Tool } from '../registry/types';
import { cleanText } from '../text/cleanText';

/** Runs the workflow with this id on one item, and rejects if it fails. */
export type RollBack = (workflow: string, item: JsonObject) => Promise<void>;

interface Rollback {
	workflow: string;
	call: Call;
	tool: Tool;
	result: Json;
	refusal: Refusal;
}

/** A rollback is an effect too, so one that fails is recorded and never tried again. */
export async function runRollback(
	guard: GuardContext,
	{ workflow, call, tool, result, refusal }: Rollback,
	rollBack: RollBack,
): Promise<'succeeded' | 'failed'> {
	const item = { toolCall: visibleCall(call), result, refusal: refusal as unknown as Json };
	const error = await rollBack(workflow, { ...item, before: call.facts }).then(
		() => undefined,
		(thrown: unknown) => cleanText(hideDeclared(messageOf(thrown), call.arguments, tool.redact)),
	);
	const outcome = error === undefined ? 'succeeded' : 'failed';
	await inTransaction(guard, async (txn) =>
		txn.record(call, tool, {
			event: 'rollback',
			outcome,
			details: error === undefined ? { workflow } : { workflow, error },
		}),
	);
	return outcome;
}
