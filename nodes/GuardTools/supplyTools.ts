import { randomUUID } from 'node:crypto';
import {
	NodeConnectionTypes,
	type IDataObject,
	type ISupplyDataFunctions,
	type NodeOperationError,
	type SupplyData,
} from 'n8n-workflow';
import pLimit from 'p-limit';
import {
	isObject,
	messageOf,
	submit,
	type Caller,
	type Ended,
	type GuardContext,
	type JsonObject,
	type Whence,
} from '../../core';
import { agentAnswer, entryFor } from '../../core/agent';
import { senderFields } from '../../n8n';
import { firstCharacters } from '../../pages/visibleText';
import {
	canFollowUp,
	mcpToolCall,
	offeredTool,
	servesMcp,
	suppliedTurn,
	triggerItems,
} from '../internals';
import { labelExecution } from '../shared/routeAnswers';
import { withNodeErrors } from '../shared/withNodeErrors';
import {
	confirmsInChat,
	inFull,
	showToConfirm,
	takeUpdates,
	UPDATES_TOOL,
	updatesForAgent,
	type Update,
} from './asker';
import { callerOfRun, deliveryOf } from './deliveryOf';
import { withFollowUp } from './followUp';
import { hostFor, type WaitMode } from './hostFor';
import { keepReceipts, noteOnReceipt, proposedCall } from './receipt';
import { setUp, type SetUp } from './setUp';
import { showToolHints } from './showToolHints';
import { afterTwins, callsAtOnce } from './sideBySide';
import { noteTurn } from './surroundings';
import { toolForHost } from './toolForHost';

/** It names no cause, since a model or an outside client is not told of the set-up. */
const UNFINISHED = {
	error: { message: 'This call could not be finished. Stop, and tell the user that it failed.' },
};

/** An MCP session is a conversation, whoever the caller's fields say that its user is. */
function mcpSession({ context, items }: SetUp): string {
	return servesMcp(context) ? String(senderFields('', triggerItems(context)(items)).session) : '';
}

function inSession(ready: SetUp, caller: Caller): Caller {
	return { ...caller, session: caller.session || mcpSession(ready) };
}

/** MCP Server Trigger answers a call before its execution has an ID. */
function guardOf({ guard }: SetUp): GuardContext {
	return { ...guard, executionId: guard.executionId || `mcp-${randomUUID()}` };
}

function waitMode(ready: SetUp, tool: string): WaitMode {
	const { context } = ready;
	if (confirmsInChat(ready, tool)) return 'byUser';
	const waits = context.getNodeParameter('options.pause', 0, true) && !servesMcp(context);
	return waits && canFollowUp(context) ? 'later' : false;
}

/** An MCP server hears from a client only when it asks for something. */
async function updatesForClient(ready: SetUp, tells: boolean): Promise<Update[]> {
	return await takeUpdates(
		ready,
		guardOf(ready),
		() => inSession(ready, callerOfRun(ready).caller),
		tells,
	);
}

async function answerCall(
	ready: SetUp,
	tool: string,
	args: unknown,
	whence: Whence = {},
): Promise<JsonObject> {
	const { context } = ready;
	const delivery = await deliveryOf(ready, { tool, arguments: args }, whence);
	const proposed = proposedCall(ready, tool, args);
	const guard = guardOf(ready);
	const host = hostFor(ready, waitMode(ready, tool), guard);
	const [answer] = (await submit(guard, withFollowUp(ready, host), ready.settings, [
		{ ...delivery, caller: inSession(ready, delivery.caller) },
	])) as Ended[];
	noteOnReceipt(ready, entryFor(answer, proposed), await showToConfirm(ready, answer));
	labelExecution(context, [answer]);
	const updates =
		servesMcp(context) && answer.status === 'finished' ? await updatesForClient(ready, true) : [];
	return { ...agentAnswer(answer), ...(updates.length > 0 && { updates: updates.map(inFull) }) };
}

