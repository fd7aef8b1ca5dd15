import { undeclaredStep } from '../schema/declaredFields';
import { Entry } from '../settings/entry';
import { described, either, integer, kind, mapping } from '../settings/kinds';
import { ToolScope } from '../settings/toolScope';
import type { Check } from './check';
import type { Limit } from './limits';
import type { Rule } from './rules';

export interface ApprovalPolicy {
	/** Ask even when no rule does. */
	always: boolean;
	expiresMs: number;
	quorum: number;
	/** Dotted paths into the arguments. */
	editable: string[];
	/** As written, since an address may depend on its case. Empty: whoever the gate names. */
	approvers: string[];
	/** A line that tells its calls apart, with `{path}` for an argument. */
	summary?: string;
}

export const SUMMARY_FIELD = /\{\s*([^{}]+?)\s*\}/g;

const WORDS = ['never', 'always', 'rules'] as const;
const KEYS = {
	when: kind.choice('Ask on every call, or only when a rule asks.', ['always', 'rules']),
	expires: kind.duration('How long a request stays open.', '24h'),
	quorum: described(integer(1, 100))('How many must approve.', 1),
	editable: kind.names('Arguments that an approver may change.'),
	approvers: kind.names('Who may decide.'),
	summary: kind.text(
		'One line for lists and mail subjects, such as "Refund {amount} on {orderId}".',
	),
};
export const ALWAYS = { rule: 'always', message: 'Every call of this tool needs approval.' };

const asksAPerson = (rule: Rule): boolean => rule.kind === 'askWhen' && !rule.observe;

interface Earlier {
	rules: Rule[];
	limits: Limit[];
}

/** Whether some calls ask and others need not. */
export const mayAsk = ({ rules, limits }: Earlier): boolean =>
	rules.some(asksAPerson) || limits.some(({ asks }) => asks);

function read(entry: Entry, { tool }: ToolScope & { tool: Earlier }): ApprovalPolicy {
	const [word, given] = entry.wordOrFields(WORDS, KEYS);
	if (word === 'never' && tool.rules.some((rule) => rule.kind === 'askWhen' && !rule.isShared))
		entry.fail('"never" contradicts the askWhen rule of this tool. Remove one of them.');
	if (word === 'never' && tool.limits.some(({ asks, owner }) => asks && owner))
		entry.fail('"never" contradicts the limit of this tool that asks. Remove one of them.');
	const byDefault = tool.class >= 5 && !mayAsk(tool) ? 'always' : 'rules';
	const people = new Map(given.approvers.texts().map((name) => [name.toLowerCase(), name]));
	const approvers = [...people.values()];
	for (const path of given.editable.texts()) {
		const unknown = undeclaredStep(path, tool.input);
		if (unknown) given.editable.fail(`"${path}" is not in the input.${unknown.hint}`);
	}
	const summary = given.summary.optionalText();
	for (const [, path] of summary?.matchAll(SUMMARY_FIELD) ?? []) {
		const unknown = undeclaredStep(path, tool.input);
		if (unknown) given.summary.fail(`"${path}" is not in the input.${unknown.hint}`);
	}
	const byRules = tool.rules.flatMap((rule) => rule.approvers ?? []);
	return {
		...(summary && { summary }),
		always: (word ?? given.when.choice(['always', 'rules'], byDefault)) === 'always',
		expiresMs: given.expires.duration('24h'),
		quorum: given.quorum.integer(1, approvers.length ? approvers.length + byRules.length : 100, 1),
		editable: given.editable.texts(),
		approvers,
	};
}

export const approval: Check<'approval', ApprovalPolicy, Earlier> = {
	key: 'approval',
	schema: either({ enum: [...WORDS] }, mapping(KEYS)),
	read,
	coverage: {
		title: 'Approval',
		neededBy: [5, 6],
		isOn: (tool) => tool.approval.always || mayAsk(tool),
	},
	examine: ({ always }) => (always ? { asks: [ALWAYS], rules: [ALWAYS.rule] } : []),
};
