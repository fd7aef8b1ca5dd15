import { compare } from '../base/decimal';
import { isObject, type Json, type JsonObject } from '../base/json';
import { isWithin, valueAt } from '../base/path';
import type { RuleInput } from '../expression/types';
import type { Effect } from '../registry/types';
import { AnswerReader } from './classify';
import { findChanges, recordsById, type Change } from './findChanges';
import { fail, listPaths, PASSED, type Finding } from './finding';

interface Place {
	path: string[];
	value: Json | undefined;
}

/** In a list, a step is a record's id or else a position. `*` is every step. */
function stepInto({ path, value }: Place, step: string, idField: string): Place[] {
	const records = Array.isArray(value) ? recordsById(value, idField) : undefined;
	const parts = [...(records ?? (value && typeof value === 'object' ? Object.entries(value) : []))];
	const named = parts.filter(([name]) => step === '*' || name === step);
	if (named.length === 0) {
		named.push((records && /^\d+$/.test(step) && parts[Number(step)]) || [step, null]);
	}
	return named.map(([name, part]) => ({ path: [...path, name], value: part }));
}

function locate(state: JsonObject, pattern: string, idField: string): Place[] {
	let places: Place[] = [{ path: [], value: state }];
	for (const step of pattern.split('.')) {
		places = places.flatMap((place) => stepInto(place, step, idField));
	}
	return places;
}

/** Absent is null, a database's "5.00" is 5, and a service's 0.1 + 0.2 is 0.3. */
function isSameValue({ before: expected, after: actual }: Change): boolean {
	if (typeof expected !== 'number') return (expected ?? null) === (actual ?? null);
	if (typeof actual === 'string') {
		return /^-?\d{1,30}(?:\.\d{1,30})?$/.test(actual) && compare(expected, actual) === 0;
	}
	if (typeof actual !== 'number' || [expected, actual].every(Number.isInteger)) return false;
	return expected.toPrecision(15) === actual.toPrecision(15);
}

function missingState(effect: Effect, { before, after }: RuleInput): string[] {
	const names = [...new Set(effect.changes.map(({ path }) => path.split('.')[0]))];
	if (!after || Object.keys(after).length === 0) return ['effect.no_state_after'];
	const lacking = (state?: JsonObject): string[] =>
		names.filter((name) => valueAt(state, [name]) === undefined);
	return [
		...listPaths('effect.no_state_after', lacking(after)),
		...listPaths('effect.no_state_before', lacking(before)),
	];
}

/** A lookup that fails gives an error where the record should be, which is no sign of a bad effect. */
function failedLookups({ before, after = {} }: RuleInput): string[] {
	const reader = new AnswerReader({ role: 'lookup', noEffectStatuses: [] });
	const isError = (value: Json | undefined): boolean =>
		isObject(value) && (Boolean(value.error) || reader.items([value]).kind !== 'success');
	return Object.keys(after).filter(
		(name) => isError(after[name]) && !isError(valueAt(before, [name])),
	);
}

/** Compares what changed with what the tool declares. */
export function checkEffect(
	effect: Effect,
	idField: string,
	ruleInput: RuleInput,
	changes: Change[],
	overlapped: boolean,
): Finding {
	const missing = missingState(effect, ruleInput);
	if (missing.length > 0) return fail('effect_inconclusive', missing);

	const isIgnored = (path: string[]): boolean =>
		effect.ignore.some((pattern) => isWithin(path, pattern));
	const wrong: string[] = [];
	const declared = new Set<string>();
	const leadsToDeclared = new Set<string>();
	for (const { path: pattern, expected } of effect.changes) {
		let wanted: Json;
		try {
			wanted = expected.evaluate(ruleInput);
		} catch {
			return fail('effect_inconclusive', listPaths('effect.not_evaluated', [pattern]));
		}
		for (const { path, value } of locate(ruleInput.after ?? {}, pattern, idField)) {
			declared.add(JSON.stringify(path));
			path.forEach((_, i) => leadsToDeclared.add(JSON.stringify(path.slice(0, i))));
			const differs = findChanges(wanted, value, idField).some(
				(change) =>
					!isSameValue(change) &&
					(change.path.length === 0 || !isIgnored([...path, ...change.path])),
			);
			if (differs) wrong.push(path.join('.'));
		}
	}

	const isDeclared = ({ path, before, after }: Change): boolean =>
		path.some((_, i) => declared.has(JSON.stringify(path.slice(0, i + 1)))) ||
		// A record that the call created is declared through any of its fields.
		((before ?? null) === null && isObject(after) && leadsToDeclared.has(JSON.stringify(path)));
	const extra = changes
		// Without its earlier state, nobody can say that a name changed.
		.filter(({ path }) => valueAt(ruleInput.before, [path[0]]) !== undefined)
		.filter((change) => !isIgnored(change.path) && !isDeclared(change))
		.map(({ path }) => path.join('.'));

	const reasons = [
		...listPaths('effect.not_as_declared', wrong),
		...listPaths('effect.undeclared_change', extra),
	];
	if (reasons.length === 0) return PASSED;
	const failed = listPaths('effect.lookup_failed', failedLookups(ruleInput));
	if (failed.length > 0) return fail('effect_inconclusive', failed);
	return overlapped
		? fail('effect_inconclusive', ['effect.overlapped', ...reasons])
		: fail('effect_mismatch', reasons);
}
