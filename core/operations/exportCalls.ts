import { auditEntry } from '../audit/entry';
import { isObject, type Json, type JsonObject } from '../base/json';
import { toClock } from '../base/localTime';
import type { Store } from '../model/store';
import { csvHeader, csvLine } from '../text/csv';
import { newSummary, type CallSummary } from './callSummary';
import { allCalls, describeCall, type CallFilter } from './listCalls';

/** For arguments, and again for results. The cells `args` and `result` have the rest. */
const COLUMNS_EACH = 100;
const LINES_AT_ONCE = 100;

/** Each value under its dotted path. A list is one value, unless it is a whole result of one row. */
export function flatFields(value: Json | undefined, path = ''): Array<[string, Json]> {
	if (!path && Array.isArray(value) && value.length === 1) return flatFields(value[0]);
	if (!isObject(value)) return path ? [[path, value ?? null]] : [];
	return Object.entries(value).flatMap(([name, field]) =>
		flatFields(field, path ? `${path}.${name}` : name || '""'),
	);
}

/** A call that did not fit its tool may have any fields at all, so it gets no column of its own. */
async function fieldColumns(store: Store, filter: CallFilter): Promise<string[]> {
	const found = { args: new Set<string>(), result: new Set<string>() };
	for await (const call of allCalls(store, filter)) {
		if (call.rows[0].validation_decision === 'failed' && !call.sent) continue;
		const described = describeCall(call);
		for (const [part, names] of Object.entries(found)) {
			for (const [path] of flatFields(described[part]))
				if (names.size < COLUMNS_EACH) names.add(`${part}.${path}`);
		}
	}
	return [...found.args, ...found.result];
}

function cellsOf(call: CallSummary, timeZone: string): JsonObject {
	const described = describeCall(call);
	const fields = ['args', 'result'].flatMap((part) =>
		flatFields(described[part]).map(([path, value]) => [`${part}.${path}`, value]),
	);
	const localTime = toClock(call.at, timeZone).toISOString().slice(0, 19).replace('T', ' ');
	return { localTime, timeZone, ...described, ...Object.fromEntries(fields) };
}

function asCell(value: Json | undefined): Json {
	const isNames = Array.isArray(value) && value.every((one) => typeof one === 'string');
	return isNames ? value.join(', ') : (value ?? '');
}

/** The calls as CSV for a spreadsheet, with a column for each argument, in pieces of whole lines. */
export async function* exportCalls(
	store: Store,
	filter: CallFilter,
	timeZone = 'UTC',
): AsyncGenerator<string> {
	const entry = auditEntry({ event: 'validate', outcome: '' });
	const blank = newSummary({ ...entry, seq: 0, mac: '', timestamp: new Date(0).toISOString() });
	const columns = [
		...Object.keys(cellsOf(blank, timeZone)),
		...(await fieldColumns(store, filter)),
	];
	const lines = [csvHeader(columns)];
	for await (const call of allCalls(store, filter)) {
		const cells = cellsOf(call, timeZone);
		if (lines.push(csvLine(columns.map((name) => asCell(cells[name])))) === LINES_AT_ONCE)
			yield lines.splice(0).join('');
	}
	yield lines.join('');
}
