import { isObject, type Json, type JsonObject } from '../base/json';
import { narrowed } from './addresses';
import { fieldsOf } from './fields';
import { leftoverIn, type Leftover } from './leftovers';
import type { Passage } from './passages';

const MAX_GAPS = 10;

/** The arguments that must hold some text. n8n has the model give every one, needed or not. */
function neededTexts(args: JsonObject, schema: Json, mayBeBlank: string[]): string[] {
	const { required, properties } = isObject(schema) ? schema : ({} as JsonObject);
	const hasNothing = Object.values(args).every(
		(value) => typeof value === 'string' && !value.trim(),
	);
	const isSpare = (name: string): boolean => {
		const declared = JSON.stringify((isObject(properties) && properties[name]) ?? null);
		// Such as the second line of an address.
		const stem = /^(.+?)[2-9]$/.exec(name)?.[1];
		const continues = stem !== undefined && [`${stem}1`, stem].some((first) => args[first]);
		return continues || /''|""|\\"\\"/.test(declared) || (!hasNothing && mayBeBlank.includes(name));
	};
	const names = Array.isArray(required) ? required.map(String) : [];
	return names.filter((name) => typeof args[name] === 'string' && !isSpare(name));
}

/** What a call leaves unfilled. */
export function gapsIn(
	args: JsonObject,
	{ schema, mayBeBlank }: { schema: Json; mayBeBlank: string[] },
	passages: Passage[],
): Array<Leftover & { argument: string }> {
	const needed = neededTexts(args, schema, mayBeBlank);
	const isMeant = ({ kind, text }: Leftover, field: string): boolean => {
		if (kind === 'mark' || text === '') return false;
		const isChoice = fieldsOf(schema).some((one) => one.name === 'enum' && one.text === field);
		// Someone who dictates a whole text, as to save a template, means its brackets.
		const dictated = narrowed(field.trim());
		return (
			isChoice || passages.some((one) => one.role === 'person' && one.text().includes(dictated))
		);
	};
	const gaps: Array<Leftover & { argument: string }> = [];
	for (const [argument, value] of Object.entries(args)) {
		for (const field of fieldsOf({ [argument]: value })) {
			const leftover = leftoverIn(field, needed.includes(argument));
			if (leftover && !isMeant(leftover, field.text)) gaps.push({ ...leftover, argument });
			if (gaps.length === MAX_GAPS) return gaps;
		}
	}
	return gaps;
}
