import type { Json } from '../base/json';
import type { Refusal } from '../model/refusal';

const MAX_ECHO_LENGTH = 4000;

/** What a model is told on its next try: its answer, and each error in it. */
export function feedback(
	answer: Json,
	refused: Array<{ tool: string; refusal: Refusal }>,
	others: number,
): string {
	const errors = refused.flatMap(({ tool, refusal: { message, issues } }) => [
		`- ${tool ? `${tool}: ` : ''}${message}`,
		...issues
			.filter((issue) => !message.includes(issue.message))
			.map(({ path, message: problem }) => `  - ${path ? `${path}: ` : ''}${problem}`),
	]);
	return [
		`Your last answer was: ${JSON.stringify(answer).slice(0, MAX_ECHO_LENGTH)}`,
		'This was refused:',
		...errors,
		others > 0 ? 'Its other calls have been dealt with. Do not send those again.' : '',
		'Correct it if the request allows that. Invent nothing.',
	]
		.filter(Boolean)
		.join('\n');
}
