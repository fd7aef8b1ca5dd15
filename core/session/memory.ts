import type { Json } from '../json';
import type { Refusal, RefusalCode } from '../refusal';
import type { Tool } from '../registry/types';
import { emptyProvenance, isTrusted, isUntrusted, taint, vouch, type Hasher } from './provenance';
import type { SessionMemory, SessionView } from './types';

/** Counted from the last time that a session was used. */
export const SESSION_KEEP_MS = 30 * 86_400_000;

const GROUP_BINDING: Array<Refusal['category']> = ['scope', 'tenant', 'limit', 'data', 'rule'];
const ALSO_BINDING: RefusalCode[] = ['agent_not_allowed', 'approval_rejected', 'approval_revoked'];

export function emptyMemory(): SessionMemory {
	return { called: [], read: [], denials: [], invalidTries: 0, provenance: emptyProvenance() };
}

export function sessionView(memory: SessionMemory, hash: Hasher): SessionView {
	const { called, read, denials, provenance } = memory;
	return {
		called,
		read,
		denials,
		tainted: provenance.tainted,
		isTrusted: (value) => isTrusted(provenance, value, hash),
		isUntrusted: (value) => isUntrusted(provenance, value, hash),
	};
}

/** Whether a refusal is a "no" to the effect itself, which the tool's siblings must honour too. */
export function bindsGroup({ code, category, mayRevise }: Refusal): boolean {
	if (ALSO_BINDING.includes(code)) return true;
	return !mayRevise && code !== 'group_denied' && GROUP_BINDING.includes(category);
}

export function rememberDenial(
	memory: SessionMemory,
	denial: SessionMemory['denials'][number],
): void {
	const { group, tool, until } = denial;
	const known = memory.denials.find((other) => other.group === group && other.tool === tool);
	if (!known) memory.denials.push(denial);
	else if ((until ?? Infinity) > (known.until ?? Infinity)) known.until = until;
}

/** Whatever of a tool's reaches the model, its error text included. */
export function rememberShown(memory: SessionMemory, tool: Tool, shown: Json, hash: Hasher): void {
	if (tool.result.trust === 'untrusted') memory.provenance = taint(memory.provenance, shown, hash);
}

export function rememberResult(
	memory: SessionMemory,
	tool: Tool,
	ran: { arguments: Json; result: Json },
	hash: Hasher,
): void {
	if (!memory.called.includes(tool.name)) memory.called.push(tool.name);
	memory.read = [...new Set([...memory.read, ...tool.data.output])];
	rememberShown(memory, tool, ran.result, hash);
	if (tool.result.trust === 'trusted') {
		memory.provenance = vouch(memory.provenance, ran.result, hash, ran.arguments);
	}
}