/** Some providers take 1,024 characters of a description. The tool itself gives all. */
function updatesTool(updates: Update[]): object {
	const news = `Calls that waited for approval have been dealt with. Do not send them again. Call this tool for their whole results. ${updates.map(({ line }) => line).join(' ')}`;
	const description = firstCharacters(news, 1000);
	const schema = {
		type: 'object',
		properties: { note: { type: 'string', description: 'Not needed' } },
	};
	return offeredTool({ name: UPDATES_TOOL, description, schema }, async () =>
		JSON.stringify({ result: updates.map(inFull) }),
	);
}

async function loggedCall(
	context: ISupplyDataFunctions,
	ready: SetUp,
	tool: string,
	args: unknown,
	whence: Whence,
): Promise<JsonObject> {
	const json = { ...(isObject(args) ? args : { input: args }), tool } as IDataObject;
	const { index } = context.addInputData(NodeConnectionTypes.AiTool, [[{ json }]]);
	try {
		const answer = await withNodeErrors(context, () =>
			afterTwins(ready, tool, args, () =>
				answerCall({ ...ready, loggedAs: index }, tool, args, whence),
			),
		);
		context.addOutputData(NodeConnectionTypes.AiTool, index, [[{ json: answer }]]);
		return answer;
	} catch (error) {
		context.addOutputData(NodeConnectionTypes.AiTool, index, error as NodeOperationError);
		throw error;
	}
}

/** n8n turns away a call to a tool that is not offered. Only MCP shows this node such a call. */
async function logHiddenCall(ready: SetUp): Promise<void> {
	const asked = mcpToolCall(ready.context);
	if (!asked || ready.offered.has(asked.name)) return;
	const isOwn = ready.attachments.on('Tools').some(({ name }) => name === asked.name);
	if (isOwn && !ready.settings.registry.tools.has(asked.name))
		await answerCall(
			{ ...ready, settings: { ...ready.settings, watching: false } },
			asked.name,
			{},
		);
}

/** n8n marks an MCP answer as an error by its `error` field. Agents take text only. */
function inFormOfCaller(context: ISupplyDataFunctions, answer: JsonObject): unknown {
	if (!servesMcp(context)) return JSON.stringify(answer);
	return answer.refusal ? { error: answer.refusal } : answer;
}

/** The tools that the model sees. AI Agent 2 and MCP Server Trigger also call them through this. */
export async function supplyTools(context: ISupplyDataFunctions): Promise<SupplyData> {
	const ready = await setUp(context);
	showToolHints(ready);
	keepReceipts(ready);
	await logHiddenCall(ready);
	const failures: unknown[] = [];
	const unfinished = (error: unknown): JsonObject => {
		failures.push(error);
		context.logger.error(`Guard Tools could not finish a call: ${messageOf(error)}`);
		return UNFINISHED;
	};
	const turn = suppliedTurn(ready);
	const atOnce = pLimit(callsAtOnce(ready));
	const tools = [...ready.offered.values()].map(({ tool, attached }) => {
		const shown = toolForHost(ready, tool, attached);
		return offeredTool(shown, async (given) => {
			const args = shown.argumentsOf(given);
			const whence = turn.now();
			const call = atOnce(() => loggedCall(context, ready, tool.name, args, whence));
			return inFormOfCaller(context, await call.catch(unfinished));
		});
	});
	const updates = servesMcp(context)
		? await updatesForClient(ready, false)
		: await updatesForAgent(ready);
	if (updates.length > 0 && !ready.offered.has(UPDATES_TOOL)) tools.push(updatesTool(updates));
	return {
		response: { tools, getTools: () => tools },
		// AI Agent 2 swallows what a tool throws. Thrown here, it fails the agent once that has ended.
		async closeFunction(): Promise<void> {
			turn.close();
			await noteTurn(ready, () => callerOfRun(ready));
			if (failures.length > 0 && !servesMcp(context)) throw failures[0];
		},
	};
}
