import * as fc from 'fast-check';
import { ConfigurationError } from '../../../core/base/errors';
import { COMPARISONS } from '../../../core/forms/comparison';
import { policyAdditions } from '../../../core/forms/policyForm';
import { evaluatePolicy } from '../../../core/checks/evaluatePolicy';
import { checkAdditions, tighten } from '../../../core/registry/tighten';
import { ruleInput, toolWith } from '../checks/ruleInputs';

const EMPTY = { workflowId: 'w1', tools: [], scopes: '', tenant: '', rules: [], limits: [] };
const additions = (form) => policyAdditions({ ...EMPTY, ...form })!;
const rule = (field, comparison, value, more = {}) => ({
	...{ when: 'comparison', action: 'deny' },
	...{ field, comparison, value, ...more },
});
const limit = (more = {}) => ({ measure: 'count', max: '3', per: 'user', window: '1h', ...more });

function judge(form, given, tool = toolWith()) {
	const verdict = evaluatePolicy(tighten(tool, additions(form)), ruleInput(given));
	const refusal = verdict.decision === 'deny' ? verdict.denial.refusal : undefined;
	return { ...verdict, refusal, outcome: refusal?.code ?? verdict.decision };
}

test.each([
	// comparison, typed value, values that meet it, values that do not
	['greater', ' 500 ', [500.01, '600.00'], [500, '99']],
	['atLeast', '12.50', [12.5], [12.49]],
	['less', '-1', [-2], [-1]],
	['atMost', '0.125', [0.125], [0.126]],
	['greater', 'Facts.order.total', [101, '1000'], [100, '20']],
	['greater', '2030-01-31', ['2030-02-01', '2030-01-31T09:00:00Z'], ['2030-01-31']],
	['equals', 'Paid', ['paid', 'PAID'], ['unpaid', null]],
	['equals', '"Paid"', ['Paid'], ['paid']],
	['equals', '“Paid”', ['Paid'], ['paid']],
	['equals', '""', [''], ['x']],
	['equals', '1042', [1042, '1042'], [1043, '01042']],
	['equals', '250', [250, '250.00'], ['250.01']],
	['equals', 'Zürich', ['ZÜRICH'], ['Zurich']],
	['equals', '007', ['007'], ['7']],
	['equals', '9007199254740993', ['9007199254740993'], ['9007199254740992']],
	['equals', 'TRUE', [true, 'true'], [false]],
	['equals', 'null', [null], ['x', 5]],
	['equals', 'a") || true || ("', ['a") || true || ("'], ['a']],
	['equals', 'C:\\new', ['C:\\new'], ['C:\new']],
	['notEquals', 'caller.user', ['u2', 'U1'], ['u1']],
	['oneOf', 'eu, US;\r\nuk,', ['EU', 'us', 'uk'], ['ca', '']],
	['oneOf', '["Paris, TX", \'Rome\']', ['Paris, TX', 'Rome'], ['Paris', 'TX']],
	['oneOf', "O'Neil, D'Arcy", ["o'neil", "D'Arcy"], ['Neil']],
	['oneOf', '100,200', [100, '200'], [100200]],
	['notOneOf', 'facts.order.regions', ['us'], ['eu']],
	['contains', 'Urgent', ['very URGENT!', ['a', 'urgent']], ['calm', ['not urgent'], []]],
	['notContains', 'manager', [['support'], []], [['support', 'manager']]],
])('a field that %s %j', (comparison, value, meeting, others) => {
	const facts = { order: { total: '100.00', regions: ['eu'] } };
	const outcome = (x) =>
		judge({ rules: [rule('x', comparison, value)] }, { args: { x }, facts }).outcome;
	expect(meeting.map(outcome)).toEqual(meeting.map(() => 'rule_denied'));
	expect(others.map(outcome)).toEqual(others.map(() => 'allow'));
});

