import { editablePaths } from '../approvals/editablePaths';
import { isObject, type Json, type JsonObject } from '../base/json';
import { valueAt } from '../base/path';
import type { Default } from '../model/defaults';
import { parseStrictJson } from '../proposal/strictJson';
import { DEFAULT_SIZE_LIMITS } from '../proposal/types';
import type { Tool } from '../registry/types';
import { checkAgain } from '../schema/checkAgain';
import { editText } from './editText';

export type Edited = { arguments: JsonObject; paths: string[] } | { problem: string };

/** A field that holds text stays text. Any other is typed as JSON, and emptied to leave it out. */
function typedValue(text: string, current: Json | undefined): { value?: Json } | undefined {
	if (typeof current === 'string') return { value: text };
	if (text.trim() === '') return {};
	const parsed = parseStrictJson(text.trim(), DEFAULT_SIZE_LIMITS);
	if (parsed.ok) return { value: parsed.value };
	return current === undefined || current === null ? { value: text } : undefined;
}

function setAt(root: JsonObject, steps: string[], value: Json | undefined): boolean {
	const parent = valueAt(root, steps.slice(0, -1));
	const name = steps.at(-1)!;
	if (Array.isArray(parent) && value !== undefined) parent[Number(name)] = value;
	else if (!isObject(parent)) return false;
	else if (value === undefined) delete parent[name];
	else parent[name] = value;
	return true;
}

/** The arguments with an approver's changes, checked against the tool's schema. */
export function applyEdits(
	tool: Tool,
	current: JsonObject,
	edits: Record<string, string>,
	defaults?: Default[],
): Edited {
	const edited = structuredClone(current);
	const editable = editablePaths(tool.approval.editable, current);
	const paths: string[] = [];
	for (const [path, text] of Object.entries(edits)) {
		const steps = path.split('.');
		const before = valueAt(current, steps);
		if (text === editText(before)) continue;
		if (!editable.includes(path)) return { problem: `${path} cannot be edited.` };
		const typed = typedValue(text, before);
		if (!typed) {
			const form = typeof before === 'number' ? 'a number such as 1234.50, with no commas' : 'JSON';
			return { problem: `${path} must be written as ${form}.` };
		}
		if (!setAt(edited, steps, typed.value))
			return { problem: `${path} cannot be set on this call.` };
		paths.push(path);
	}
	if (paths.length === 0) return { arguments: current, paths };
	const checked = checkAgain(tool.input, edited, defaults);
	return checked.ok
		? { arguments: checked.value as JsonObject, paths }
		: { problem: checked.message };
}
