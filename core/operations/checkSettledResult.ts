import { redact } from '../text/redact';
import { storedRegistry } from '../state/toolOf';
import type { Json } from '../base/json';
import { inspectResult } from '../results/inspectResult';
import { emptyMemory, sessionView } from '../session/memory';
import type { Store } from '../model/store';

/** A settled result is replayed to the model, so it passes the checks that need no state. */
export async function checkSettledResult(
	store: Store,
	key: string,
	body: Json,
): Promise<{ result: Json; problem?: string }> {
	const claim = body === null ? undefined : await store.read('claim', key);
	if (!claim) return { result: null };
	const tool = (await storedRegistry(store, claim.registryHash)).tools.get(claim.call.tool);
	if (!tool) return { result: redact(body) };
	const { caller, inputHash } = claim.call;
	const session = sessionView(emptyMemory(), String, '');
	const ruleInput = { args: claim.arguments, caller, facts: {}, session, now: Date.now() };
	const stateless = { ...tool, effect: undefined, attestation: undefined };
	const { denial, result } = inspectResult(stateless, {
		body,
		ruleInput,
		inputHash,
		overlapped: false,
	});
	if (!denial) return { result };
	const problem = `The result does not pass the checks of "${tool.name}" (${denial.reasons.join('; ')}). Give it as the tool would have returned it, or leave it out.`;
	return { result: null, problem };
}
