import type { JsonObject } from '../base/json';
import { withDefaults, withoutDefaults, type Default } from '../model/defaults';
import type { Checked, Contract } from './types';

/** The schema is for what a model or an approver wrote: a default may be one that neither could send. */
export function checkAgain(input: Contract, args: JsonObject, defaults?: Default[]): Checked {
	const checked = input.check(withoutDefaults(args, defaults));
	return checked.ok
		? { ok: true, value: withDefaults(checked.value as JsonObject, defaults) }
		: checked;
}
