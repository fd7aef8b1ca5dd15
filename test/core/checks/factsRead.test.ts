import * as fc from 'fast-check';
import { factsRead } from '../../../core/approvals/factsRead';
import { ruleInput, toolWith } from './ruleInputs';

const CASES: Array<[string, string[]]> = [
	['facts.o.a == 1 && facts["o"]["b"] == 1', ['o.a', 'o.b']],
	['facts.o.a == 1 && size(facts.o) == 2', ['o']],
	['has(facts.o.a) && facts.?o.b.orValue(0) == 1', ['o.a', 'o.b']],
	['facts.l[0].a == 1', ['l.0.a']],
	['facts.l[facts.o.a].b == 1', ['l.*.b', 'o.a']],
	['facts.l.all(x, x.a == facts.o.b)', ['l.*.a', 'o.b']],
	['facts.l.exists(x, true)', ['l']],
	['facts.l.filter(x, x.a == 1)[0].b == 1', ['l.*.a', 'l.*.b']],
	['cel.bind(f, facts.l.filter(x, x.a == 1), f[0].b == 1)', ['l.*.a', 'l.*.b']],
	['facts.l.map(x, x)[0].b == 1', ['l']],
	['cel.bind(x, facts.o, x.a == 1)', ['o.a']],
	['(facts.o.a == 1 ? facts.o : facts.l[0]).b == 1', ['l.0', 'o']],
	['[{"a": 1}].all(facts, facts.a == 1)', []],
	['"o" in facts', ['']],
];

test.each(CASES)('%s reads %j', (require, paths) => {
	expect(toolWith({ rules: { require } }).factPaths.map((path) => path.join('.'))).toEqual(paths);
});

test.each(CASES)('facts that read the same give %s the same answer', async (require) => {
	const tool = toolWith({ rules: { require } });
	const record = fc.record({ a: fc.nat(1), b: fc.nat(1) });
	const answers = new Map();
	const anyFacts = fc.record({ o: record, l: fc.array(record, { maxLength: 2 }) });
	const property = fc.property(anyFacts, (facts) => {
		let answer;
		try {
			answer = tool.rules[0].when.evaluate(ruleInput({ facts }));
		} catch {
			answer = 'error';
		}
		const read = JSON.stringify(factsRead(tool.factPaths, facts));
		expect(answers.get(read) ?? answer).toBe(answer);
		answers.set(read, answer);
	});
	await fc.assert(property, { seed: 3, numRuns: 300 });
});

test('gives the values that tenant and limits read, and not those of the effect', () => {
	const tool = toolWith({
		tenant: 'facts.orders.map(o, o.tenant)',
		limits: { max: 'facts.cap' },
		effect: { changes: { x: 'facts.other' } },
	});
	expect(
		factsRead(tool.factPaths, { orders: [{ tenant: 'acme', card: '4242' }], other: 1 }),
	).toEqual([
		{ path: 'cap', value: null },
		{ path: 'orders.*.tenant', value: ['acme'] },
	]);
});
