import { isObject, type Json, type JsonObject } from '../../base/json';
import type { Path } from '../../base/rewriteJson';
import { isCardNumber, namesCard } from './cards';
import { isSecretUnder, kindOf } from './names';

const HOLDS_VALUE = /^(?:.{0,24}value|val|v|answer)$/i;
const HOLDS_NAME =
	/^(?:.{0,24}(?:name|key)|field|label|title|question|header|variable|param(?:eter)?|setting|id|k)$/i;
/** A schema, a form or a reference describes a secret, and holds none. */
const DESCRIBES = /^(?:type|[sS]ecret(?:Name|Arn))$/;
/** Records whose `token` is their id. */
const NAMED_BY_TOKEN = /^(?:upload|order|cart|checkout)s?$/;
/** Names under which anything may stand. */
const SAYS_NOTHING =
	/^(?:|number|values?|val|v|answer|text|notes?|comment|message|body|content|data|description|input|output|result|rows?|items?)$/i;
const HOLDS_USER = ['user', 'username', 'login', 'email'];
/** A pair has few fields, and looking through many for each would take quadratic time. */
const MAX_PAIR_FIELDS = 32;

const pairNames = new WeakMap<JsonObject, string[]>();

function namesIn(pair: JsonObject): string[] {
	const names =
		pairNames.get(pair) ??
		Object.keys(pair)
			.slice(0, MAX_PAIR_FIELDS)
			.filter((key) => HOLDS_NAME.test(key))
			.map((key) => pair[key])
			.filter((name) => typeof name === 'string');
	pairNames.set(pair, names);
	return names;
}

/** The nearest key above a value, through any lists. */
function fieldNameOf(path: Path): string {
	return path.findLast((step) => typeof step === 'string') ?? '';
}

/** What a value is called: its key, and for a `value`, the name beside it or the key above it. */
function namesOf(path: Path, parents: Json[]): string[] {
	const key = fieldNameOf(path);
	const parent = parents.at(-1);
	if (!isObject(parent)) return [key];
	if (HOLDS_VALUE.test(key)) {
		const above = fieldNameOf(path.slice(0, -1));
		return [key, ...namesIn(parent), /^cookies?$/i.test(above) ? 'token' : above];
	}
	if (key === 'token' && NAMED_BY_TOKEN.test(fieldNameOf(path.slice(0, -1)))) return [];
	const isLogin = /^(?:pass|pwd|pw)$/i.test(key) && HOLDS_USER.some((user) => user in parent);
	return [isLogin && typeof parent[key] === 'string' ? 'password' : key];
}

/** The first of a cell's pair, as in `["X-Api-Key", "k3y"]`, and the heading of its column. */
function cellNames(path: Path, parents: Json[]): string[] {
	const [row, column] = [parents.at(-1), path.at(-1) as number];
	if (!Array.isArray(row)) return [];
	const table = parents.at(-2);
	const heading = Array.isArray(table) && table[0] !== row ? table[0] : undefined;
	const isPair = row.length === 2;
	return [
		isPair && column === 1 && row[0],
		Array.isArray(heading) && !(isPair && column === 0) && heading[column],
	].filter((name) => typeof name === 'string');
}

/** The names that say what a value is: the key above it, its own, and its pair's or column's. */
export function labelOf(path: Path, parents: Json[]): string {
	const keys = path.filter((step) => typeof step === 'string');
	const parent = parents.at(-1);
	const paired = isObject(parent) && HOLDS_VALUE.test(fieldNameOf(path)) ? namesIn(parent) : [];
	const cell = Array.isArray(parents.at(-2)) ? cellNames(path, parents) : [];
	const own = [keys.at(-1) ?? '', ...paired, ...cell].filter((name) => !SAYS_NOTHING.test(name));
	if (own.length > 0) return own.join(' ');
	// As in `tracking.number` and `card.value`.
	const above = /^(?:number|value)$/i.test(keys.at(-1) ?? '') ? (keys.at(-2) ?? '') : '';
	return SAYS_NOTHING.test(above) ? '' : above;
}

/** `["password", "email"]` is a list of names, and holds no secret. */
function isSecretCell(value: string, path: Path, parents: Json[]): boolean {
	return cellNames(path, parents).some(
		(name) => isSecretUnder(name, value) && /[^\p{L}_ -]/u.test(value),
	);
}

/** Whether a field is a secret by what it is called, and by what it holds. */
export function isSecretField(value: Json, path: Path, parents: Json[]): boolean {
	if (value === null || typeof value === 'boolean' || Array.isArray(value)) return false;
	if (isObject(value)) {
		const key = path.at(-1);
		if (typeof key !== 'string' || kindOf(key) !== 'secret') return false;
		const keys = Object.keys(value);
		return keys.length > 0 && !keys.some((name) => DESCRIBES.test(name));
	}
	const text = String(value);
	const names = namesOf(path, parents);
	if (names.some((name) => isSecretUnder(name, text))) return true;
	if (typeof value === 'string') return isSecretCell(text, path, parents);
	if (value < 1e12) return false;
	const label = labelOf(path, parents);
	const isNamed = label ? namesCard(label) : path.at(-1) === 'number';
	return isNamed && isCardNumber(text, label);
}
