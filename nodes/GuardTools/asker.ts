import {
	fingerprint,
	messageOf,
	type Caller,
	type Ended,
	type GuardContext,
	type Json,
} from '../../core';
import { entryWith, type Fate } from '../../core/agent';
import { catchUp, noteShown, toConfirm, type RequestView, type Writer } from '../../core/review';
import { staysConnected } from '../../n8n';
import { confirmText, resultOf, updateLine } from '../../pages/askerText';
import { say } from '../../pages/sentences';
import { addToReply, afterReply, asIfTyped, hasPaused, runData, triggerItems } from '../internals';
import { readWording } from '../shared/fields/wording';
import { typed, userCanConfirm } from './chatUser';
import { callerOfRun } from './deliveryOf';
import { hostFor } from './hostFor';
import { noteOnReceipt, proposedCall } from './receipt';
import type { SetUp } from './setUp';

/** A tool whose description tells the model what has happened since the user's last message. */
export const UPDATES_TOOL = 'approval_updates';

/** How a request ended. The model is given the whole result too. */
export interface Update {
	line: string;
	result?: Json;
}

export function inFull({ line, result }: Update): string {
	return result === undefined ? line : `${line} The tool answered: ${JSON.stringify(result)}`;
}

/** What the user reads while the agent is paused. Most chats show nothing more until they write. */
export function pausedLine(ready: SetUp): string {
	const { context, items } = ready;
	const wording = readWording(context);
	const mustWrite = typed(ready) !== undefined && !staysConnected(triggerItems(context)(items));
	return [say(wording, 'paused'), ...(mustWrite ? [say(wording, 'writeAgain')] : [])].join(' ');
}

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
	if (!id) return false;
	if (await showQuestion(ready, id)) return true;
	const { context } = ready;
	const saysSo =
		context.getNodeParameter('options.replyLine', 0, true) && typed(ready) !== undefined;
	if (saysSo && answer.refusal.code === 'approval_pending')
		addToReply(context, say(readWording(context), 'writeAgain'));
	return false;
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
): Promise<Update[]> {
	const { context, items } = ready;
	// With several items, n8n does not say whose turn this is.
	if (items.length > 1 || ready.settings.watching) return [];
	try {
		const present = typed(ready);
		const asker: Writer = {
			node: context.getNode().id,
			caller: callerOf(),
			message: present,
			tells,
			readsInput: (tool) => readsInput(ready, tool),
			asIfTyped: present
				? (earlier, work) => asIfTyped(context, items, { present, earlier }, work)
				: undefined,
		};
		const wording = readWording(context);
		const host = { ...hostFor(ready, false, guard), asker: undefined };
		const { news, heard, stillOpen, markTold } = await catchUp(guard, host, asker);
		// The reply may speak of them, so a next node must not be told that nothing ran.
		for (const { tool, arguments: args, outcome, subject } of news) {
			const fate = subject === 'result' ? 'unknown' : FATES[outcome?.kind ?? 'notDone'];
			noteOnReceipt(ready, entryWith(fate, proposedCall(ready, tool, args)), true);
		}
		const updates = news.map((request) => ({
			line: updateLine(request, wording),
			result: resultOf(request),
		}));
		if (asker.message === undefined) await markTold();
		else {
			for (const [i, { id }] of news.entries())
				if (!heard.includes(id)) addToReply(context, updates[i].line);
			for (const id of stillOpen) await showQuestion(ready, id);
			afterReply(context, markTold);
		}
		return updates;
	} catch (error) {
		// The message itself may have nothing to do with those calls. They are tried again with the next.
		context.logger.error(`Guard Tools could not finish an approved call: ${messageOf(error)}`);
		return [];
	}
}

const taken = new WeakMap<object, Map<string, Promise<Update[]>>>();

/** Once for each execution, though AI Agent 3 asks for its tools in every round. A chat is shown them too. */
export async function updatesForAgent(ready: SetUp): Promise<Update[]> {
	const { context, guard, items } = ready;
	// Its reply may reach nobody now, and its message is an old one.
	if (hasPaused(context)) return [];
	const execution = runData(context) ?? context;
	const known = taken.get(execution) ?? new Map<string, Promise<Update[]>>();
	taken.set(execution, known);
	// In a loop, the next item may be someone else's.
	const name = `${context.getNode().name} ${fingerprint(items.map(({ json }) => json))}`;
	if (!known.has(name))
		known.set(
			name,
			takeUpdates(ready, guard, () => callerOfRun(ready).caller),
		);
	return await known.get(name)!;
}
