import { underOwnNames } from '../schema/exportTools';
import type { Json, JsonObject } from '../base/json';
import type { Proposal } from '../proposal/types';
import type { Tool } from '../registry/types';
import { MAX_DEPTH, rewriteJson } from '../base/rewriteJson';
import { withoutDeclared } from '../text/hideDeclared';
import { forAudit, redact, REDACTED } from '../text/redact';

/** The fields that the schema declares, with no value and no other name. */
function outline(tool: Tool, value: Json, path: string[]): Json {
	if (typeof value !== 'object' || value === null || path.length >= MAX_DEPTH) return REDACTED;
	if (Array.isArray(value))
		return value.slice(0, 20).map((item) => outline(tool, item, [...path, '*']));
	const declared = tool.input.fieldsAt(path) ?? [];
	const fields = Object.keys(value).filter((key) => declared.includes(key));
	const others = Object.keys(value).length - fields.length;
	return Object.fromEntries([
		...fields.map((key) => [key, outline(tool, value[key], [...path, key])]),
		...(others > 0 ? [['[other fields]', others]] : []),
	]) as Json;
}

/** Where the schema is open, a valid call can still hold the value under a name of its own. */
function withoutUndeclared(tool: Tool, args: Json): Json {
	const { dropped } = tool.input.dropUndeclared(args);
	const undeclared = new Set(dropped);
	return rewriteJson(args, {
		text: (text) => text,
		replace: (_, path) => (undeclared.has(path.join('.')) ? REDACTED : undefined),
	});
}

/** `redact` does not say where a malformed call has put the value, so only its outline is kept. */
export function redactedArguments(given: JsonObject, tool: Tool | undefined): Json {
	if (!tool || tool.redact.length === 0) return redact(given);
	const args = underOwnNames(tool.input.schema, given);
	if (!tool.input.check(args).ok) return outline(tool, args, []);
	return withoutDeclared(withoutUndeclared(tool, args), args, tool.redact);
}

/** What an unknown tool was sent is not logged, since nothing says which of it to redact. */
export function auditedProposal(proposal: Proposal, tool: Tool | undefined): Json {
	if (!proposal.ok || !tool) return null;
	const { arguments: args } = proposal;
	return forAudit(tool.redact.length === 0 ? args : redactedArguments(args, tool));
}
