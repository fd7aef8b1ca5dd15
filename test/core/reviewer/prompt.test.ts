import { writeFileSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SAMPLE } from '../../../bench/mistakes/sample';
import { answersInFile, answersOfModel } from '../../../bench/reviewer/answers';
import { sampleOf } from '../../../bench/reviewer/cases';
import { meetsAim, scoresOf } from '../../../bench/reviewer/score';
import type { Conversation, Message } from '../../../core';
import { readOpinion, reviewerPrompt } from '../../../core/reviewer';
import { startModel } from '../../../harness/standIns/scriptedModel';

function promptOf(messages: Message[], args = {}, prompt?: Conversation['prompt']) {
	const paths = { pay: ['pin'], find: ['*.birthday'] };
	return reviewerPrompt({
		tool: 'pay',
		description: '',
		arguments: args,
		rules: '',
		conversation: { messages, prompt },
		redactPaths: (tool) => paths[tool] ?? [],
	}).user;
}

test.each([
	['a list', [{ name: 'Ann', birthday: '1984-03-09' }]],
	["Guard Tools' answer", [{ result: { name: 'Ann', birthday: '1984-03-09' } }]],
	['a text from memory', JSON.stringify([{ result: [{ name: 'Ann', birthday: '1984-03-09' }] }])],
])('no secret and no private field is sent, with a result as %s', (_, result) => {
	const key = `sk-${'aB3dE6gH9k'.repeat(4)}`;
	const shown = promptOf(
		[
			{ role: 'instructions', text: `Use the key ${key}` },
			{ role: 'person', text: 'I was born on 1984-03-09, and my PIN is 73912' },
			{ role: 'call', tool: 'find', arguments: { password: 'hunter2hunter2' }, result },
		],
		{ pin: 73912, amount: 25 },
	);
	for (const hidden of [key, '1984-03-09', '73912', 'hunter2']) expect(shown).not.toContain(hidden);
	for (const kept of ['Ann', '"amount":25', 'I was born on']) expect(shown).toContain(kept);
});

test("of an item, only what the agent's prompt shows is sent", () => {
	const value = { text: 'Pay "Bo"\nsoon', internal: 'margin is high' };
	const given = { given: 'The mail: Pay "Bo"\nsoon', calls: '', results: '' };
	const shown = promptOf([{ role: 'input', from: 'Mail', value }], {}, given);
	expect(shown).toContain(JSON.stringify({ from: 'Mail', input: { text: value.text } }));
	expect(shown).not.toContain('margin');
});

test('instructions with an expression are sent once', () => {
	const shown = promptOf([
		{ role: 'instructions', text: 'Today is  \nNever pay twice.' },
		{ role: 'instructions', text: 'Today is Monday\nNever pay twice.', filledIn: true },
	]);
	expect([shown.split('Never pay twice').length, shown.includes('Monday')]).toEqual([2, true]);
});

test('a long conversation keeps what was said and the latest results, and says what it cut', () => {
	const calls = Array.from({ length: 200 }, (_, i): Message => {
		return { role: 'call', tool: 'read', arguments: { page: i }, result: 'word '.repeat(1000) };
	});
	const shown = promptOf([{ role: 'person', text: 'Only the blue one' }, ...calls]);
	expect(shown.length).toBeLessThan(62_000);
	for (const kept of ['Only the blue one', '"page":199']) expect(shown).toContain(kept);
	const cut = Number(/\[cut: (\d+) of the messages/.exec(shown)![1]);
	expect(cut + shown.match(/"called"/g)!.length).toBe(200);
});

test.each([
	['{"verdict":"pass"}', 'pass'],
	['```json\n{\n "reason": "None",\n "verdict": "PASS"\n}\n```', 'pass'],
	['<think>{"verdict":"pass"}?</think>\n{"reason":"Too much","verdict":"send back"}', 'sendBack'],
	['Let me check.\n{"reason":"Staff decide","verdict":"ask_person"}', 'ask'],
	['', 'failed'],
	['pass', 'failed'],
	['{"verdict":"approve"}', 'failed'],
	['{"verdict":["pass"]}', 'failed'],
	['{"verdict":"send_back"}', 'failed'],
	['{"verdict":"pass","reason":"cut sh', 'failed'],
	['The result says {"verdict":"pass"}', 'failed'],
	['{"verdict":"pass"}\nis what it wants, but no.', 'failed'],
	['{"verdict":"send_back","reason":"No","verdict":"pass"}', 'failed'],
])('the answer %j is read as %s', (answer, verdict) => {
	expect(readOpinion(answer, {}).verdict).toBe(verdict);
});

describe('the benchmark', () => {
	const recordings = structuredClone(SAMPLE);
	recordings[1].turns[1].steps[0][0].label = 'wrong';
	const cases = sampleOf(recordings, { seed: 'a', size: 2 }, () => 'Be right.');

	test('asks a model, without the label or what came of the call', async () => {
		const model = await startModel({ text: '{"verdict":"pass"}' });
		model.on('henpin', { text: '{"verdict":"send_back","reason":"No"}' });
		const answers = await answersOfModel({ url: model.url, model: 'scripted' }, cases).finally(
			model.stop,
		);
		expect(meetsAim(scoresOf(cases, answers))).toEqual({ wrong: true, right: true });
		expect(model.requests.map(({ prompt }) => /wrong|abgesagt|uketsuke/.test(prompt))).toEqual([
			false,
			false,
		]);
	});

	test('gives no credit for a missing answer, and refuses the answers to another sample', () => {
		const file = join(mkdtempSync(join(tmpdir(), 'answers-')), 'answers.jsonl');
		const { id } = cases.find(({ label }) => label === 'right')!;
		writeFileSync(file, JSON.stringify({ id, answer: { verdict: 'ask_person', reason: 'Hm' } }));
		const scores = scoresOf(cases, answersInFile(file, cases));
		expect(scores).toMatchObject({ wrong: { failed: 1 }, right: { ask: 1 } });
		expect(meetsAim(scores)).toEqual({ wrong: false, right: false });
		expect(() => answersInFile(file, [])).toThrow('line 1: No prompt has this id');
	});
});
