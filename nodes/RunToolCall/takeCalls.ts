import type { IExecuteFunctions } from 'n8n-workflow';
import { giveWay, isObject, refuse, type Answer, type Delivery } from '../../core';
import { findTool, ownToolName, type Proposal } from '../../core/registry';
import { sizeLimitsOf } from '../GuardTools/deliveryOf';
import { readsOf } from '../GuardTools/readsOf';
import type { SetUp } from '../GuardTools/setUp';
import { attachedSurroundings } from '../GuardTools/surroundings';
import { admitArrivals, arrivals } from '../shared/admitInput';
import { proposalReader, type Proposed } from '../shared/proposalReader';
import { refuseGoneFields } from '../shared/refuseGoneFields';

/** Answers, each with the input item that its call came on. */
interface Taken {
	answers: Answer[];
	from: number[];
}

/** By input item. An item with a sealed call, as Approval Inbox gives, holds no proposal. */
export function readInput(context: IExecuteFunctions, ready: SetUp): Array<Proposed | undefined> {
	const registry = { ...ready.settings.registry, sizeLimits: sizeLimitsOf(ready.settings) };
	const proposedIn = proposalReader(context, registry, (typed) => registryName(ready, typed));
	return context.getInputData().map(({ json: { toolCall } }, index) => {
		if (isObject(toolCall) && 'seal' in toolCall) return undefined;
		const proposed = proposedIn(index);
		// No attached node may read the unchecked proposal.
		ready.items[index] = proposed.rest;
		return proposed;
	});
}

/** A prompt names a tool as the canvas does or did, and n8n names it with underscores. */
function registryName({ offered, settings, names }: SetUp, typed: string): string {
	if (settings.registry.tools.has(ownToolName(settings.registry, typed))) return typed;
	const own = [...offered].filter(([, { attached }]) => !attached.fromServer);
	const [only, another] = names.find(
		typed,
		own.map(([, { attached }]) => attached),
	);
	return only && !another ? own.find(([, { attached }]) => attached === only)![0] : typed;
}

function forAttached(proposal: Proposal, ready: SetUp): Proposal {
	if (!proposal.ok) return proposal;
	const { registry, environment } = ready.settings;
	const tool = registryName(ready, proposal.tool);
	const name = ownToolName(registry, tool);
	if (ready.offered.has(name) || 'refusal' in findTool(registry, name, environment))
		return { ...proposal, tool };
	const refusal = refuse('tool_disabled', 'This tool is not available here.');
	return { ok: false, refusal, reply: proposal.reply };
}

export async function proposedCalls(
	ready: SetUp,
	input: Array<Proposed | undefined>,
): Promise<Array<{ delivery: Delivery; item: number }>> {
	const { offered, attachments } = ready;
	const defaultsFor: Delivery['defaultsFor'] = (tool, args) => {
		const attached = offered.get(tool)?.attached;
		return attached ? attachments.defaultsFor(attached, args) : [];
	};
	const ofAttached = attachedSurroundings(ready);
	const calls: Array<{ delivery: Delivery; item: number }> = [];
	for (const [item, proposed] of input.entries()) {
		await giveWay();
		for (const delivery of proposed?.deliveries() ?? []) {
			const proposal = forAttached(delivery.proposal, ready);
			const tool = proposal.ok ? ownToolName(ready.settings.registry, proposal.tool) : '';
			const node = offered.get(tool)?.attached.node;
			const items = {
				before: ready.context.getInputData()[item].json,
				now: ready.items[item].json,
			};
			if (node) refuseGoneFields(node, items, (name) => `$fromAI('${name}')`);
			const reads = await readsOf(ready, tool, item);
			const surroundings = { ...delivery.surroundings, ...ofAttached };
			calls.push({ item, delivery: { ...delivery, proposal, reads, defaultsFor, surroundings } });
		}
	}
	return calls;
}

export async function releasedCalls(
	context: IExecuteFunctions,
	{ guard }: SetUp,
	input: Array<Proposed | undefined>,
): Promise<Taken> {
	const indexes = [...input.keys()].filter((index) => !input[index]);
	const arrived = indexes.length > 0 ? await arrivals(context, undefined, indexes) : [];
	return {
		answers: await admitArrivals(guard, 'execute', arrived),
		from: arrived.map(({ from }) => from[0] ?? indexes[0]),
	};
}
