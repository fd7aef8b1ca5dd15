import { isObject, type Json, type JsonObject } from '../../base/json';
import type { Path } from '../../base/rewriteJson';
import { isCardNumber, namesCard } from './cards';
import { isSecretUnder, kindOf } from './names';

const HOLDS_VALUE = /^(?:.{0,24}value|val|v)$/i;
const HOLDS_NAME =
	/^(?:.{0,24}(?:name|key)|field|label|title|header|variable|param(?:eter)?|setting|id|k)$/i;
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
	const isLogin = /^(?:pass|pwd|pw)$/i.test(key) && HOLDS_USER.some((user) => user in parent);
	return [isLogin && typeof parent[key] === 'string' ? 'password' : key];
}

/** `["X-Api-Key", "k3y"]` is a pair, and `["password", "email"]` is a list of names. */
function isSecondOfPair(value: string, path: Path, parent: Json | undefined): boolean {
	if (!Array.isArray(parent) || parent.length !== 2 || path.at(-1) !== 1) return false;
	const [name] = parent;
	return typeof name === 'string' && isSecretUnder(name, value) && /[^\p{L}_ -]/u.test(value);
}

/** Whether a field is a secret by what it is called, and by what it holds. */
export function isSecretField(value: Json, path: Path, parents: Json[]): boolean {
	if (value === null || typeof value === 'boolean' || Array.isArray(value)) return false;
	if (isObject(value)) {
		const key = path.at(-1);
		// A schema or a form describes a password, and holds none.
		const describes = 'type' in value || Object.keys(value).length === 0;
		return typeof key === 'string' && kindOf(key) === 'secret' && !describes;
	}
	const text = String(value);
	const names = namesOf(path, parents);
	if (names.some((name) => isSecretUnder(name, text))) return true;
	if (typeof value === 'string') return isSecondOfPair(text, path, parents.at(-1));
	return value > 1e12 && namesCard(path.slice(-2).join(' ')) && isCardNumber(text, 'card');
}
