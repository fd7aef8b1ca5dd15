import { readFileSync } from 'node:fs';
import { messageOf } from '../../core';
import { sideBySide } from '../../core/base/sideBySide';
import type { ReviewCase } from './cases';

const AT_ONCE = 4;
const TIMEOUT_MS = 300_000;

/** Each line is `{ id, answer }`. The answer is the model's text, or the object in it. */
export function answersInFile(path: string, cases: ReviewCase[]): Map<string, string> {
	const answers = new Map<string, string>();
	for (const [i, line] of readFileSync(path, 'utf8').split('\n').entries()) {
		if (!line.trim()) continue;
		try {
			const { id, answer = '' } = JSON.parse(line) as { id: string; answer?: unknown };
			if (!cases.some((one) => one.id === id))
				throw new Error('No prompt has this id. Use the --seed and --size that wrote the prompts.');
			answers.set(id, typeof answer === 'string' ? answer : JSON.stringify(answer));
		} catch (error) {
			throw new Error(`${path}, line ${i + 1}: ${messageOf(error)}`, { cause: error });
		}
	}
	return answers;
}

export interface Endpoint {
	url: string;
	model: string;
	key?: string;
}

export async function answersOfModel(
	{ url, model, key }: Endpoint,
	cases: ReviewCase[],
): Promise<Map<string, string>> {
	const answers = new Map<string, string>();
	await sideBySide(cases, AT_ONCE, async ({ id, prompt }) => {
		const { system, user } = prompt();
		const messages = [
			{ role: 'system', content: system },
			{ role: 'user', content: user },
		];
		try {
			const response = await fetch(`${url.replace(/\/$/, '')}/chat/completions`, {
				method: 'POST',
				headers: {
					'content-type': 'application/json',
					...(key && { authorization: `Bearer ${key}` }),
				},
				body: JSON.stringify({ model, messages }),
				signal: AbortSignal.timeout(TIMEOUT_MS),
			});
			if (!response.ok) throw new Error(`The model answered with status ${response.status}`);
			const body = (await response.json()) as { choices: Array<{ message: { content?: string } }> };
			answers.set(id, body.choices[0].message.content ?? '');
		} catch (error) {
			console.error(`${id}: ${messageOf(error)}`);
		}
	});
	return answers;
}
