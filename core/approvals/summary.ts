import { isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';
import { SUMMARY_FIELD } from '../checks/approval';
import { subjectNames } from '../session/subject';
import type { Tool } from '../registry/types';
import { redact } from '../text/redact';
import type { Titled } from './view';

const VALUES_SHOWN = 3;
const VALUE_LENGTH = 40;

function short(value: Json | undefined): string {
	const text = typeof value === 'string' ? value : JSON.stringify(value ?? null);
	const start = [...text.slice(0, 2 * VALUE_LENGTH)].slice(0, VALUE_LENGTH).join('');
	return start.replace(/\s+/g, ' ') + (start.length < text.length ? '…' : '');
}

function shownOf(tool: Tool, given: JsonObject): JsonObject {
	const redacted = redact(given, tool.redact);
	return isObject(redacted) ? redacted : {};
}

/** The values that best tell a call from the others of its tool, unless the builder has worded that. */
export function headlineOf(tool: Tool, given: JsonObject): Titled['headline'] {
	if (tool.approval.summary) return undefined;
	const args = shownOf(tool, given);
	const record = subjectNames(args, tool.subjectHints);
	const rank = ([name, value]: [string, Json]): number => {
		if (typeof value !== 'string' && typeof value !== 'number') return 3;
		if (record.includes(name)) return 0;
		return typeof value === 'number' ? 1 : 2;
	};
	return Object.entries(args)
		.sort((one, other) => rank(one) - rank(other))
		.slice(0, VALUES_SHOWN)
		.map(([name, value]) => [short(name), short(value)]);
}

/** One line that tells a call from the others of its tool. It holds nothing that is redacted. */
export function summaryLine(tool: Tool, given: JsonObject): string {
	const values = headlineOf(tool, given)?.map((pair) => pair.join(' '));
	if (values) return [tool.name, values.join(', ')].filter(Boolean).join(': ');
	const args = shownOf(tool, given);
	return tool.approval.summary!.replace(SUMMARY_FIELD, (_, path: string) =>
		short(valueAt(args, path.split('.'))),
	);
}
