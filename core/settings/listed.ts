import { fingerprint } from '../base/json';
import { Entry } from './entry';
import { SharedPolicy } from './sharedPolicy';
import { ToolScope } from './toolScope';

/** Without an id, what it says names it: so reordering a list or raising `max` keeps a tally. */
export function readId(entry: Entry, prefix: string, naming: string[]): string {
	const id = entry.at('id').optionalText();
	if (id === undefined)
		return `${prefix}-${fingerprint(naming.map((key) => entry.at(key).value ?? null)).slice(0, 8)}`;
	if (id === 'always') entry.at('id').fail('"always" is reserved. Choose another id.');
	if (id.length > 100 || /[:\p{Cc}]/u.test(id))
		entry.at('id').fail('must be one line of at most 100 characters, with no colon.');
	return id;
}

/** An id names one rule or one tally. A derived rule id repeats only with its expression, harmlessly. */
export function append<Item extends { id: string }>(list: Item[], item: Item, entry: Entry): void {
	const isRepeatable = 'when' in item && !entry.at('id').optionalText();
	if (!isRepeatable && list.some(({ id }) => id === item.id))
		entry.fail(`the id "${item.id}" is used twice. Give each its own id.`);
	list.push(item);
}

/** A tool's own rules or limits, followed by the top-level ones that select it. */
export function gather<Item extends { id: string }>(
	own: Entry,
	scope: ToolScope,
	shared: SharedPolicy[],
	read: (entry: Entry, scope: ToolScope, isShared: boolean) => Item,
): Item[] {
	const all: Item[] = [];
	for (const entry of own.items()) append(all, read(entry, scope, false), entry);
	for (const { entry, noteUndeclared } of shared)
		append(all, read(entry, scope.withUndeclared(noteUndeclared), true), entry);
	return all;
}
