import type { Json } from '../base/json';

/** What an editable field holds, and sends back when nobody touches it. */
export function editText(value: Json | undefined): string {
	if (value === undefined) return '';
	return typeof value === 'string' ? value : JSON.stringify(value);
}
