import { isObject, type JsonObject } from '../base/json';
import { quote } from '../proposal/echo';
import type { Dialect } from './dialects';
import { fromOtherDialects } from './foreignPatterns';
import { formatMeant, FORMATS } from './formats';
import type { Location } from './keywords';
import { ContractError } from './types';

const EXCLUSIVE_BOUNDS = { exclusiveMinimum: 'minimum', exclusiveMaximum: 'maximum' };

/** Rewrites what OpenAPI 3.0, draft-04 and other languages' patterns say in their own way. */
export function translateNode(
	node: JsonObject,
	at: Location,
	dialect: Dialect,
	likelyMistakes: ContractError[],
): void {
	const mistake = (keyword: string, message: string): void =>
		void likelyMistakes.push(new ContractError(message, [...at, keyword]));
	if (dialect === 'draft-07' && typeof node.id === 'string') {
		node.$id ??= node.id;
		delete node.id;
	}
	for (const [flag, bound] of Object.entries(EXCLUSIVE_BOUNDS)) {
		if (node[flag] === false) delete node[flag];
		if (node[flag] !== true || typeof node[bound] !== 'number') continue;
		node[flag] = node[bound];
		delete node[bound];
	}
	const translated = (keyword: string, source: string): string => {
		const { pattern, foreign } = fromOtherDialects(source);
		if (foreign)
			mistake(keyword, `JavaScript's patterns have no ${foreign}. Write the pattern without it.`);
		return pattern;
	};
	if (typeof node.pattern === 'string') node.pattern = translated('pattern', node.pattern);
	if (isObject(node.patternProperties)) {
		const entries = Object.entries(node.patternProperties);
		node.patternProperties = Object.fromEntries(
			entries.map(([source, schema]) => [translated('patternProperties', source), schema]),
		);
	}
	const { format } = node;
	const meant =
		typeof format === 'string' && !Object.hasOwn(FORMATS, format) && formatMeant(format);
	if (meant) mistake('format', `There is no format ${quote(format)}. Did you mean "${meant}"?`);
}
