import * as fc from 'fast-check';
import { parse } from 'node:querystring';
import { editField, verdictField } from '../../../pages/fields';
import { readAnswer } from '../../../pages/readAnswer';
import { awkwardText } from './pageViews';

describe('readAnswer', () => {
	it('reads name, reason, edits and verdict, with LF line ends', () => {
		expect(
			readAnswer(parse('name=+A++B+&edit:r:note=+a%0D%0Ab&reason:r=x%0D%0Ay&verdict:r:3=approve')),
		).toEqual({
			name: 'A B',
			choices: [
				{ id: 'r', revision: 3, verdict: 'approve', reason: 'x\ny', edits: { note: ' a\nb' } },
			],
		});
	});

	it.each([
		'verdict:r:0=approve&verdict:r:0=approve',
		'verdict:r:0=reject&verdict:r:0=approve',
		'verdict:r:0=reject&verdict:r:1=approve',
		'verdict:r:0=reject&verdict:~0072:0=approve',
		'verdict:r:0=approve&edit:r:amount=1&edit:r:amount=2',
		'verdict:r:0=approve&edit:r=1',
		'verdict:r:0=approve&name=a&name=b',
		'verdict:r:0=Approve',
		'verdict:r:0=later',
		'verdict:r:=approve',
		'verdict:r:-1=approve',
		'verdict:r=approve',
		'verdict:r:0:0=approve',
	])('decides nothing for %s', (body) => {
		expect(readAnswer(parse(body)).choices).toEqual([]);
	});

	it('decides nothing for any other body', async () => {
		await fc.assert(
			fc.property(fc.anything(), (body) => void expect(readAnswer(body).choices).toEqual([])),
			{ seed: 4 },
		);
	});

	it('keeps any id and path', async () => {
		await fc.assert(
			fc.property(awkwardText, fc.oneof(awkwardText, fc.constant('__proto__')), (id, path) => {
				const [choice] = readAnswer({
					[editField(id, path)]: 'x',
					[verdictField(id, 1)]: 'reject',
				}).choices;
				expect([choice.id, Object.entries(choice.edits)]).toEqual([id, [[path, 'x']]]);
			}),
			{ seed: 4 },
		);
	});

	it('caps name and reason without splitting a character', () => {
		const { name, choices } = readAnswer({
			name: `a${'😀'.repeat(500)}`,
			reason: 'r'.repeat(9000),
			'verdict:r:0': 'reject',
		});
		expect(name).toBe(`a${'😀'.repeat(99)}`);
		expect(choices[0].reason).toHaveLength(2000);
	});
});
