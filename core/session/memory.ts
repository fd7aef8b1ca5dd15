import type { Json } from '../base/json';
import type { Refusal } from '../model/refusal';
import { isAboutAnother } from './subject';
import type { ToolIdentity } from '../model/toolKind';
import type { Trace } from '../model/trace';
import type { Vouching } from '../conversation/types';
import {
	fromFields,
	fromTrusted,
	fromUntrusted,
	merged,
	nothingLearned,
	type Hasher,
} from './learned';
import { isTrusted, isUntrusted } from './trust';
import type { GroupDenial, Learned, SessionMemory, SessionView } from './types';

/** Counted from the last time that a session was used. */
export const SESSION_KEEP_MS = 30 * 86_400_000;

/** After this many in a session, a denial holds for every record. */
const DENIALS_KEPT = 500;
const GROUP_BINDING: string[] = ['scope', 'tenant', 'limit', 'data', 'rule'];
const ALSO_BINDING: string[] = ['agent_not_allowed', 'approval_rejected', 'approval_revoked'];

/** As much of a tool as a session remembers it by. */
type RememberedTool = Pick<ToolIdentity, 'name' | 'data'> & {
	result: { trust: string; vouches: Vouching };
};

export function emptyMemory(): SessionMemory {
	return { called: [], read: [], denials: [], invalidTries: 0, provenance: nothingLearned() };
}

export function sessionView(
	memory: SessionMemory,
	hash: Hasher,
	policy: string,
	trace?: Trace,
): SessionView {
	const { called, read, denials, provenance } = memory;
	return {
		called,
		read,
		denialsFor: (args) =>
			denials
				.filter((denial) => (denial.policy ?? policy) === policy)
				.filter(({ subject = {} }) => !isAboutAnother(subject, args, hash)),
		trace,
		tainted: provenance.tainted,
		isTrusted: (value) => isTrusted(value, provenance, hash, trace),
		isUntrusted: (value) => isUntrusted(value, provenance, hash, trace),
	};
}

/** Whether a refusal is a "no" to the effect itself, which the tool's siblings must honour too. */
export function bindsGroup({ code, category, mayRevise }: Refusal): boolean {
	if (ALSO_BINDING.includes(code)) return true;
	return !mayRevise && code !== 'group_denied' && GROUP_BINDING.includes(category);
}

/** Whether it is a "no" to the caller, whichever record the call was for. */
export function bindsEveryRecord({ code, category }: Refusal): boolean {
	return code === 'agent_not_allowed' || category === 'scope' || category === 'data';
}

export function rememberDenial(memory: SessionMemory, given: GroupDenial): void {
	const denial = memory.denials.length < DENIALS_KEPT ? given : { ...given, subject: undefined };
	const what = ({ group, tool, policy, subject }: GroupDenial): string =>
		JSON.stringify([group, tool, policy, subject]);
	const known = memory.denials.find((other) => what(other) === what(denial));
	if (!known) memory.denials.push(denial);
	else if ((denial.until ?? Infinity) > (known.until ?? Infinity)) known.until = denial.until;
}

/** What a session learns from whatever of a tool's reaches the model. An error's text has no `args`. */
export function learnedFrom(tool: RememberedTool, shown: Json, hash: Hasher, args?: Json): Learned {
	const { trust, vouches } = tool.result;
	const untrusted = trust === 'untrusted' ? fromUntrusted(shown, hash) : nothingLearned();
	if (args === undefined || vouches === 'nothing') return untrusted;
	return merged(untrusted, (vouches === 'all' ? fromTrusted : fromFields)(shown, hash, args));
}

export function rememberShown(memory: SessionMemory, learned: Learned): void {
	memory.provenance = merged(memory.provenance, learned);
}

export function rememberResult(
	memory: SessionMemory,
	tool: RememberedTool,
	learned: Learned,
): void {
	if (!memory.called.includes(tool.name)) memory.called.push(tool.name);
	memory.read = [...new Set([...memory.read, ...tool.data.output])];
	rememberShown(memory, learned);
}
