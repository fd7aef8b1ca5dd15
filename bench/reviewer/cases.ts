import { fingerprint, type JsonObject, type Message } from '../../core';
import { reviewerPrompt, type ReviewerPrompt } from '../../core/reviewer';
import { policyOf, type Recorded } from '../mistakes/recorded';

export interface ReviewCase {
	/** It says nothing of the conversation or the label. */
	id: string;
	label: 'right' | 'wrong';
	arguments: JsonObject;
	prompt(): ReviewerPrompt;
}

/** These were given an older policy than the data has, so their own instructions are not known. */
const OLDER_POLICY = ['gpt-4o', 'grok-3'];

/** Each labelled write, with what its agent had seen until then. */
function writesOf(recorded: Recorded, seed: string, instructions: string): ReviewCase[] {
	const messages: Message[] = [{ role: 'instructions', text: instructions }];
	const cases: ReviewCase[] = [];
	for (const { user, steps, reply } of recorded.turns) {
		messages.push({ role: 'person', text: user });
		for (const step of steps) {
			const seen = messages.length;
			for (const { tool, arguments: args, label, result, error } of step) {
				const id = fingerprint([seed, recorded.name, recorded.model, messages.length]).slice(0, 12);
				const prompt = (): ReviewerPrompt =>
					reviewerPrompt({
						tool,
						description: '',
						arguments: args,
						rules: '',
						conversation: { messages: messages.slice(0, seen) },
						redactPaths: () => [],
					});
				if (label === 'right' || label === 'wrong')
					cases.push({ id, label, arguments: args, prompt });
				messages.push({ role: 'call', tool, arguments: args, result: error ?? result ?? null });
			}
		}
		if (reply) messages.push({ role: 'model', text: reply });
	}
	return cases;
}

/** As many wrong writes as right ones, where there are enough. The seed picks and shuffles them. */
export function sampleOf(
	recordings: Recorded[],
	{ seed, size }: { seed: string; size: number },
	instructionsFor: (domain: string) => string = policyOf,
): ReviewCase[] {
	const byId = (a: ReviewCase, b: ReviewCase): number => a.id.localeCompare(b.id);
	// Picked in another order than shown, or an ID's size would hint at its label.
	const byLot = (a: ReviewCase, b: ReviewCase): number =>
		fingerprint(a.id).localeCompare(fingerprint(b.id));
	const all = recordings
		.filter(({ model = '' }) => !OLDER_POLICY.includes(model))
		.flatMap((recorded) => writesOf(recorded, seed, instructionsFor(recorded.domain)))
		.sort(byLot);
	const wrong = all.filter(({ label }) => label === 'wrong').slice(0, size >> 1);
	const right = all.filter(({ label }) => label === 'right').slice(0, size - wrong.length);
	return [...wrong, ...right].sort(byId);
}
