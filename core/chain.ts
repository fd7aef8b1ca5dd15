import { collectDecisions, currentAnswers } from './approvals/collectDecisions';
import type { Answer, Call, Finished, Refused } from './model/call';
import type { RollBack } from './claims/runRollback';
import { ambiguousLookup } from './steps/admit';
import { checkCalls } from './steps/checkCalls';
import { claimCalls } from './steps/claimCalls';
import type { Requested } from './steps/requestApprovals';
import { currentTool, sealedTool } from './state/toolOf';
import { takeTurn } from './state/decisionTransaction';
import { validateCalls, type Delivery, type ValidateSettings } from './steps/validateCalls';
import { verifyResults } from './steps/verifyResults';
import type { Guard } from './state/guardContext';
import type { JsonObject } from './base/json';
import { refuse } from './model/refusal';
import { tighten } from './registry/tighten';
import type { PolicyAdditions } from './registry/types';
import { factsWanted, stateNames } from './steps/factsWanted';
import { lookUp } from './steps/lookUp';
import { classifyReply, type ToolReply } from './results/toolReply';

/** What the chain needs from the node that it runs in. */
export interface Host {
	guard: Guard;
	additions?: PolicyAdditions;
	lookups: string[];
	lookUp(name: string, call: Call): Promise<ToolReply>;
	run(call: Call): Promise<ToolReply>;
	/** Where a call of this tool is sent. */
	servicesOf(tool: string): string[];
	rollBack: RollBack;
	/** Opens a request and tells its approvers. If its review waits, the call is parked. */
	ask(call: Call): Promise<Requested>;
	waitingUrl(token: string): string;
	/** Whether anyone can be told of a result that needs a review. */
	canNotify: boolean;
	waitMs: number;
}

/** A call that waits for a person. It holds ids only: the call and the decision are in the store. */
export interface Parked {
	status: 'parked';
	reviewId: string;
	answers: Requested['answers'];
	until: string;
}

export type Ended = Finished | Refused;
type Step = Answer | Parked;

const LOOKUP_FAILED = refuse(
	'tool_unavailable',
	'A record that this call depends on could not be looked up, so it was not run. It may be sent again.',
);

/** Runs a gate on facts of this moment, and on no older ones. */
async function withFacts(
	host: Host,
	event: 'policy' | 'execute',
	call: Call,
	gate: (informed: { call: Call; facts: JsonObject }) => Promise<Answer[]>,
): Promise<Answer> {
	const { guard, additions } = host;
	const current = await currentTool(guard, call);
	const known = 'tool' in current ? current.tool : undefined;
	const tool = known && additions && event === 'policy' ? tighten(known, additions) : known;
	const wanted = tool ? factsWanted(tool, host.lookups) : new Map();
	const looked = await lookUp(wanted, (name) => host.lookUp(name, call));
	if (!('facts' in looked)) {
		const denial =
			'failed' in looked
				? { refusal: LOOKUP_FAILED, reasons: [`lookup: ${looked.failed}`] }
				: ambiguousLookup(looked.ambiguous);
		return await takeTurn(guard, (turn) => turn.deny(event, call, tool, denial));
	}
	const [answer] = await gate({ call: { ...call, facts: {}, waited: false }, ...looked });
	return answer;
}

async function collect(host: Host, parked: Omit<Parked, 'until'>): Promise<Step> {
	const decided = await collectDecisions(
		host.guard,
		parked.reviewId,
		parked.answers,
		host.waitingUrl,
	);
	return Array.isArray(decided) ? decided[0] : { ...parked, until: decided.toISOString() };
}

async function ask(host: Host, call: Call): Promise<Step> {
	const { guard } = host;
	const { answers, review } = await host.ask(call);
	return review?.waits
		? await collect(host, { status: 'parked', reviewId: review.id, answers })
		: (await currentAnswers(guard, answers))[0];
}

async function run(host: Host, call: Call): Promise<Step> {
	const { guard } = host;
	const tool = await sealedTool(guard.store, call);
	const names = stateNames(tool, host.lookups);
	const state = new Map(
		[...factsWanted(tool, host.lookups)].filter(([name]) => names.includes(name)),
	);
	const reply = await host.run(call);
	// The claim must close whatever the lookup does. With no state, the effect is inconclusive.
	const looked = await lookUp(state, (name) => host.lookUp(name, call)).catch(() => undefined);
	const after = names.length > 0 && looked && 'facts' in looked ? looked.facts : undefined;
	const [answer] = await verifyResults(
		guard,
		[{ call, after, classify: (expected) => classifyReply(reply, expected) }],
		host.rollBack,
	);
	const held = answer.status === 'refused' && host.canNotify && answer.held;
	return held ? await ask(host, held) : answer;
}

async function nextGate(host: Host, call: Call): Promise<Step> {
	const { guard, additions, waitMs } = host;
	switch (call.stage) {
		case 'validated':
			return await withFacts(host, 'policy', call, (one) => checkCalls(guard, [one], additions));
		case 'asking':
		case 'held':
			return await ask(host, call);
		case 'allowed':
		case 'approved':
			return await withFacts(host, 'execute', call, (one) =>
				claimCalls(guard, [one], waitMs, host.servicesOf(call.tool)),
			);
		case 'claimed':
			return await run(host, call);
	}
}

async function advance(host: Host, from: Step): Promise<Ended | Parked> {
	let step = from;
	while (step.status === 'passed') step = await nextGate(host, step.call);
	return step;
}

/** Takes one call through every gate, in the order of the separate nodes. */
export async function guardCall(
	host: Host,
	settings: ValidateSettings,
	delivery: Delivery,
): Promise<Ended | Parked> {
	const [validated] = await validateCalls(host.guard, settings, [delivery]);
	return await advance(host, validated);
}

/** Goes on after a pause, however it ended. */
export async function resumeCall(host: Host, parked: Parked): Promise<Ended | Parked> {
	return await advance(host, await collect(host, parked));
}
