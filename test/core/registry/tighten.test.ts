import { ConfigurationError } from '../../../core/base/errors';
import { evaluatePolicy } from '../../../core/checks/evaluatePolicy';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { checkAdditions, tighten } from '../../../core/registry/tighten';
import { ruleInput, toolWith } from '../checks/ruleInputs';

const tool = toolWith({
	class: 5,
	input: { properties: { amount: {} } },
	rules: { id: 'open', require: 'facts.open' },
});
const adding = (given) => ({ tools: [], scopes: [], tenant: [], rules: [], limits: [], ...given });
const decide = (given) =>
	evaluatePolicy(
		tighten(tool, adding(given)),
		ruleInput({ args: { amount: 9 }, facts: { open: true } }),
	);

test.each([
	[{ scopes: ['a'] }, 'scope_missing'],
	[{ tenant: ['facts.owner'] }, 'resource_not_found'],
	[{ rules: [{ require: 'args.amount < 5' }] }, 'rule_denied'],
	[{ limits: [{ max: 'facts.cap' }] }, 'rule_error'],
])('%j is enforced', (given, code) => {
	expect(decide(given)).toMatchObject({ denial: { refusal: { code } } });
});

test('an added askWhen rule does not stop a tool from always asking', () => {
	expect(decide({ rules: [{ askWhen: 'false' }] })).toMatchObject({
		decision: 'ask',
		rules: ['always'],
	});
});

test('gives a new version and fact paths, once, and leaves the tool alone', () => {
	const tighter = tighten(tool, adding({ tenant: ['facts.owner'] }));
	expect(tighter.policyVersion).not.toBe(tool.policyVersion);
	expect([tighter.factPaths, tool.factPaths]).toEqual([[['open'], ['owner']], [['open']]]);
	expect(tighten(tool, adding({ tenant: ['facts.owner'] }))).toBe(tighter);
	expect(tighten(tool, adding({ tools: ['other'], scopes: ['a'] }))).toBe(tool);
});

test('a limit without an id keeps its tally when it moves or its max changes', () => {
	const [alone] = decide({ limits: [{ max: 1 }] }).charges;
	const [, moved] = decide({ limits: [{ max: 1, window: '1h' }, { max: 2 }] }).charges;
	expect(moved.counter).toBe(alone.counter);
});

test.each([
	{ id: 'open', require: 'true' },
	{ require: 'has(args.ammount)' },
	{ require: 'args.to == ""' },
])('refuses the rule %j', (rule) =>
	expect(() => decide({ rules: [rule] })).toThrow(ConfigurationError),
);

test('a rule for many tools may test for a field that this one lacks', () => {
	expect(decide({ rules: [{ require: '!has(args.to)' }] }).decision).toBe('ask');
});

test.each([{ tools: ['refnud'] }, { rules: [{ require: 'session.called("refnud")' }] }])(
	'checkAdditions refuses %j',
	(given) => {
		const registry = compileRegistry({ tools: { refund: { input: {} } } });
		expect(() => checkAdditions(registry, adding(given))).toThrow('Did you mean "refund"?');
	},
);

test('two gates may add the same unnamed rule, and the stricter one holds', () => {
	const rule = { require: 'args.amount < 5' };
	const observing = tighten(tool, adding({ rules: [{ ...rule, observe: true }] }));
	const both = tighten(observing, adding({ rules: [rule] }));
	const given = ruleInput({ args: { amount: 9 }, facts: { open: true } });
	expect([observing, both].map((one) => evaluatePolicy(one, given).decision)).toEqual([
		'ask',
		'deny',
	]);
});
