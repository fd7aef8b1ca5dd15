import type { Call } from '../model/call';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { fingerprint, type JsonObject } from '../base/json';
import { bindExpression, compileExpression, KEY_VARIABLES } from '../expression/compileExpression';
import type { Tool } from '../registry/types';
import type { KeyForm, Keyed } from '../state/callKey';
import type { Claim } from './claim';

/** One tool as a policy has known it. */
export interface KnownTool {
	name: string;
	/** The sources of its key's expressions. */
	key: string[];
	/** Changes with whatever makes its earlier claims look different, or be kept longer. */
	form: string;
	argumentNames: string[];
	source: string;
	earlierNames: string[];
	/** The workflows whose earlier claims have been brought up to this form. */
	carriedFor: string[];
}

export type PolicyScope = Pick<Call, 'policy' | 'environment'>;

export function historyId({ policy, environment }: PolicyScope): string {
	return fingerprint([policy, environment]);
}

export async function readHistory(
	txn: DecisionTransaction,
	scope: PolicyScope,
): Promise<KnownTool[]> {
	return (await txn.readOnce<{ tools: KnownTool[] }>('toolHistory', historyId(scope)))?.tools ?? [];
}

export function earlierNames(history: KnownTool[], name: string): string[] {
	const own = history.filter((known) => known.name === name);
	return [...new Set(own.flatMap((known) => known.earlierNames))];
}

/** The other keys and names that this tool has had. A call may be claimed under one of them still. */
export async function otherForms(
	txn: DecisionTransaction,
	tool: Tool,
	scope: PolicyScope,
): Promise<KeyForm[]> {
	const history = await readHistory(txn, scope);
	const names = [tool.name, ...earlierNames(history, tool.name)];
	const seen = new Set([JSON.stringify([tool.name, tool.once.key.map(({ source }) => source)])]);
	return history.flatMap(({ name, key }) => {
		const text = JSON.stringify([name, key]);
		if (!names.includes(name) || seen.has(text)) return [];
		seen.add(text);
		const bind = (source: string): KeyForm['key'][number] =>
			bindExpression(compileExpression(source, KEY_VARIABLES), { ...tool, name });
		return { tool: name, key: key.map(bind) };
	});
}

/** A stored claim as the call that it would be today, with today's normalizers. */
export function keyedOf(tool: Tool, claim: Claim, { policy, environment }: PolicyScope): Keyed {
	const { caller, testRun = false } = claim.call;
	const checked = tool.input.check(claim.arguments);
	const args = checked.ok ? (checked.value as JsonObject) : claim.arguments;
	const wasEdited = claim.proposalHash !== claim.call.inputHash;
	const proposalHash = wasEdited ? claim.proposalHash : fingerprint(args);
	const facts = claim.facts ?? {};
	return { arguments: args, caller, facts, proposalHash, policy, environment, testRun };
}