test.each([
	...['items.0.sku', 'items[0].sku', ' ARGS.items[0]["sku"] ', 'args["items"].0.sku'],
	...['in', 'unit price', '"unit price"', 'größe', 'package', 'if'],
])('the field %j is found', (field) => {
	const args = { items: [{ sku: 7 }], in: 7, 'unit price': 7, größe: 7, package: 7, if: 7 };
	expect(judge({ rules: [rule(field, 'equals', '7')] }, { args }).outcome).toBe('rule_denied');
});

test.each(Object.keys(COMPARISONS))('%s on a missing field denies', (comparison) => {
	const rules = [
		rule('region', comparison, '5', {
			action: 'ask',
			domains: 'a.example',
			hours: '9-17',
			pattern: '#',
		}),
	];
	expect(judge({ rules }, {}).outcome).toBe('rule_error');
});

describe('recipients', () => {
	const [ann, bo] = ['Ann <ann@acme.example>', 'bo@other.example'];
	const outside = (field, domains) => ({ rules: [rule(field, 'outsideDomains', '', { domains })] });

	test.each([
		[{ to: `${ann}; cy@BÜCHER.example`, CC: '', bcc: null }, 'allow'],
		[{ to: [ann], replyTo: ann, ccMe: true, text: bo }, 'allow'],
		[{ to: `${ann}, ${bo}` }, 'rule_denied'],
		[{ to: ann, replyTo: bo }, 'rule_denied'],
		[{ to: ann, Bcc_Email: [bo] }, 'rule_denied'],
		[{ to: 'ann@mail.acme.example' }, 'rule_denied'],
		[{ to: 'ann@notacme.example' }, 'rule_denied'],
		[{ to: `${bo} ${ann}` }, 'rule_error'],
		[{ to: ann, cc: { address: bo } }, 'rule_error'],
	])('%j: %s', (args, outcome) => {
		const form = outside('to, replyTo', ' @Acme.example\r\nbücher.example ');
		expect(judge(form, { args }).outcome).toBe(outcome);
	});

	test.each(['', 'acme', 'ann@acme.example', '*.acme.example', 'https://acme.example'])(
		'%j is no list of domains',
		(domains) => expect(() => additions(outside('to', domains))).toThrow(ConfigurationError),
	);

	test('a misspelt field is found, though it may be left out', () => {
		const tool = toolWith({ input: { type: 'object', properties: { to: {}, copy: {} } } });
		const registry = { hash: 'mail', tools: new Map([[tool.name, tool]]) } as never;
		const misspelt = additions(outside('to, coppy', 'acme.example'))!;
		expect(() => checkAdditions(registry, misspelt)).toThrow(/coppy/);
	});
});

test.each([
	...['1,000', '1.000', '12,5', '$500', '1 000', '1e3', 'five'].map((value) => [
		{ rules: [rule('x', 'greater', value)] },
		`The value of rule 1 is "${value}", which is not a plain number`,
	]),
	[{ rules: [rule('x', 'equals', '1,000')] }, 'not a plain number'],
	[{ rules: [rule('x', 'oneOf', '500, 1,000')] }, 'not a clear list'],
	[{ rules: [rule('x', 'notOneOf', ',')] }, 'not a clear list'],
	[{ rules: [rule('x', 'equals', '{{ $json.owner }}')] }, 'is an n8n expression'],
	[{ rules: [rule('={{ $json.amount }}', 'less', '5')] }, 'is an n8n expression'],
	[{ scopes: '{{ $json.scope }}' }, 'is an n8n expression'],
	[{ rules: [rule('x', 'less', '1'), rule(' ', 'less', '1')] }, 'The field of rule 2 is empty'],
	[{ rules: [rule('x', 'equals', ' ')] }, 'The value of rule 1 is empty'],
	[{ rules: [{ when: 'expression', action: 'deny' }] }, 'The expression of rule 1 is empty'],
	[{ limits: [limit({ max: '' })] }, 'The maximum of limit 1 is empty'],
	[{ limits: [limit({ measure: 'sum' })] }, 'The field of limit 1 is empty'],
])('%j is refused', (form, message) => {
	expect(() => additions(form)).toThrow(message as string);
});

