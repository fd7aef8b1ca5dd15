import { randomUUID } from 'node:crypto';
import type { ISupplyDataFunctions, SupplyData } from 'n8n-workflow';
import { ConfigurationError, isObject, type Json } from '../../core';
import { jsonParameter } from './jsonParameter';

// n8n has no model that works without an account. This one is made with its kit for model nodes, so
// n8n logs its prompts as it does a real model's.

type Content =
	| { type: 'text'; text: string }
	| { type: 'tool-call'; toolCallId: string; toolName: string; input: string };

interface Message {
	role: string;
	content: Content[];
}

function callsOf(context: ISupplyDataFunctions, index: number): Array<[string, Json]> {
	const calls = jsonParameter(context.getNodeParameter('pretendCalls', index), 'Calls');
	return [calls ?? []].flat().map((call) => {
		if (isObject(call) && typeof call.tool === 'string') return [call.tool, call.arguments ?? {}];
		throw new ConfigurationError('Each entry under Calls needs a "tool", with the name of one');
	});
}

export function pretendModel(context: ISupplyDataFunctions, index: number): SupplyData {
	const calls = callsOf(context, index);
	const text = String(context.getNodeParameter('pretendReply', index));

	function answer(messages: Message[]): Content {
		const turn = messages.slice(messages.findLastIndex(({ role }) => role === 'user'));
		const next = calls[turn.filter(({ role }) => role === 'tool').length];
		if (!next) return { type: 'text', text };
		const [toolName, args] = next;
		return { type: 'tool-call', toolCallId: randomUUID(), toolName, input: JSON.stringify(args) };
	}

	const model = {
		provider: 'tool-guard',
		modelId: 'pretend',
		withTools: (): object => model,
		generate: async (messages: Message[]) => ({
			message: { role: 'assistant', content: [answer(messages)] },
		}),
		async *stream(messages: Message[]) {
			const one = answer(messages);
			yield one.type === 'text'
				? { type: 'text-delta', delta: one.text }
				: {
						type: 'tool-call-delta',
						id: one.toolCallId,
						name: one.toolName,
						argumentsDelta: one.input,
					};
		},
	};
	// eslint-disable-next-line @typescript-eslint/no-require-imports -- n8n shares its packages through require only
	return require('@n8n/ai-node-sdk').supplyModel(context, model);
}
