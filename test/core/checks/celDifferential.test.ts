import { celEnv, isCelError, isCelList, isCelMap, parse, plan } from '@bufbuild/cel';
import { strings } from '@bufbuild/cel/ext';
import * as fc from 'fast-check';
import { bindExpression, compileExpression } from '../../../core/expression/compileExpression';
import { ruleInput, toolWith } from './ruleInputs';

// @bufbuild/cel has its own parser, so the one that we use is compared as well. The expressions are
// well typed, and stay clear of the differences that docs/rules.md lists. The last test holds those.

const ERROR = Symbol('error');
const tool = toolWith();
const environment = celEnv({ funcs: strings });

function ours(source) {
	try {
		return bindExpression(compileExpression(source, []), tool).evaluate(ruleInput());
	} catch (error) {
		if (['EvaluationError', 'ExpressionError'].includes(error.name)) return ERROR;
		throw error;
	}
}

function plain(value) {
	if (isCelError(value)) return ERROR;
	if (isCelList(value)) return [...value].map(plain);
	if (isCelMap(value))
		return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
	return typeof value === 'bigint' ? Number(value) : value;
}

const reference = (source) => plain(plan(environment, parse(source))());

/** By type. `$int` stands for any expression of that type, and a form with none is a leaf. */
const FORMS = {
	int: String.raw`0 ¦ 1 ¦ 2 ¦ 3 ¦ 7 ¦ -1 ¦ -5 ¦ 0x1F ¦ int(-2.7) ¦ int("12") ¦ int("+3") ¦ int("x")
		$int + $int ¦ $int - $int ¦ ($int) * ($int) ¦ $int - $int * $int ¦ ($int) % ($int) ¦ -($int)
		int(($int) / ($int)) ¦ size($text) ¦ $ints.size() ¦ size($map) ¦ $ints[$int] ¦ $map.a ¦ $map[$text]
		($bool ? $int : $int) ¦ ($bool ? $int : $bool ? $int : $int) ¦ int(string($int)) ¦ int($time)
		$time.getFullYear() ¦ $time.getMonth($zone) ¦ $time.getDate($zone) ¦ $time.getDayOfWeek($zone)
		$time.getHours($zone) ¦ $time.getMinutes($zone) ¦ $time.getSeconds()
		$span.getHours() ¦ $span.getMinutes() ¦ $span.getSeconds()`,
	double: String.raw`0.5 ¦ 2.0 ¦ -1.25 ¦ 1e2 ¦ 2.5E-1 ¦ double("1.50") ¦ double("-2e3") ¦ double(".5")
		double($int) ¦ ($double + $double) ¦ ($double - $double) ¦ $double * 2.0 ¦ $double / 4.0`,
	bool: String.raw`true ¦ false ¦ null == null
		$bool && $bool ¦ $bool || $bool ¦ $bool || $bool && $bool ¦ !($bool) ¦ ($bool) == ($bool) ¦ ($bool) < ($bool)
		$int < $int ¦ $int >= $int ¦ $int == $int ¦ $int != $int ¦ $double <= $double ¦ $int > $double
		$text == $text ¦ $word < $word ¦ $word >= $word ¦ $ints == $ints ¦ $map == $map ¦ $texts != $texts
		$int in $ints ¦ $text in $texts ¦ $text in $map ¦ has($map.a) ¦ $map.exists(k, k == $text)
		$text.contains($text) ¦ $text.startsWith($text) ¦ $text.endsWith($text) ¦ $text.matches($pattern)
		$ints.all(x, 6 % x == $int) ¦ $ints.exists(x, 6 % x < $int) ¦ $ints.exists_one(x, 6 % x <= $int)
		$ints.all(x, $ints.exists(y, y > x)) ¦ $time < $time ¦ $time == $time ¦ $span >= $span`,
	word: String.raw`"" ¦ "a" ¦ "b" ¦ "B" ¦ "ab" ¦ "é" ¦ "😀" ¦ ($word + $word)`,
	text: String.raw`"" ¦ "a" ¦ 'b' ¦ "a,b,,A" ¦ " É\t" ¦ "\u00a0a\n" ¦ r"\d" ¦ """x"y""" ¦ "\x41\101\\"
		($text + $text) ¦ string($int) ¦ string($bool) ¦ $text.lowerAscii() ¦ $text.upperAscii() ¦ $text.trim()
		$text.substring($int) ¦ $text.substring($int, $int) ¦ $texts.join() ¦ $texts.join($text) ¦ $texts[$int]`,
	pattern: String.raw`"a" ¦ "^a.*A$" ¦ "(?i)é" ¦ r"\d+" ¦ r"^\s" ¦ "^.$" ¦ "b|^$"`,
	ints: String.raw`[0] ¦ [1, 2, 3] ¦ [3, 0, 3,] ¦ [1].filter(x, false)
		[$int, $int] ¦ ($ints + $ints) ¦ $ints.map(x, x * ($int)) ¦ $ints.filter(x, x > $int)
		$ints.map(x, x != $int, 6 % x) ¦ $ints.map(x, $ints.map(x, x + 1).size() + x)`,
	texts: String.raw`["a"] ¦ ["b", ""] ¦ [$text, $text] ¦ $text.split($text) ¦ $ints.map(x, string(x))`,
	map: String.raw`{"a": 1} ¦ {"b": 2, "a": 1} ¦ {"a": 1, "b": 2} ¦ {"b": 0} ¦ {$text: $int, $text: $int}`,
	time: String.raw`timestamp("2030-01-31T23:30:00Z") ¦ timestamp("2028-02-29T00:00:59.25+05:30")
		timestamp("2030-03-31T01:00:00Z") ¦ timestamp("1969-12-31T23:59:59Z")
		($time + $span) ¦ ($span + $time) ¦ ($time - $span) ¦ timestamp(string($time))`,
	span: String.raw`duration("0s") ¦ duration("90s") ¦ duration("1h30m") ¦ duration("1.5h") ¦ duration("-25h") ¦ duration("250ms")
		($time - $time) ¦ ($span + $span) ¦ ($span - $span) ¦ duration(string($span))`,
	zone: String.raw`"UTC" ¦ "Europe/Paris" ¦ "America/St_Johns" ¦ "+05:30" ¦ "-08:00"`,
};
const HOLE = new RegExp(`\\$(${Object.keys(FORMS).join('|')})\\b`, 'g');

