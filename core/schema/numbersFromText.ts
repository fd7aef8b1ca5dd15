import { isObject, type Json } from '../base/json';
import { typesOf } from './keywords';

/** Short enough to be exact, and written in the one way that nobody reads otherwise. */
const PLAIN_NUMBER = /^(?=.{1,15}$)-?(0|[1-9]\d*)(\.\d+)?$/;

/** Turns "12" into 12 wherever the schema takes a number and no text. */
export function numbersFromText(schema: Json | undefined, value: Json): Json {
	if (!isObject(schema)) return value;
	if (Array.isArray(value)) return value.map((item) => numbersFromText(schema.items, item));
	if (isObject(value)) {
		const fields = isObject(schema.properties) ? schema.properties : {};
		return Object.fromEntries(
			Object.entries(value).map(([name, field]) => [name, numbersFromText(fields[name], field)]),
		);
	}
	const types = typesOf(schema);
	const wantsNumber =
		!types.includes('string') && types.some((one) => one === 'number' || one === 'integer');
	return wantsNumber && typeof value === 'string' && PLAIN_NUMBER.test(value) ? +value : value;
}
