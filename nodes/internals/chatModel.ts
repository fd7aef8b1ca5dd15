import { NodeConnectionTypes } from 'n8n-workflow';
import type { Reviewer, ReviewerPrompt } from '../../core/reviewer';
import type { NodeContext } from '../shared/openGuard';
import { textOf } from './modelRecord';
import type { Json } from '../../core';

// What n8n's model nodes supply is LangChain's. Should its shape change, the review fails, and nothing passes.

interface ModelMessage {
	content: Json;
	usage_metadata?: { input_tokens?: number; output_tokens?: number };
}

interface ChatModel {
	/** A model that only completes text answers with a text. */
	invoke(messages: string[][], options: object): Promise<ModelMessage | string>;
	_llmType?(): string;
	numCtx?: number;
}

/** By default Ollama reads a few thousand tokens, and drops the rest of a prompt without a word. */
const OLLAMA_CONTEXT_TOKENS = 32_768;

export async function askAttachedModel(
	context: NodeContext,
	{ system, user }: ReviewerPrompt,
	signal: AbortSignal,
): ReturnType<Reviewer['ask']> {
	const supplied = await context.getInputConnectionData(NodeConnectionTypes.AiLanguageModel, 0);
	const model = supplied as ChatModel;
	if (model._llmType?.() === 'ollama') model.numCtx ??= OLLAMA_CONTEXT_TOKENS;
	const cancelled = context.getExecutionCancelSignal();
	const answer = await model.invoke(
		[
			['system', system],
			['human', user],
		],
		// With the agent's callbacks, a streaming chat would show the review to its user.
		{ callbacks: [], signal: cancelled ? AbortSignal.any([signal, cancelled]) : signal },
	);
	if (typeof answer === 'string') return { text: answer };
	const { input_tokens: read = 0, output_tokens: written = 0 } = answer.usage_metadata ?? {};
	return { text: textOf(answer.content), ...(read > 0 && { tokens: { read, written } }) };
}
