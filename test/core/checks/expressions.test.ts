import * as fc from 'fast-check';
import { ruleInput, toolWith } from './ruleInputs';

const facts = JSON.parse(`{
	"n": 600, "text": "600", "none": null, "list": [1, 2, 3], "odd": {"constructor": 1, "__proto__": 2},
	"items": [{"price": 0.1}, {"price": 0.2}], "policies": {"R1": "Refunds are paid within 30 days."}
}`);

function evaluate(source, given = {}) {
	const { effect } = toolWith({ effect: { changes: { x: source } } });
	return effect!.changes[0].expected.evaluate(ruleInput({ facts, ...given }));
}

test.each([
	['0.2 <= 0.3 - 0.1', true],
	['19.99 * 100', 1999],
	['0.3 / 0.1', 3],
	['7 / 2', 3.5],
	['0.3 % 0.1', 0],
	['-7 % 2', -1],
	['facts.n == 600.0 && facts.n in [600]', true],
	['sum(facts.items.map(i, i.price))', 0.3],
	[
		'[round(1.005, 2), round(-2.5), round(-0.1), int(-2.7), abs(-1), double("1.50")]',
		[1.01, -3, 0, -2, 1, 1.5],
	],
	['[min(facts.list), max(0, -1), size("é😀"), size(facts.odd)]', [1, 0, 2, 2]],
	['distinct(flatten([[1, 2], [2], []]))', [1, 2]],
	['range(3).map(i, i > 0, facts.list[i])', [2, 3]],
	['facts.list.exists_one(x, x > 2) && facts.policies.all(k, k == "R1")', true],
	['facts.list.map(x, facts.list.filter(y, y < x).size() + x)', [1, 3, 5]],
	['cel.bind(x, 1, cel.bind(x, x + 1, x) + x)', 3],
	['facts.odd.constructor + facts.odd["__proto__"]', 3],
	['has(facts.constructor) || "toString" in facts', false],
	['[facts.?a.b.orValue(1), facts.?none.b.orValue(2), facts.?n.orValue(3)]', [1, 2, 600]],
	['facts.none == null && facts.n != null', true],
	['facts.absent > 1 || true', true],
	['facts.absent > 1 && false', false],
	['[kind(facts.text), kind(now), string(0.0000001)]', ['text', 'time', '0.0000001']],
	['" Ab,c ".trim().lowerAscii().split(",").join("-").substring(1)', 'b-c'],
	[
		'[string(timestamp("2030-03-01T12:00:10Z")), string(now), string(now + duration("250ms"))]',
		['2030-03-01T12:00:10Z', '2030-03-01T12:00:00Z', '2030-03-01T12:00:00.25Z'],
	],
	['["\\u0085 a\\u2003".trim(), "\\ufeffa".trim()]', ['a', '\ufeffa']],
	[
		'[0, 1, 2, 9, -1].map(n, "a b c".split(" ", n))',
		[[], ['a b c'], ['a', 'b c'], ['a', 'b', 'c'], ['a', 'b', 'c']],
	],
	['"INV-42".matches(r"^INV-\\d+$")', true],
	['findAll("see [R1] and [R2]", r"\\[(R\\d)\\]")', ['R1', 'R2']],
	['domain("Ann@ACME.test.")', 'acme.test'],
	['domain("a@аcme.test") == "acme.test"', false],
	['host("HTTPS://Shop.Example.test:8443/a?b=@c")', 'shop.example.test'],
	['quotes(facts.policies.R1, "PAID  within 30 days")', true],
	['quotes(facts.policies.R1, "within 3") || quotes(facts.policies.R1, " ")', false],
	['now - timestamp("2030-02-28") == duration("1d12h")', true],
	['timestamp("2030-03-01T07:00:00-05:00") == now', true],
	['now + duration("30m") * 2', '2030-03-01T13:00:00.000Z'],
	[
		'[now.getHours("Asia/Tokyo"), now.getDayOfWeek(), now.date("Pacific/Auckland")]',
		[21, 5, '2030-03-02'],
	],
	['duration("2d").getHours()', 48],
	['[tool.name, tool.class]', ['act', 4]],
])('%s', (source, expected) => {
	expect(evaluate(source)).toEqual(expected);
});

test.each([
	['facts.text == 600', 'facts.text == 600: cannot compare text and number'],
	['facts.text != 600', 'cannot compare'],
	['facts.text in [600]', 'cannot compare'],
	['[facts.text] == [600]', 'cannot compare'],
	['facts.none < 1', 'cannot compare null'],
	['facts.absent.x > 1 || false', 'facts.absent is missing'],
	['facts.list[3]', 'facts.list[3] is missing'],
	['facts.list.length', 'expected number'],
	['facts.list.all(x, x)', 'expected boolean'],
	['!facts.none', 'expected boolean'],
	['1 / 0', 'division by zero'],
	['9007199254740991 + 2', 'too large'],
	['timestamp("2030-02-" + "30")', 'expected a date'],
	['domain("a@acme.test@x.test")', 'one plain email'],
	['domain("a@acme.test, b@x.test")', 'one plain email'],
	['host("https://acme.test@x.test/")', 'plain http'],
	['host(r"https://acme.test\\.x.test/")', 'plain http'],
	['host("https:///acme.test")', 'plain http'],
	['before.x', 'before is missing'],
])('%s cannot be evaluated', (source, message) => {
	expect(() => evaluate(source)).toThrow(message);
});

test.each([
	['yours for $1, a binding offer', true],
	['nur 5 €', true],
	['USD 40', true],
	['twenty dollars', true],
	['＄１０', true],
	['$\u200b1', true],
	['Order 1234 ships in 2 days to a recent address in Europe', false],
])('mentionsMoney(%j) is %s', (text, expected) => {
	expect(evaluate('mentionsMoney(args.text)', { args: { text } })).toBe(expected);
});

test('reads the session', () => {
	const session = { called: ['act'], read: ['phi'], tainted: true, isUntrusted: (v) => v === 'x' };
	const source =
		'[session.called("act"), session.read("phi"), session.read("pii"), session.tainted, untrusted("x"), trusted("x")]';
	expect(evaluate(source, { session })).toEqual([true, true, false, true, true, false]);
});

test('a pattern that would backtrack for ever gives its answer', () => {
	expect(evaluate('args.t.matches("^(a+)+$")', { args: { t: `${'a'.repeat(5000)}!` } })).toBe(
		false,
	);
});

test.each(['a >= 0', 'a.x'])('nested loops over %s stop at the step limit', (body) => {
	const args = { l: Array.from({ length: 10_000 }, (_, i) => i) };
	const source = `args.l.all(a, args.l.all(b, args.l.all(c, ${body})))`;
	expect(() => evaluate(source, { args })).toThrow('steps');
});

test('cents add and subtract exactly', async () => {
	const cents = fc.integer({ min: 0, max: 1e13 });
	const property = fc.property(cents, cents, (a, b) => {
		const args = { a: a / 100, b: b / 100 };
		expect(evaluate('[args.a + args.b, args.a - args.b]', { args })).toEqual([
			(a + b) / 100,
			(a - b) / 100,
		]);
	});
	await fc.assert(property, { seed: 1 });
});
