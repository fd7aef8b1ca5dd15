import type { IExecuteFunctions } from 'n8n-workflow';
import type { Answer } from '../../core';
import { showHints } from './hints';

export function hintAtKeys(context: IExecuteFunctions, answers: Answer[]): void {
	const calls = answers.flatMap((answer) => (answer.status === 'refused' ? [] : [answer.call]));
	showHints(context, 'info', () => [
		...(calls.some(({ testRun }) => testRun)
			? [
					"This is a test run. Its effect is real, so production will not repeat a call with a key of its own that is made here. It spends none of production's limits. To test a call again, use Guard Ledger > Run-Once Call > Reset Test Runs.",
				]
			: []),
		...(calls.some(({ key }) => key?.lasting === false)
			? [
					'This call has no key of its own and no Request ID, so a repeat is recognized for ten minutes only. Add a Request ID under Caller Details, on the node that defines the tools.',
				]
			: []),
	]);
}