test('each action tells the right person the right thing', () => {
	const outcome = (more) =>
		judge({ rules: [rule('amount', 'greater', '500', more)] }, { args: { amount: 600 } });
	expect(outcome({ action: 'ask' })).toMatchObject({
		decision: 'ask',
		asks: [{ message: 'amount is greater than 500' }],
	});
	expect(outcome({ action: 'revise' }).refusal).toMatchObject({
		mayRevise: true,
		message: expect.stringContaining('amount is greater than 500'),
	});
	const denied = outcome({});
	expect(denied.refusal!.mayRevise).toBe(false);
	expect(denied.refusal!.message).not.toContain('500');
	expect(denied.rules).toEqual([expect.stringContaining('amount is greater than 500')]);
	expect(outcome({ message: ' Too much. ' }).refusal!.message).toMatch(/^Too much\./);
});

test('an expression may end in a comment', () => {
	const rules = [{ when: 'expression', expression: 'args.x > 1 // large', action: 'deny' }];
	expect([1, 2].map((x) => judge({ rules }, { args: { x } }).outcome)).toEqual([
		'allow',
		'rule_denied',
	]);
});

test('scopes and tenant fields are enforced', () => {
	const form = { scopes: 'a:read,\r\n b:write', tenant: 'facts.order.tenant' };
	const outcome = (scopes, tenant) =>
		judge(form, { caller: { scopes }, facts: { order: { tenant } } }).outcome;
	expect(outcome(['a:read', 'b:write'], 'acme')).toBe('allow');
	expect(outcome(['a:read'], 'acme')).toBe('scope_missing');
	expect(outcome(['a:read', 'b:write'], 'other')).toBe('resource_not_found');
});

test("a limit's tally survives a new maximum, and is not shared with other tools or workflows", () => {
	const charge = (more, form = {}) => {
		const limits = [limit({ measure: 'sum', field: 'amount', ...more })];
		const given = { args: { amount: 2.5 }, facts: { cap: '9.50' } };
		return (judge({ limits, ...form }, given) as { charges: Array<{ counter: string }> })
			.charges[0];
	};
	const { counter } = charge({});
	expect(charge({ max: 'facts.cap' })).toMatchObject({ counter, amount: '2.5', max: '9.5' });
	expect(charge({}, { workflowId: 'w2' }).counter).not.toBe(counter);
	expect(charge({}, { tools: ['act'] }).counter).not.toBe(counter);
});

test('an empty form adds nothing', () => {
	expect(policyAdditions({ ...EMPTY, tools: ['act'], scopes: ' , ' })).toBeUndefined();
});

test('whatever is typed, the form is refused or only tightens', async () => {
	const tool = toolWith({
		rules: [{ require: 'args.x < 100' }, { askWhen: 'args.x > 10' }],
	});
	const typed = fc.oneof(
		fc.constantFrom('x', '50', 'true', 'args.x', 'false) || (true', '"', 'args.x > 5'),
		fc.string({ unit: 'grapheme' }),
	);
	const anyRule = fc.record({
		when: fc.constantFrom('comparison', 'expression'),
		field: fc.oneof(fc.constant('x'), typed),
		comparison: fc.constantFrom(...Object.keys(COMPARISONS)),
		value: typed,
		expression: typed,
		action: fc.constantFrom('deny', 'revise', 'ask'),
	});
	const strictness = ({ decision }) => ['allow', 'ask', 'deny'].indexOf(decision);
	let compiled = 0;
	await fc.assert(
		fc.property(anyRule, fc.integer({ min: 0, max: 150 }), (typedRule, x) => {
			const given = { args: { x } };
			let after;
			try {
				after = judge({ rules: [typedRule] }, given, tool);
			} catch (error) {
				return error instanceof ConfigurationError;
			}
			compiled++;
			return strictness(after) >= strictness(evaluatePolicy(tool, ruleInput(given)));
		}),
		{ seed: 8, numRuns: 1000 },
	);
	expect(compiled).toBeGreaterThan(200);
});
