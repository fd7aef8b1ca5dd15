import { isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';
import { SUMMARY_FIELD } from '../checks/approval';
import { subjectNames } from '../session/subject';
import type { Tool } from '../registry/types';
import { redact } from '../text/redact';

const VALUES_SHOWN = 3;
const VALUE_LENGTH = 40;

function short(value: Json | undefined): string {
	const text = typeof value === 'string' ? value : JSON.stringify(value ?? null);
	const start = [...text.slice(0, 2 * VALUE_LENGTH)].slice(0, VALUE_LENGTH).join('');
	return start.replace(/\s+/g, ' ') + (start.length < text.length ? '…' : '');
}

/** One line that tells a call from the others of its tool. It holds nothing that is redacted. */
export function summaryLine(tool: Tool, given: JsonObject): string {
	const redacted = redact(given, tool.redact);
	const args = isObject(redacted) ? redacted : {};
	const { summary } = tool.approval;
	if (summary) {
		return summary.replace(SUMMARY_FIELD, (_, path: string) =>
			short(valueAt(args, path.split('.'))),
		);
	}
	const record = subjectNames(args, tool.subjectHints);
	const rank = ([name, value]: [string, Json]): number => {
		if (typeof value !== 'string' && typeof value !== 'number') return 3;
		if (record.includes(name)) return 0;
		return typeof value === 'number' ? 1 : 2;
	};
	const values = Object.entries(args)
		.sort((one, other) => rank(one) - rank(other))
		.slice(0, VALUES_SHOWN)
		.map(([name, value]) => `${short(name)} ${short(value)}`);
	return [tool.name, values.join(', ')].filter(Boolean).join(': ');
}
