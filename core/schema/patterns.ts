import { RE2JS } from 're2js';
import { RecentCache } from '../base/recentCache';
import { withinTimeLimit } from './timeLimit';

export interface Pattern {
	test(text: string): boolean;
	/** Ajv tells patterns apart by this. */
	toString(): string;
}

export const NOT_BLANK = '\\S';

/** JavaScript's `\s`. RE2's has only the ASCII ones. */
const SPACES =
	'\\t-\\r \\x{a0}\\x{1680}\\x{2000}-\\x{200a}\\x{2028}\\x{2029}\\x{202f}\\x{205f}\\x{3000}\\x{feff}';
const TOKEN = /\\[pP]\{[^}]*\}|\\.|\[(?:\\.|[^\\\]])*\]|\{\d+(?:,\d*)?\}|\(\?:?|./gsu;
const SAME_IN_RE2 = /^\\([dDwWtnrfv]|[^\da-zA-Z])$/;

const patterns = new RecentCache<string, Pattern>(2000);

/** Unicode mode refuses needless escapes such as `\-`, and the other mode misreads `\p{L}`. */
export function nativePattern(source: string): RegExp {
	try {
		return new RegExp(source, 'u');
	} catch {
		const unescaped = source.replace(/\\(.)/gs, (escape, sign: string) =>
			/[ !"#%&',:;<=>@_`~-]/.test(sign) ? `\\x${sign.charCodeAt(0).toString(16)}` : escape,
		);
		return /\\[pP]\{|\\u\{/.test(source) ? new RegExp(unescaped, 'u') : new RegExp(source);
	}
}

/** Anchored, with no group or choice and one open repeat at most: nothing to backtrack over. */
function isLinear(tokens: string[]): boolean {
	if (tokens[0] !== '^' || tokens.some((token) => /^[(|]/.test(token))) return false;
	return tokens.filter((token) => /^([*+?]|\{\d+,)/.test(token)).length <= 1;
}

/** Throws for whatever RE2 would read differently from JavaScript. */
function toRe2(token: string): string {
	const escape = (text: string, space: string): string => {
		if (text === '\\s') return space;
		if (SAME_IN_RE2.test(text)) return text;
		throw new SyntaxError(text);
	};
	if (token === '.') return '[^\\n\\r\\x{2028}\\x{2029}]';
	if (token === '\\S') return `[^${SPACES}]`;
	if (token[0] === '\\') return escape(token, `[${SPACES}]`);
	if (token === '(?' || /^\[\^?\]|\[:|\\s-[^\]]|[^[^]-\\s/.test(token))
		throw new SyntaxError(token);
	return token.replace(/\\./gs, (text) => escape(text, SPACES));
}

function matcher(source: string): Pattern['test'] {
	const native = nativePattern(source);
	const tokens = source.match(TOKEN) ?? [];
	if (source === NOT_BLANK || isLinear(tokens)) return (text) => native.test(text);
	try {
		const linear = RE2JS.compile(tokens.map(toRe2).join(''));
		return (text) => linear.test(text);
	} catch {
		return (text) => withinTimeLimit(() => native.test(text));
	}
}

/** A pattern with JavaScript's meaning that runs in linear time or under a time limit. */
export function safePattern(source: string): Pattern {
	return patterns.getOrCreate(source, () => ({ test: matcher(source), toString: () => source }));
}
