import { fingerprint, type JsonObject } from '../base/json';
import { firstStanding, type Claim } from '../claims/claim';
import { bindExpression, compileExpression, KEY_VARIABLES } from '../expression/compileExpression';
import type { Expression } from '../expression/types';
import type { Call } from '../model/call';
import { runsOnce, type Tool } from '../registry/types';
import type { DecisionTransaction } from '../state/decisionTransaction';
import { identityOf, toolIdOf, type Keyed } from './identityOf';

/** One form that a tool has had in a policy. */
export interface KnownTool {
	/** The tool's ID. */
	name: string;
	/** The sources of its key's expressions. */
	key: string[];
	/** Changes with whatever makes its earlier claims look different, or be kept longer. */
	form: string;
	/** The workflows whose earlier claims have been brought up to this form. */
	carriedFor: string[];
	/** The names that store format 2 took it to have had. */
	earlierNames?: string[];
}

type PolicyScope = Pick<Call, 'policy' | 'environment'>;

declare module '../model/store' {
	interface Records {
		toolHistory: { tools: KnownTool[] };
	}
}

export function historyId({ policy, environment }: PolicyScope): string {
	return fingerprint([policy, environment]);
}

export async function readHistory(
	txn: DecisionTransaction,
	scope: PolicyScope,
): Promise<KnownTool[]> {
	return (await txn.readOnce('toolHistory', historyId(scope)))?.tools ?? [];
}

/** The other keys that this tool has had. A workflow that shares its policy may use one still. */
export async function otherForms(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<Expression[][]> {
	const known = (await readHistory(txn, call)).filter(({ name }) => name === toolIdOf(call));
	const forms = new Map(known.map(({ key }) => [JSON.stringify(key), key]));
	forms.delete(JSON.stringify(tool.once.key.map(({ source }) => source)));
	const bind = (source: string): Expression =>
		bindExpression(compileExpression(source, KEY_VARIABLES), tool);
	return [...forms.values()].map((key) => key.map(bind));
}

export async function otherKeys(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<string[]> {
	const keys = (await otherForms(txn, tool, call)).map((key) => identityOf(tool, call, key));
	return keys.flatMap((key) => ('id' in key && key.lasting ? key.id : []));
}

/** A stored claim as the call that it would be today, with today's normalizers. */
export function keyedOf(tool: Tool, claim: Claim, scope: Omit<Keyed, 'origin'>): Keyed {
	const { caller, reads, origin = { execution: '', input: '' }, testRun = false } = claim.call;
	const checked = tool.input.check(claim.arguments);
	const args = checked.ok ? (checked.value as JsonObject) : claim.arguments;
	const isAsProposed = claim.proposalHash === claim.call.inputHash && !claim.erased;
	const proposalHash = isAsProposed ? fingerprint(args) : claim.proposalHash;
	const facts = claim.facts ?? {};
	return { ...scope, arguments: args, reads, caller, origin, facts, proposalHash, testRun };
}

/** Whether a claim that was found under another key is this call's under today's key too. */
export function isSameUnderKey(tool: Tool, claim: Claim, call: Call): boolean {
	if (!call.key!.named) return true;
	const key = identityOf(tool, keyedOf(tool, claim, call));
	return !('id' in key) || key.id === call.key!.id;
}

/** The claim that this call has under a key that its tool had before. */
export async function underOtherKeys(
	txn: DecisionTransaction,
	tool: Tool,
	call: Call,
): Promise<{ kind: 'claim'; claim: Claim } | undefined> {
	if (!runsOnce(tool)) return undefined;
	// With no key now, an old key may not hold back another request's call.
	const counts = (claim: Claim): boolean =>
		call.key!.named
			? isSameUnderKey(tool, claim, call)
			: claim.proposalHash === call.proposalHash &&
				claim.call.caller.request === call.caller.request;
	const claim = await firstStanding(txn, await otherKeys(txn, tool, call), counts);
	return claim && { kind: 'claim', claim };
}
