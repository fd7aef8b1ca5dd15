import type { Call, CallLabel } from './call';
import { withoutSender } from './caller';
import { isErasedId, isUser, withoutId } from './erasable';

export function isSamePerson({ caller: earlier, origin }: CallLabel, { caller }: Call): boolean {
	if (isUser(earlier.user, caller.user)) return true;
	// Store format 1 names no sender, so only the session can say.
	const sameSession = earlier.session === '' || earlier.session === caller.session;
	return !origin && isUser(earlier.user, withoutSender(caller.user)) && sameSession;
}

export function isSameRequest(earlier: CallLabel, call: Call): boolean {
	const request = isErasedId(earlier.caller.user)
		? withoutId(call.request, call.caller.user)
		: call.request;
	return (earlier.request ?? earlier.caller.request) === request && isSamePerson(earlier, call);
}

/** Whether whoever makes `call` may have the result of `earlier`. Nameless callers share a user ID. */
export function isSameAsker(earlier: CallLabel, call: Call): boolean {
	if (!isSamePerson(earlier, call)) return false;
	const { origin, caller } = call;
	if (!origin.nameless || !earlier.origin) return true;
	const sameSession = caller.session !== '' && caller.session === earlier.caller.session;
	return sameSession || isSameRequest(earlier, call) || earlier.origin.input === origin.input;
}
