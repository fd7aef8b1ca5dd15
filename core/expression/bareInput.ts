import type { Call } from '../model/call';
import type { RuleInput } from './types';
import { emptyMemory, sessionView } from '../session/memory';

const NO_SESSION = sessionView(emptyMemory(), String, '');

/** What an expression can read of a call before the store is asked: no session, and no time. */
export function bareInput(call: Pick<Call, 'arguments' | 'caller' | 'facts'>): RuleInput {
	const { arguments: args, caller, facts } = call;
	return { args, caller, facts, session: NO_SESSION, now: 0 };
}
