import type { Call, CallLabel } from './call';
import { withoutSender } from './caller';

export function isSamePerson({ caller: earlier, origin }: CallLabel, { caller }: Call): boolean {
	if (earlier.user === caller.user) return true;
	// Store format 1 names no sender, so only the session can say.
	const sameSession = earlier.session === '' || earlier.session === caller.session;
	return !origin && earlier.user === withoutSender(caller.user) && sameSession;
}

export function isSameRequest(earlier: CallLabel, call: Call): boolean {
	return (
		(earlier.request ?? earlier.caller.request) === call.request && isSamePerson(earlier, call)
	);
}

/** Whether whoever makes `call` may have the result of `earlier`. Nameless callers share a user ID. */
export function isSameAsker(earlier: CallLabel, call: Call): boolean {
	if (!isSamePerson(earlier, call)) return false;
	const { origin, caller } = call;
	if (!origin.nameless || !earlier.origin) return true;
	const sameSession = caller.session !== '' && caller.session === earlier.caller.session;
	return sameSession || isSameRequest(earlier, call) || earlier.origin.input === origin.input;
}
