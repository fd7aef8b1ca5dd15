import { RecentCache, sqlOnlyReads } from '../../core';
import { mayWrite, reads, wordsOf, writes, type Effect } from './effect';

/** What n8n fills in: expressions, and query parameters such as `$1` or `$1:name`. */
const FILLED_IN = /\{\{.*?\}\}|\$\d+(?::(?!:)[a-z]+)?/gs;
const CHANGES = /^(insert|update|delete|merge|replace|create|alter|drop|truncate)$/;
const OWN_DIALECT: Record<string, string[] | undefined> = {
	postgres: ['postgres'],
	mySql: ['mysql'],
};

const parsed = new RecentCache<string, boolean>(256);

/** `app` is the node's short type. Other databases' SQL reads if either parser can show that it does. */
export function sqlEffect(app: string, sql: string): Effect {
	if (/\$fromAI/i.test(sql)) return mayWrite('the model writes part of its SQL');
	const text = sql.replace(/^=/, '').replace(FILLED_IN, 'x');
	const [first] = wordsOf(text);
	if (CHANGES.test(first)) return writes(`its SQL starts with ${first.toUpperCase()}`);
	const onlyReads = parsed.getOrCreate(`${app} ${text}`, () =>
		(OWN_DIALECT[app] ?? ['postgres', 'mysql']).some((dialect) => sqlOnlyReads(text, dialect)),
	);
	return onlyReads
		? reads('its SQL only selects')
		: mayWrite('its SQL is more than a SELECT with built-in functions');
}
