import type { IRunData, ITaskData } from 'n8n-workflow';
import { isObject, valueAt, type Json, type JsonObject, type PastCall } from '../../core';
import { REVIEWER_OPENING } from '../../core/reviewer';
import { noteChange } from './changes';

// What n8n's record of an execution says that a model was sent. Should it be gone, these find nothing.

function promptOf({ inputOverride }: ITaskData): string | undefined {
	const messages = inputOverride?.ai_languageModel?.[0]?.[0]?.json.messages;
	return Array.isArray(messages) && typeof messages[0] === 'string' ? messages[0] : undefined;
}

/** One model node may serve an agent and be its reviewer, so only the prompt tells their runs apart. */
export function isReview(run: ITaskData): boolean {
	return promptOf(run)?.startsWith(`System: ${REVIEWER_OPENING}`) ?? false;
}

/** The whole prompt of each of a model's runs for an agent, oldest first. */
export function promptsOf(runs: IRunData, model: string): string[] {
	const logged = runs[model] ?? [];
	if (logged.some((run) => run.data && promptOf(run) === undefined)) noteChange('modelLog');
	return logged.flatMap((run) => (isReview(run) ? [] : (promptOf(run) ?? [])));
}

const calls = new WeakMap<ITaskData, PastCall>();

function callIn(run: ITaskData, node: string): PastCall | undefined {
	const { inputOverride, data, error } = run;
	if (!error && !data?.ai_tool) return undefined;
	// While a tool runs, n8n shows its input as its output.
	if (run.executionStatus === 'running') return undefined;
	const { tool, ...args } = (inputOverride?.ai_tool?.[0]?.[0]?.json ?? {}) as JsonObject;
	const result = error ? error.message : (data!.ai_tool[0] ?? []).map(({ json }) => json as Json);
	const call: PastCall = {
		role: 'call',
		tool: typeof tool === 'string' ? tool : node,
		arguments: args,
		result,
	};
	calls.set(run, call);
	return call;
}

/** The finished calls of these tool nodes, in the order in which they began. */
export function callsOf(runs: IRunData, tools: string[]): PastCall[] {
	return tools
		.flatMap((node) => (runs[node] ?? []).map((run) => ({ node, run })))
		.sort((a, b) => a.run.executionIndex - b.run.executionIndex)
		.flatMap(({ node, run }) => calls.get(run) ?? callIn(run, node) ?? []);
}

export type Remembered = { role: 'human' | 'model'; text: string } | PastCall;

/** LangChain's messages are objects, or their JSON once the execution has waited. */
function fieldsOfMessage(message: unknown): { type: string; fields: JsonObject } {
	const saved = message as {
		id?: unknown;
		kwargs?: JsonObject;
		type?: string;
		_getType?(): string;
	};
	if (!saved.kwargs || !Array.isArray(saved.id))
		return { type: saved._getType?.() ?? saved.type ?? '', fields: message as JsonObject };
	return {
		type: String(saved.id.at(-1))
			.replace(/Message.*/, '')
			.toLowerCase(),
		fields: saved.kwargs,
	};
}

export function textOf(content: Json | undefined): string {
	if (!Array.isArray(content)) return typeof content === 'string' ? content : '';
	return content.map((part) => textOf(valueAt(part, ['text']))).join('');
}

function remembered(history: unknown[]): Remembered[] {
	const asked = new Map<Json, JsonObject>();
	return history.filter(isObject).flatMap((message): Remembered[] => {
		const { type, fields } = fieldsOfMessage(message);
		const text = textOf(fields.content);
		// Anthropic's calls are among the content.
		for (const call of [fields.tool_calls, fields.content].flat())
			if (isObject(call)) asked.set(call.id, call);
		if (type !== 'tool') return text ? [{ role: type === 'ai' ? 'model' : 'human', text }] : [];
		const call = asked.get(fields.tool_call_id);
		const tool = String(fields.name ?? call?.name ?? '');
		return [{ role: 'call', tool, arguments: call?.args ?? call?.input ?? {}, result: text }];
	});
}

const histories = new WeakMap<ITaskData, Remembered[]>();

/** What a memory node gave each time that it was asked, oldest first. */
export function historiesOf(runs: IRunData, memory: string): Remembered[][] {
	return (runs[memory] ?? []).flatMap((run) => {
		const { action, chatHistory } = run.data?.ai_memory?.[0]?.[0]?.json ?? {};
		if (action !== 'loadMemoryVariables' || !Array.isArray(chatHistory)) return [];
		if (!histories.has(run)) histories.set(run, remembered(chatHistory));
		return [histories.get(run)!];
	});
}
