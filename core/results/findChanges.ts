import { isObject, type Json } from '../base/json';
import { valueAt } from '../base/path';

export interface Change {
	/** A record of a list is named by its id. */
	path: string[];
	before: Json | undefined;
	after: Json | undefined;
	/** The objects that hold the change, as they were and as they are. */
	holders: Json[];
}

/** A list's records by id, if each has its own. */
export function recordsById(list: Json[], idField: string): Map<string, Json> | undefined {
	const records = new Map<string, Json>();
	for (const record of list) {
		const id = isObject(record) ? valueAt(record, [idField]) : undefined;
		if (typeof id !== 'string' && typeof id !== 'number') return undefined;
		records.set(String(id), record);
	}
	return records.size === list.length ? records : undefined;
}

type Parts = Map<string, Json>;

function partsOf(before: unknown, after: unknown, idField: string): [Parts, Parts] | undefined {
	if (Array.isArray(before) && Array.isArray(after)) {
		const [old, current] = [recordsById(before, idField), recordsById(after, idField)];
		if (old && current) return [old, current];
	} else if (!isObject(before) || !isObject(after)) return undefined;
	return [new Map(Object.entries(before as object)), new Map(Object.entries(after as object))];
}

export function findChanges(
	before: Json | undefined,
	after: Json | undefined,
	idField: string,
): Change[] {
	const changes: Change[] = [];

	function compare(change: Change): void {
		const parts = partsOf(change.before, change.after, idField);
		if (!parts) {
			changes.push(change);
			return;
		}
		const [old, current] = parts;
		const holders = [...change.holders, ...[change.before, change.after].filter(isObject)];
		for (const step of new Set([...old.keys(), ...current.keys()])) {
			const [was, is] = [old.get(step), current.get(step)];
			if (was !== is) compare({ path: [...change.path, step], before: was, after: is, holders });
		}
	}

	if (before !== after) compare({ path: [], before, after, holders: [] });
	return changes;
}
