import type { IExecuteFunctions } from 'n8n-workflow';
import type { Answer } from '../../core';
import { showHints } from './hints';

export function hintAtKeys(context: IExecuteFunctions, answers: Answer[]): void {
	const calls = answers.flatMap((answer) => (answer.status === 'refused' ? [] : [answer.call]));
	showHints(context, 'info', () => [
		...(calls.some(({ testRun }) => testRun)
			? [
					"This is a test run. Its effect is real, so production will not repeat a call that is made here with the same key or for the same message. It spends none of production's limits. To test a call again, use Guard Ledger > Run-Once Call > Reset Test Runs.",
				]
			: []),
		...(calls.some(({ key, run }) => key?.lasting === false && !run?.spends)
			? [
					'The trigger gives this request no ID. If it is delivered again, only a tool that runs once knows the repeat, and only an equal call within ten minutes. To know it always, map Request ID under Caller Details, on the node that defines the tools.',
				]
			: []),
	]);
}
