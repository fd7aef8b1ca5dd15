import { clearTimeout, setTimeout } from 'node:timers';
import { messageOf } from '../base/errors';
import type { Call } from '../model/call';
import { ownToolName } from '../registry/findTool';
import type { Tool } from '../registry/types';
import type { GuardContext } from '../state/guardContext';
import { storedRegistry } from '../state/toolOf';
import { reviewerPrompt } from './prompt';
import { asSentence, readOpinion } from './readOpinion';
import type { Opinion, Reviewer, Tokens } from './types';

export interface Consulted {
	opinion: Opinion;
	ms: number;
	tokens?: Tokens;
}

/** It ends on time even if `work` takes no notice of the signal. */
async function within<Result>(
	ms: number,
	work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
	const stopper = new AbortController();
	let timer: NodeJS.Timeout | undefined;
	const late = new Promise<never>((_, reject) => {
		timer = setTimeout(() => {
			reject(new Error(`It gave no answer within ${ms / 1000} s.`));
			stopper.abort();
		}, ms);
	});
	return await Promise.race([late, work(stopper.signal)]).finally(() => clearTimeout(timer));
}

/** Asks the reviewer about one call. Whatever goes wrong with that is the opinion `failed`. */
export async function consult(
	guard: GuardContext,
	reviewer: Reviewer,
	{ tool, call }: { tool: Tool; call: Call },
	index: number,
): Promise<Consulted> {
	const registry = await storedRegistry(guard.store, call.registry.hash);
	const began = performance.now();
	const ms = (): number => Math.round(performance.now() - began);
	try {
		const prompt = reviewerPrompt({
			tool: tool.name,
			description: tool.description,
			arguments: call.arguments,
			rules: reviewer.rules,
			conversation: reviewer.conversation(index),
			redactPaths: (name) => registry.tools.get(ownToolName(registry, name))?.redact ?? [],
		});
		const { text, tokens } = await within(reviewer.timeoutMs, (signal) =>
			reviewer.ask(prompt, signal),
		);
		return { opinion: readOpinion(text, call.arguments), ms: ms(), tokens };
	} catch (error) {
		return { opinion: { verdict: 'failed', reason: asSentence(messageOf(error)) }, ms: ms() };
	}
}
