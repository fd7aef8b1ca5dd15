import { parseKeepingDigits, type Json } from '../base/json';

/** One text or whole number of a JSON value. */
export interface Field {
	text: string;
	/** The name that it, or its list, is under. */
	name: string;
	isNumber: boolean;
}

/** Tools often answer with JSON inside a text. */
export function unwrapped(text: string): Json | undefined {
	if (!/^\s{0,8}(?:\{\s*"|\[\s*[[{"\d])/.test(text)) return undefined;
	try {
		return parseKeepingDigits(text);
	} catch {
		return undefined;
	}
}

/** Calls `visit` with each text and whole number, and `visitName` with each name of a field. */
export function eachField(
	root: Json,
	visit: (text: string, name: string, isNumber: boolean) => void,
	visitName?: (name: string) => void,
): void {
	// Not recursive, as a result may be nested deeper than the stack allows.
	const [values, names] = [[root], ['']];
	for (let i = 0; i < values.length; i++) {
		const value = values[i];
		const name = names[i];
		if (typeof value === 'string') {
			const inner = value.length > 6 ? unwrapped(value) : undefined;
			if (inner === undefined) visit(value, name, false);
			else {
				values.push(inner);
				names.push(name);
			}
		} else if (typeof value === 'number') {
			if (Number.isInteger(value)) visit(String(value), name, true);
		} else if (Array.isArray(value)) {
			for (const item of value) {
				values.push(item);
				names.push(name);
			}
		} else if (value && typeof value === 'object') {
			for (const key of Object.keys(value)) {
				visitName?.(key);
				values.push(value[key]);
				names.push(key);
			}
		}
	}
}

export function fieldsOf(root: Json): Field[] {
	const fields: Field[] = [];
	eachField(root, (text, name, isNumber) => fields.push({ text, name, isNumber }));
	return fields;
}

/** By the convention of programs, which is the same in every language: `id`, `order_id`, `orderId`. */
export function isIdName(name: string): boolean {
	return /(?:^|[_ .-])[iI][dD]s?$|[a-z\d]I[dD]s?$/.test(name);
}
