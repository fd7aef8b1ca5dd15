import type { Call } from '../call/types';
import type { Situation } from '../policy/types';
import { emptyMemory, sessionView } from '../session/memory';

const NO_SESSION = sessionView(emptyMemory(), String);

/** What an expression can read of a call before the store is asked: no session, and no time. */
export function bareSituation({ arguments: args, caller, facts }: Call): Situation {
	return { args, caller, facts, session: NO_SESSION, now: 0 };
}
