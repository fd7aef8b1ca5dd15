import {
	CHECK_MODES,
	ConfigurationError,
	EVERYDAY_CHECKS,
	isObject,
	type CheckModes,
	type Json,
	type JsonObject,
	type Message,
	type Surroundings,
} from '../../core';

const ROLES = ['instructions', 'person', 'model', 'input', 'call'];

function messageIn(given: Json): Message {
	const {
		role,
		text,
		value,
		from = 'the input',
		tool,
		arguments: args = {},
		result = null,
	} = isObject(given) ? given : ({} as JsonObject);
	if (role === 'call' && typeof tool === 'string') return { role, tool, arguments: args, result };
	if (role === 'input' && value !== undefined)
		return { role, from: String(from), value, isTrigger: true };
	if (
		(role === 'instructions' || role === 'person' || role === 'model') &&
		typeof text === 'string'
	)
		return { role, text };
	throw new ConfigurationError(
		`Each message of "conversation" needs a "role": ${ROLES.join(', ')}.`,
		'An input has a "value", a call has "tool", "arguments" and "result", and the others have "text".',
	);
}

function namesIn(given: Json | undefined): string[] {
	return Array.isArray(given) ? given.map(String) : [];
}

/** A case's `conversation` is all that the model was shown. Its `node` is what n8n knew of the tool. */
export function surroundingsOf(
	conversation: Json,
	node: JsonObject,
	userMessage?: Json,
): Surroundings {
	if (conversation !== null && !Array.isArray(conversation))
		throw new ConfigurationError('"conversation" must be a list of messages.');
	const typed: Message[] =
		typeof userMessage === 'string' ? [{ role: 'person', text: userMessage }] : [];
	const messages = conversation && [...conversation.map(messageIn), ...typed];
	const modes = Object.entries(isObject(node.checks) ? node.checks : {}).filter(
		([check, mode]) =>
			EVERYDAY_CHECKS.some((one) => one === check) && CHECK_MODES.some((one) => one === mode),
	);
	const roles = {
		destinations: namesIn(node.destinations),
		mayBeBlank: namesIn(node.mayBeBlank),
		guessesOthers: node.guessesOthers !== false,
	};
	return {
		...(messages && {
			conversation: () => ({ messages, prompt: { given: '', calls: '', results: '' } }),
		}),
		rolesOf: () => roles,
		modesOf: () => Object.fromEntries(modes) as CheckModes,
	};
}
