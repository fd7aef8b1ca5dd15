import { fingerprint, isObject, type Json } from '../base/json';
import type { Ended } from '../model/call';
import type { Tool } from '../registry/types';
import { onlyReads } from '../results/outcomeOf';
import { forAudit } from '../text/redact';
import { replaces } from './replaces';

export type Fate = 'done' | 'notDone' | 'waiting' | 'unknown';

/** One call of a request, and what became of it. It is saved with the execution. */
export interface ReceiptEntry {
	tool: string;
	/** What the builder calls the tool. */
	title: string;
	writes: boolean;
	outcome: Fate;
	/** Without secrets, and cut as in the log. Absent if they could not be read. */
	args?: Json;
	argsHash?: string;
	/** Rises with each answer of the model. A call can only correct one of an earlier round. */
	round: number;
	duplicate?: boolean;
	refusal?: {
		code: string;
		message: string;
		mayRevise: boolean;
		category: string;
		paths: string[];
	};
}

/** A call as it was proposed. One of a tool that is not known is taken to write. */
export interface ProposedCall {
	name: string;
	title: string;
	tool?: Tool;
	args?: Json;
	round: number;
}

function fateOf(answer: Ended): Fate {
	if (answer.status === 'finished') return 'done';
	const { code, category } = answer.refusal;
	if (code === 'outcome_unknown' || code === 'in_progress') return 'unknown';
	// It ran, and its result failed a check or is held.
	if (answer.ran && category !== 'tool') return 'unknown';
	return code === 'approval_pending' ? 'waiting' : 'notDone';
}

export function entryWith(
	outcome: Fate,
	{ name, title, tool, args, round }: ProposedCall,
): ReceiptEntry {
	const entry = { tool: name, title, writes: !tool || !onlyReads(tool), outcome, round };
	// Nothing says which arguments of an unknown tool are private.
	if (!tool || !isObject(args)) return entry;
	return { ...entry, args: forAudit(args, tool.redact), argsHash: fingerprint(args).slice(0, 16) };
}

export function entryFor(answer: Ended, proposed: ProposedCall): ReceiptEntry {
	if (answer.status === 'finished') {
		const { arguments: args, inputHash, proposalHash } = answer.call;
		const entry = entryWith('done', proposed);
		const edited = inputHash !== proposalHash && { args: forAudit(args, proposed.tool?.redact) };
		return { ...entry, ...edited, ...(answer.duplicate && { duplicate: true }) };
	}
	const { code, category, message, mayRevise, issues } = answer.refusal;
	const refusal = { code, message, mayRevise, category, paths: issues.map(({ path }) => path) };
	return { ...entryWith(fateOf(answer), proposed), refusal };
}

/** The calls that no later one has taken the place of. Each later call takes the place of one at most. */
export function standingEntries(entries: ReceiptEntry[]): ReceiptEntry[] {
	const replaced = new Set<ReceiptEntry>();
	const open = new Map<string, ReceiptEntry[]>();
	const done = new Set<string>();
	for (const entry of entries) {
		const ran = entry.outcome === 'done' && JSON.stringify([entry.tool, entry.args]);
		// It was answered with the result of a call that is listed already.
		if (ran && entry.duplicate && done.has(ran)) replaced.add(entry);
		if (ran) done.add(ran);
		const earlier = open.get(entry.tool) ?? [];
		open.set(entry.tool, earlier);
		const repeated = earlier.findIndex((one) => isRepeatOf(one, entry));
		const at = repeated >= 0 ? repeated : earlier.findIndex((one) => replaces(entry, one));
		if (at >= 0) replaced.add(earlier.splice(at, 1)[0]);
		if (entry.outcome !== 'done') earlier.push(entry);
	}
	return entries.filter((entry) => !replaced.has(entry));
}

/** A repeat that is refused says nothing of a call that may have gone through, or still waits. */
function isRepeatOf(earlier: ReceiptEntry, later: ReceiptEntry): boolean {
	const settles =
		earlier.outcome === 'notDone' || ['done', earlier.outcome].includes(later.outcome);
	return settles && earlier.argsHash !== undefined && earlier.argsHash === later.argsHash;
}
