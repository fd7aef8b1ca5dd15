import { fingerprint, messageOf, type Caller, type Ended, type GuardContext } from '../../core';
import { entryWith, type Fate } from '../../core/agent';
import { catchUp, noteShown, toConfirm, type RequestView } from '../../core/review';
import { confirmText, updateLine } from '../../pages/askerText';
import { addToReply, afterReply, runData } from '../internals';
import { readWording } from '../shared/fields/wording';
import { typed, userCanConfirm } from './chatUser';
import { callerOfRun } from './deliveryOf';
import { hostFor } from './hostFor';
import { noteOnReceipt, proposedCall } from './receipt';
import type { SetUp } from './setUp';

/** A tool whose description tells the model what has happened since the user's last message. */
export const UPDATES_TOOL = 'approval_updates';

export function confirmsInChat(ready: SetUp, name: string): boolean {
	const isOn = ready.context.getNodeParameter('options.confirmInChat', 0, false) === true;
	return isOn && userCanConfirm(ready, name);
}

async function showQuestion(ready: SetUp, id: string): Promise<boolean> {
	const { context, guard } = ready;
	const open = await toConfirm(guard.store, id);
	if (!open) return false;
	addToReply(context, confirmText(open.request, open.code, readWording(context)));
	const { caller } = callerOfRun(ready);
	afterReply(context, async (isShown) => {
		if (isShown) await noteShown(guard, caller, id);
	});
	return true;
}

/** Shows the user a call that waits for their confirmation, below the agent's reply, if this is one. */
export async function showToConfirm(ready: SetUp, answer: Ended): Promise<boolean> {
	const id = answer.status === 'refused' && answer.refusal.approvalId;
	return Boolean(id && (await showQuestion(ready, id)));
}

const READS_INPUT = /\$(?:json\b(?!\.toolCall\b)|(?:input|node|items?|binary)\b|\()/;

/** Whether the tool or a lookup takes anything from the agent's input, or from the nodes before it. */
function readsInput({ offered, attachments }: SetUp, tool: string): boolean {
	return [offered.get(tool)?.attached ?? [], attachments.on('Lookups')]
		.flat()
		.some(
			(one) =>
				attachments.hasToolsOfItsOwn(one) || READS_INPUT.test(JSON.stringify(one.node.parameters)),
		);
}

const FATES: Record<NonNullable<RequestView['outcome']>['kind'], Fate> = {
	done: 'done',
	notDone: 'notDone',
	unknown: 'unknown',
	running: 'unknown',
	notRun: 'waiting',
};

/** Runs what was approved for this caller meanwhile, and gives a line for each thing that they do not know yet. */
export async function takeUpdates(
	ready: SetUp,
	guard: GuardContext,
	callerOf: () => Caller,
	tells = true,
): Promise<string[]> {
	const { context, items } = ready;
	// With several items, n8n does not say whose turn this is.
	if (items.length > 1 || ready.settings.watching) return [];
	try {
		const asker = {
			node: context.getNode().id,
			caller: callerOf(),
			message: typed(ready),
			tells,
			readsInput: (tool: string): boolean => readsInput(ready, tool),
		};
		const wording = readWording(context);
		const host = { ...hostFor(ready, false, guard), asker: undefined };
		const { news, stillOpen, markTold } = await catchUp(guard, host, asker);
		// The reply may speak of them, so a next node must not be told that nothing ran.
		for (const { tool, arguments: args, outcome, subject } of news) {
			const fate = subject === 'result' ? 'unknown' : FATES[outcome?.kind ?? 'notDone'];
			noteOnReceipt(ready, entryWith(fate, proposedCall(ready, tool, args)), true);
		}
		const lines = news.map((request) => updateLine(request, wording));
		if (asker.message === undefined) await markTold();
		else {
			for (const line of lines) addToReply(context, line);
			for (const id of stillOpen) await showQuestion(ready, id);
			afterReply(context, markTold);
		}
		return lines;
	} catch (error) {
		// The message itself may have nothing to do with those calls. They are tried again with the next.
		context.logger.error(`Guard Tools could not finish an approved call: ${messageOf(error)}`);
		return [];
	}
}

const updates = new WeakMap<object, Map<string, Promise<string[]>>>();

/** Once for each execution, though AI Agent 3 asks for its tools in every round. A chat is shown them too. */
export async function updatesForAgent(ready: SetUp): Promise<string[]> {
	const { context, guard, items } = ready;
	const execution = runData(context) ?? context;
	const known = updates.get(execution) ?? new Map<string, Promise<string[]>>();
	updates.set(execution, known);
	// In a loop, the next item may be someone else's.
	const name = `${context.getNode().name} ${fingerprint(items.map(({ json }) => json))}`;
	if (!known.has(name))
		known.set(
			name,
			takeUpdates(ready, guard, () => callerOfRun(ready).caller),
		);
	return await known.get(name)!;
}
