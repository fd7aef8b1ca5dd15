import { isObject, type Json, type JsonObject } from '../base/json';
import type { ReceiptEntry } from './receipt';

/** These turn down a call that was well formed, so a later call may be about something else. */
const JUDGES_THE_WISH = ['tool', 'rule', 'limit', 'reviewer'];
const DATE_OR_TIME = /^(?:\d{4}-\d\d-\d\d|\d{1,2}:\d\d)/;

const isProse = (value?: Json): boolean => typeof value === 'string' && /\S\s+\S/.test(value);
const isTime = (value?: Json): boolean => typeof value === 'string' && DATE_OR_TIME.test(value);
const namesSomething = (value?: Json): boolean =>
	typeof value === 'string' && /[\d@]/.test(value) && !isProse(value) && !isTime(value);

function compare(before: JsonObject, after: JsonObject, blamed: string[]): [Json[], Json[]] {
	const [kept, changed]: Json[][] = [[], []];
	for (const [name, value] of Object.entries(before)) {
		if (blamed.includes(name)) continue;
		(JSON.stringify(value) === JSON.stringify(after[name]) ? kept : changed).push(value);
	}
	return [kept, changed];
}

/**
 * Whether a call is the model's correction of one that was sent back. It must be about the same thing:
 * it may change what the refusal named, its wording, a time or an amount, and no id or address.
 * In doubt it is not, and the user is told of both.
 */
export function replaces(later: ReceiptEntry, earlier: ReceiptEntry): boolean {
	const { refusal, outcome, round, args } = earlier;
	if (outcome !== 'notDone' || !refusal?.mayRevise || later.round <= round) return false;
	const blamed = refusal.paths.map((path) => path.split('.')[0]).filter(Boolean);
	const isMalformed = blamed.length === 0 && !JUDGES_THE_WISH.includes(refusal.category);
	if (isMalformed || !isObject(args) || !isObject(later.args)) return isMalformed || !args;
	const [kept, changed] = compare(args, later.args, blamed);
	const mayChange = (value: Json): boolean =>
		isProse(value) || isTime(value) || (typeof value === 'number' && kept.some(namesSomething));
	return changed.every(mayChange) && (blamed.length > 0 || kept.length > 0);
}