const expression = Object.fromEntries(
	Object.entries(FORMS).map(([type, text]) => {
		const forms = text.split(/ ¦ |\n\s*/);
		const leaves = forms.filter((form) => !form.match(HOLE));
		const build = fc.memo((depth) =>
			fc.oneof(...(depth > 1 ? forms : leaves).map((form) => filled(form))),
		);
		return [type, build];
	}),
);

function filled(form) {
	const holes = [...form.matchAll(HOLE)].map(([, type]) => expression[type]());
	return fc.tuple(...holes).map(([...parts]) => form.replace(HOLE, () => parts.shift()));
}

test.each(['bool', 'int', 'double', 'text', 'ints', 'texts', 'map'])(
	'expressions that give %s agree with @bufbuild/cel',
	async (type) => {
		const sources = await Promise.all(
			[2, 3, 4].map((depth) => fc.sample(expression[type](depth), { seed: depth, numRuns: 400 })),
		);
		const results = [...new Set<string>(sources.flat())].map((source) => ({
			source,
			ours: ours(source),
			reference: reference(source),
		}));
		const show = (value) => JSON.stringify(value);
		const differing = results.filter((result) => show(result.ours) !== show(result.reference));
		expect(differing.slice(0, 5)).toEqual([]);
		// Agreeing on errors alone would show nothing.
		expect(results.filter((result) => result.ours !== ERROR).length).toBeGreaterThan(
			results.length / 3,
		);
	},
);

test.each([
	// The expression, our value, and the reference's.
	['0.1 + 0.2 == 0.3', true, false],
	['1.0 / 3.0', 0.333333333333333, 1 / 3],
	['7 / 2', 3.5, 3],
	['2 * 1.5', 3, ERROR],
	['5.5 % 2.0', 1.5, ERROR],
	['int("2.5")', 2, ERROR],
	['1.0 / 0.0', ERROR, Infinity],
	['9007199254740991 + 1', ERROR, 2 ** 53],
	['"600" == 600', ERROR, false],
	['"600" in [600]', ERROR, false],
	['"1000" < "250"', false, true],
	['"A9" < "A10"', ERROR, false],
	['{1: "a"}[1]', ERROR, 'a'],
	['{"1": "a"}[1]', 'a', ERROR],
	['timestamp("2030-01-31T09:00:00.0001Z") > timestamp("2030-01-31T09:00:00Z")', false, true],
	['timestamp("2030-01-31").getFullYear()', 2030, ERROR],
	['duration("1d").getHours()', 24, ERROR],
	['duration("1ns").getHours()', ERROR, 0],
	['(duration("1h") * 2).getHours()', 2, ERROR],
	['contains("ab", "a")', true, ERROR],
	['size(b"a")', ERROR, 1],
	['"abc".indexOf("b")', ERROR, 1],
])('%s differs on purpose', (source, here, there) => {
	expect([ours(source), reference(source)]).toEqual([here, there]);
});

test('a time is written as the reference writes it', () => {
	const source = 'string(timestamp("2030-01-31T09:00:00Z"))';
	expect([ours(source), reference(source)]).toEqual(Array(2).fill('2030-01-31T09:00:00Z'));
});

// Here the reference counts UTF-16 units, where CEL's definition has code points.
test('a character outside the basic plane is one character', () => {
	expect(ours(String.raw`["\uFF5E" < "😀", "😀a".split(""), "😀a".substring(1)]`)).toEqual([
		true,
		['😀', 'a'],
		'a',
	]);
});
