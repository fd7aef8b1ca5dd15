import { senderOf } from '../model/caller';
import { foldedName } from '../state/stops';
import type { CallSummary } from './callSummary';
import { wordsIn, wordsInResult } from './searchWords';

// A term is something that a call can be found by: a word in it, or a name that a filter takes.

export const NAMED_BY = [
	'tool',
	'user',
	'approver',
	'workflowId',
	'environment',
	'tenant',
] as const;

export function nameTerm(field: (typeof NAMED_BY)[number], name: string): string {
	return `${field} ${foldedName(name)}`;
}

/** A user is also found by their own channel's ID for them, such as an address. */
function userTerms(call: CallSummary): string[] {
	if (call.erased) return [];
	return [call.user, senderOf(call)].filter(Boolean).map((name) => nameTerm('user', name));
}

export function nameTerms(call: CallSummary): string[] {
	return [
		...userTerms(call),
		...call.votes.map(({ by }) => nameTerm('approver', by)),
		...(['tool', 'workflowId', 'environment', 'tenant'] as const).map((field) =>
			nameTerm(field, call[field]),
		),
	];
}

export function wordTerms(call: CallSummary): string[] {
	if (call.erased) return [];
	const inRows = call.rows.flatMap(({ details }) => [
		...wordsIn([details.proposal, details.asked, details.idempotencyKey]),
		...wordsInResult([details.result, details.facts]),
	]);
	return [...wordsIn(senderOf(call)), ...inRows];
}

/** Those that erasing takes out of the index. */
export function personalTerms(call: CallSummary): string[] {
	return [...userTerms(call), nameTerm('approver', call.user), ...wordTerms(call)];
}
