import { fingerprint } from '../base/json';
import type { Entry } from '../settings/entry';
import { KEYS } from './keys';
import type { ToolScope } from '../settings/toolScope';
import type { Limit, Rule } from './types';

/** Without an id, what it says names it: so reordering a list or raising `max` keeps a tally. */
function readId(entry: Entry, prefix: string, naming: string[]): string {
	const id = entry.at('id').optionalText();
	if (id === undefined)
		return `${prefix}-${fingerprint(naming.map((key) => entry.at(key).value ?? null)).slice(0, 8)}`;
	if (id === 'always') entry.at('id').fail('"always" is reserved. Choose another id.');
	if (id.length > 100 || /[:\p{Cc}]/u.test(id))
		entry.at('id').fail('must be one line of at most 100 characters, with no colon.');
	return id;
}

export function readRule(entry: Entry, scope: ToolScope, isShared: boolean): Rule {
	const rule = entry.fields(isShared ? KEYS.sharedRule : KEYS.rule);
	if (rule.require.isSet === rule.askWhen.isSet)
		entry.fail('a rule needs either "require" or "askWhen".');
	const kind = rule.require.isSet ? 'require' : 'askWhen';
	return {
		id: readId(entry, 'rule', ['require', 'askWhen', 'tools', 'classes', 'groups']),
		kind,
		when: scope.policy(rule[kind]),
		message: rule.message.optionalText(),
		mayRevise: rule.mayRevise.flag(),
		observe: rule.observe.flag(),
	};
}

export function readLimit(entry: Entry, scope: ToolScope, isShared: boolean): Limit {
	const limit = entry.fields(isShared ? KEYS.sharedLimit : KEYS.limit);
	if (typeof limit.max.value === 'number' && limit.max.value < 0)
		limit.max.fail('must not be negative.');
	return {
		id: readId(entry, 'limit', ['per', 'sum', 'window', 'global', 'tools', 'classes', 'groups']),
		owner: isShared ? undefined : scope.tool.name,
		per: limit.per.items().map((part) => scope.policy(part)),
		sum: limit.sum.isSet ? scope.policy(limit.sum) : undefined,
		max: scope.policy(limit.max),
		windowMs: limit.window.isSet ? limit.window.duration() : undefined,
		global: limit.global.flag(),
	};
}

/** An id names one rule or one tally. A derived rule id repeats only with its expression, harmlessly. */
export function append<Item extends Rule | Limit>(list: Item[], item: Item, entry: Entry): void {
	const isRepeatable = 'when' in item && !entry.at('id').optionalText();
	if (!isRepeatable && list.some(({ id }) => id === item.id))
		entry.fail(`the id "${item.id}" is used twice. Give each its own id.`);
	list.push(item);
}
