import { COSTLY_STEPS, type Run, type Step } from './run';
import { asKind, asList, kindOf, type Value, type ValueMap } from './values';

const holds = (step: Step, run: Run): boolean => asKind('boolean', step(run));

/** As in CEL, one part that settles the answer outweighs another that fails. */
export function settle<Part>(
	run: Run,
	decisive: boolean,
	parts: Part[],
	test: (part: Part) => Value,
): boolean {
	let failure: unknown;
	for (const part of parts) {
		try {
			if (asKind('boolean', test(part)) === decisive) return decisive;
		} catch (error) {
			run.spend(COSTLY_STEPS);
			failure ??= error;
		}
	}
	if (failure) throw failure;
	return !decisive;
}

/** A loop over a list's items or a map's keys, which puts each in the local variable `slot`. */
export function loop(name: string, source: Step, slot: number, bodies: Step[]): Step {
	const [body, transform] = bodies;
	return (run) => {
		const value = source(run);
		const items = kindOf(value) === 'map' ? Object.keys(value as ValueMap) : asList(value);
		if (items !== value) run.spend(items.length);
		const at = (item: Value): Run => {
			run.spend(1);
			run.locals[slot] = item;
			return run;
		};
		if (name === 'all' || name === 'exists')
			return settle(run, name === 'exists', items, (item) => body(at(item)));
		if (name === 'map' && !transform) return items.map((item) => body(at(item)));
		const kept = items.filter((item) => holds(body, at(item)));
		if (name === 'exists_one') return kept.length === 1;
		return transform ? kept.map((item) => transform(at(item))) : kept;
	};
}
