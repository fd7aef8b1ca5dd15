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
export function fieldNameOf(path: Path): string {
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

/**
 * A cell is named by the first of its pair, as in `["X-Api-Key", "k3y"]`, or by its table's first
 * row. `["password", "email"]` is a list of names.
 */
function isSecretCell(value: string, path: Path, parents: Json[]): boolean {
	const [row, column] = [parents.at(-1), path.at(-1) as number];
	if (!Array.isArray(row)) return false;
	const table = parents.at(-2);
	const heading = Array.isArray(table) && table[0] !== row ? table[0] : undefined;
	const isPair = row.length === 2;
	const names = [
		isPair && column === 1 && row[0],
		Array.isArray(heading) && !(isPair && column === 0) && heading[column],
	];
	return names.some(
		(name) => typeof name === 'string' && isSecretUnder(name, value) && /[^\p{L}_ -]/u.test(value),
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
	const isNamed = path.at(-1) === 'number' || namesCard(path.slice(-2).join(' '));
	return isNamed && isCardNumber(text, path.slice(-2).join(' '));
}
