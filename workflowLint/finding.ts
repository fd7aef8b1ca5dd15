import type { GraphNode } from '../n8n';

/** Rule names are public: add to them, never rename one. */
export const WIRING_RULES = [
	'unguarded-effect',
	'refusal-to-effect',
	'stale-arguments',
	'retry-on-fail',
	'unguarded-tool',
	'caller-from-model',
	'gate-order',
	'unverified-effect',
	'no-error-workflow',
	'unknown-name',
	'one-caller',
] as const;

export interface NodeFinding {
	rule: string;
	node: string;
	message: string;
	/** The reason that the node's notes give for allowing it. */
	waived?: string;
}

const WAIVER = /^[ \t]*tool-guard:[ \t]*allow[ \t]+([\w-]+)[ \t]*:[ \t]*(\S.*)$/gim;

/** A line `tool-guard: allow RULE: reason` in a node's notes waives that rule for that node. */
export function waiverOf(node: GraphNode, rule: string): string | undefined {
	const waivers = [...(node.notes ?? '').matchAll(WAIVER)];
	return waivers.find(([, name]) => name.toLowerCase() === rule)?.[2].trim();
}

/** `problem` continues a sentence that starts with the node's name. */
export function finding(
	rule: (typeof WIRING_RULES)[number],
	node: GraphNode,
	problem: string,
): NodeFinding {
	const message = `"${node.name}" ${problem}`;
	return { rule, node: node.name, message, waived: waiverOf(node, rule) };
}
