import { kind } from '../settings/kinds';
import type { Check } from './check';

export const group: Check<'group', string | undefined> = {
	key: 'group',
	schema: kind.text(
		"A denial also holds for the group's other tools, for that record and session.",
	),
	read: (entry) => entry.optionalText(),
	refusal: {
		code: 'group_denied',
		category: 'rule',
		message: 'A call with the same kind of effect was already denied.',
	},
	examine: (own, { args, session, now }, { name }) =>
		(own ? session.denialsFor(args) : [])
			.filter((denial) => denial.group === own && denial.tool !== name)
			.filter(({ until = Infinity }) => now < until)
			.slice(0, 1)
			.map(({ tool }) => `group: ${tool} of ${own} was denied in this session`),
};
