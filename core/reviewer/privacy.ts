import type { Json } from '../base/json';
import type { Conversation, PastCall } from '../conversation/types';
import { declaredValues, withoutValues } from '../text/hideDeclared';

/** A tool's `redact` paths, by the name under which the model called it. */
export type RedactPaths = (tool: string) => string[];

/** A copy without secrets. `tool` is the one whose arguments or result it is. */
export type Hide = (value: Json, tool?: string) => Json;

/** In a conversation, a result is inside the guard's answer, which n8n may have put in a list. */
function asAnswered(path: string): string[] {
	const inner = [path, path.replace(/^\*\./, '')];
	return [path, ...inner.flatMap((one) => [`result.${one}`, `*.result.${one}`])];
}

/** A value that any call keeps private is hidden wherever it stands, as in the user's own message. */
export function privacyFilter(
	call: Pick<PastCall, 'tool' | 'arguments'>,
	{ messages }: Conversation,
	redactPaths: RedactPaths,
): Hide {
	const pathsOf = (tool?: string): string[] => (tool ? redactPaths(tool).flatMap(asAnswered) : []);
	const calls = [{ ...call, result: null }, ...messages.filter((one) => one.role === 'call')];
	const declared = calls.flatMap(({ tool, arguments: args, result }) =>
		[args, result].flatMap((part) => declaredValues(part, pathsOf(tool))),
	);
	return (value, tool) => withoutValues(value, declared, pathsOf(tool));
}
