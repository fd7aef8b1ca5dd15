import type { Ask } from '../checks/check';
import type { Tool } from '../registry/types';
import type { Approval } from './approval';
import { distinctPeople, personOf } from './person';

/** Everyone who is asked, as written. `general` stand in for the rules that name nobody. */
export function askedFor(asks: Ask[], general: string[]): string[] {
	return distinctPeople(asks.flatMap(({ approvers }) => approvers ?? general));
}

export function namedBy({ approval, rules }: Tool): string[] {
	return [...approval.approvers, ...rules.flatMap((rule) => rule.approvers ?? [])].map(personOf);
}

export function speaksFor({ standIns = {} }: Pick<Approval, 'standIns'>, person: string): string[] {
	return [person, ...(Object.hasOwn(standIns, person) ? standIns[person] : [])];
}

type Needing = Pick<Approval, 'asks' | 'general' | 'approvers' | 'quorum' | 'standIns'>;

/** The rules' lists of approvers for which none of `people` speaks. */
export function unmetLists(approval: Needing, people: string[]): string[][] {
	const { asks, general = approval.approvers } = approval;
	const heard = people.flatMap((person) => speaksFor(approval, person));
	const lists = asks.map(({ approvers = general }) => approvers.map(personOf));
	return [...new Map(lists.map((list) => [list.join(), list])).values()].filter(
		(list) => list.length > 0 && !list.some((person) => heard.includes(person)),
	);
}

/** Whether these people's approvals would let the call run. */
export function areEnough(approval: Needing, people: string[]): boolean {
	return people.length >= approval.quorum && unmetLists(approval, people).length === 0;
}
