import { withoutDefaults } from '../model/defaults';
import type { Call } from '../model/call';
import { withoutSender } from '../model/caller';
import { fingerprint } from '../base/json';
import { unscopedId, type KeyForm } from './callKey';

// What 1.0.0 stored names no policy, no environment, no sender and no tool's defaults. These names find it.

export function withoutItsSender<Given extends Pick<Call, 'caller'>>(call: Given): Given {
	return { ...call, caller: { ...call.caller, user: withoutSender(call.caller.user) } };
}

function asStored(call: Call): Call {
	const { defaults, inputHash, proposalHash } = call;
	const given = defaults && inputHash === proposalHash && withoutDefaults(call.arguments, defaults);
	return withoutItsSender(given ? { ...call, proposalHash: fingerprint(given) } : call);
}

/** Production's first. */
export function unscopedKeys(form: KeyForm, call: Call): string[] {
	const id = unscopedId(form, asStored(call));
	if (typeof id !== 'string') return [];
	return call.testRun || form.key.length > 0 ? [id, fingerprint(['test', id])] : [id];
}

export function unscopedRequest(form: KeyForm, call: Call): string {
	const { caller, proposalHash } = asStored(call);
	const key = unscopedKeys(form, call)[call.testRun ? 1 : 0] ?? '';
	return fingerprint([key, proposalHash, caller.user, caller.agent]);
}

/** Whether a stored call was this person's. Without a sender, only its session can say. */
export function isSamePerson({ caller: earlier }: Pick<Call, 'caller'>, { caller }: Call): boolean {
	if (earlier.user === caller.user) return true;
	const sameSession = earlier.session === '' || earlier.session === caller.session;
	return earlier.user === withoutSender(caller.user) && sameSession;
}
