import { kind } from '../settings/kinds';
import type { Check } from './check';

export const agents: Check<'agents', string[] | undefined> = {
	key: 'agents',
	schema: kind.names('The agents that may call it. Without it, any.'),
	read: (entry) => (entry.isSet ? entry.texts() : undefined),
	refusal: {
		code: 'agent_not_allowed',
		category: 'identity',
		message: 'This agent may not use this tool.',
	},
	guardsAccess: true,
	examine: (listed, { caller }) =>
		!listed || listed.includes(caller.agent) ? [] : [`agent: not one of ${listed.join(', ')}`],
};
