import { messageOf, rememberTurn, type Surroundings } from '../../core';
import { argumentRoles } from '../../n8n';
import { argumentForm, servesMcp } from '../internals';
import { ConversationReader } from '../shared/conversation/readConversation';
import { checkModes } from '../shared/fields/everydayChecks';
import type { BoundCaller } from '../shared/fields/caller';
import type { SetUp } from './setUp';

/** What this node and its attached tools say of a call. */
export function attachedSurroundings({ context, offered, names, additions }: SetUp): Surroundings {
	const { parameters } = context.getNode();
	return {
		rolesOf(tool) {
			const node = offered.get(tool)?.attached.node;
			return node && argumentRoles(node);
		},
		modesOf(tool) {
			const attached = offered.get(tool)?.attached;
			return checkModes(parameters, [tool, ...(attached ? names.namesOf(attached) : [])]);
		},
		mayAddRules: additions !== undefined,
	};
}

/** The same, with what the agent's model was shown. An MCP client's model shows nothing. */
export function agentSurroundings(ready: SetUp, { userMessage }: BoundCaller): Surroundings {
	const { context, items } = ready;
	if (servesMcp(context)) return attachedSurroundings(ready);
	const conversation: Surroundings['conversation'] = () =>
		new ConversationReader(context).ofAgent(items, userMessage);
	return { ...attachedSurroundings(ready), conversation };
}

/** The next turn's prompt does not say who wrote this message. Before AI Agent 3, it has no results either. */
export async function noteTurn(ready: SetUp, callerOf: () => BoundCaller): Promise<void> {
	const { context, guard, settings, items } = ready;
	if (items.length !== 1 || servesMcp(context)) return;
	try {
		const keepsResults = argumentForm(context) === 'labelled';
		const unguarded = keepsResults ? [] : new ConversationReader(context).unguardedCalls();
		await rememberTurn(guard, settings, callerOf(), unguarded);
	} catch (error) {
		// At worst, a person is asked about an address later.
		context.logger.warn(
			`Guard Tools could not note what this turn vouched for: ${messageOf(error)}`,
		);
	}
}
