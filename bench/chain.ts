import { randomUUID } from 'node:crypto';
import { mapInSlices } from '../core/base/inSlices';
import type { Answer, Call } from '../core/model/call';
import { checkCalls } from '../core/steps/checkCalls';
import { claimCalls } from '../core/steps/claimCalls';
import { validateCalls } from '../core/steps/validateCalls';
import { verifyResults } from '../core/steps/verifyResults';
import type { GuardContext } from '../core/state/guardContext';
import { readProposals } from '../core/proposal/readProposals';
import type { Registry } from '../core/registry/types';
import type { Store } from '../core/model/store';
import { ORDER_ARGUMENTS, ORDER_CALLER, ORDER_FACTS } from './orderExample';

let executions = 0;

export function newExecution(store: Store): GuardContext {
	const liveRegistry = (): never => {
		throw new Error('The benchmarks keep no registry in a credential');
	};
	return {
		store,
		workflowId: 'bench',
		executionId: `${++executions}`,
		manual: false,
		liveRegistry,
	};
}

/** A refusal is quicker than a call that runs, and must not pass for one. */
function callsOf(answers: Answer[]): Call[] {
	return answers.map((answer) => {
		if (answer.status === 'refused') throw new Error(`Refused: ${answer.refusal.message}`);
		return answer.call;
	});
}

/** Takes `count` orders, each from a request of its own, through the first two gates. */
export async function allowOrders(
	guard: GuardContext,
	registry: Registry,
	count = 1,
	userOf = (): string => ORDER_CALLER.user,
): Promise<Call[]> {
	const deliveries = await mapInSlices(Array(count).keys(), () => {
		const call = { tool: 'createOrder', arguments: JSON.stringify(ORDER_ARGUMENTS) };
		const [proposal] = readProposals(call, { limits: registry.sizeLimits }).proposals;
		return { proposal, caller: { ...ORDER_CALLER, user: userOf(), request: randomUUID() } };
	});
	const settings = { registry, environment: 'production', testRun: false };
	const valid = callsOf(await validateCalls(guard, settings, deliveries));
	const informed = valid.map((call) => ({ call, facts: ORDER_FACTS }));
	return callsOf(await checkCalls(guard, informed));
}

/** Claims, closes and audits. */
export async function runOrders(guard: GuardContext, allowed: Call[]): Promise<Call[]> {
	const inputs = allowed.map((call) => ({ call }));
	const runs = callsOf(await claimCalls(guard, inputs, 0)).map((call) => ({
		call,
		classify: () => ({ kind: 'success' as const, body: { orderId: call.id } }),
	}));
	return callsOf(await verifyResults(guard, runs, () => Promise.reject(new Error('No rollback'))));
}

/** One execution of the whole chain. */
export async function placeOrders(
	store: Store,
	registry: Registry,
	count = 1,
	userOf?: () => string,
): Promise<Call[]> {
	const guard = newExecution(store);
	return await runOrders(guard, await allowOrders(guard, registry, count, userOf));
}

/** Orders that time out, and stay unknown. Each has a user of its own, whose equal orders it would hold. */
export async function unansweredOrders(
	store: Store,
	registry: Registry,
	count: number,
): Promise<void> {
	const guard = newExecution(store);
	const inputs = (await allowOrders(guard, registry, count, randomUUID)).map((call) => ({ call }));
	const runs = callsOf(await claimCalls(guard, inputs, 0)).map((call) => ({
		call,
		classify: () => ({ kind: 'ambiguous' as const, detail: 'Timed out' }),
	}));
	await verifyResults(guard, runs, () => Promise.reject(new Error('No rollback')));
}
