import { firstSecret } from '../audit/secrets';
import type { Json } from '../base/json';
import type { PastCall } from '../conversation/types';
import type { Caller } from '../model/caller';
import { fromFields, hasherWith, merged, nothingLearned, vouchedBy } from '../session/learned';
import { rememberShown } from '../session/memory';
import { inTransaction } from '../state/decisionTransaction';
import type { GuardContext } from '../state/guardContext';
import { sessionKeyOf, type ValidateSettings } from './validateCalls';

/** Notes what a turn vouched for that no guarded call has shown the session: a message, or other tools' results. */
export async function rememberTurn(
	guard: GuardContext,
	{ testRun, environment }: ValidateSettings,
	{ caller, userMessage }: { caller: Caller; userMessage?: Json },
	unguarded: PastCall[],
): Promise<void> {
	if (!caller.session) return;
	const hash = hasherWith(firstSecret(guard.store));
	const learned = unguarded
		.map((call) => fromFields(call.result, hash, call.arguments))
		.reduce(merged, userMessage ? await vouchedBy(userMessage, hash) : nothingLearned());
	if (learned.trusted.length === 0 && !learned.fields?.length) return;
	const key = sessionKeyOf(guard, caller, testRun, environment);
	await inTransaction(guard, async (txn) => rememberShown(await txn.session(key), learned));
}
