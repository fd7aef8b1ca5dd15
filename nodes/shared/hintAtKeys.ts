import type { IExecuteFunctions } from 'n8n-workflow';
import type { Answer } from '../../core/call/types';
import { showHints } from './hints';

export function hintAtKeys(context: IExecuteFunctions, answers: Answer[]): void {
	const calls = answers.flatMap((answer) => (answer.status === 'refused' ? [] : [answer.call]));
	showHints(context, 'info', () => [
		...(calls.some(({ testRun }) => testRun)
			? [
					"This is a test run. Its effect is real, but it has keys and limits of its own: it spends none of production's, and repeats no run-once call that a test or production has made.",
				]
			: []),
		...(calls.some(({ key }) => key?.lasting === false)
			? [
					'This call has no key of its own and no Request ID, so a repeat is recognized for ten minutes only. Add a Request ID under Caller Details, in Validate Tool Call or Guard Tools.',
				]
			: []),
	]);
}
