import { generateKeyPairSync, sign } from 'node:crypto';
import { evaluatePolicy } from '../../../core/checks/evaluatePolicy';
import { NO_OTHER_WAY } from '../../../core/model/refusal';
import { compileRegistry } from '../../../core/registry/compileRegistry';
import { judge, NOW, ruleInput } from './ruleInputs';

describe('access', () => {
	const refund = { scopes: 'billing:refund:write' };
	const held = (scopes, ...caps) => ({
		scopes,
		chain: caps.map((cap) => ({ id: 'd', scopes: cap })),
	});

	test.each([
		[{ class: 2 }, { user: '' }, 'identity_missing'],
		[{}, { tenant: ' ' }, 'identity_missing'],
		[{ agents: 'support' }, {}, 'agent_not_allowed'],
		[{ agents: 'sales, support' }, { agent: 'support' }, 'allow'],
		[refund, held(['billing:*']), 'allow'],
		[refund, held(['billing', 'bill*', 'billing:refund']), 'scope_missing'],
		[refund, held(['billing:*'], ['billing:read']), 'scope_missing'],
		[refund, held(['billing:*'], undefined, ['billing:refund:*']), 'allow'],
		[refund, held(['billing:*'], ['*'], []), 'scope_missing'],
		[refund, held([], ['billing:*']), 'scope_missing'],
		[{ data: { input: 'public' } }, {}, 'allow'],
		[{ data: { input: 'PII', output: 'phi' } }, { clearance: ['pii'] }, 'clearance_missing'],
		[{ data: { input: 'PII', output: 'phi' } }, { clearance: ['pii', 'phi'] }, 'allow'],
		[{ rules: { require: 'caller.scopes == ["a:b"]' } }, held(['a:*', 'c'], ['a:b']), 'allow'],
		[{ rules: { require: 'hasScope("a:c")' } }, held(['a:*'], ['a:b']), 'rule_denied'],
	])('%j for %j: %s', (settings, caller, outcome) => {
		expect(judge(settings, { caller }).outcome).toBe(outcome);
	});

	test("a missing record and another tenant's read the same", () => {
		const tool = { tenant: 'facts.orders.map(o, o.tenant)' };
		const own = { tenant: 'acme' };
		expect(judge(tool, { facts: { orders: [own, own] } }).outcome).toBe('allow');
		const refusals = [undefined, null, [], [own, {}], [own, { tenant: 'globex' }]].map(
			(orders) => judge(tool, { facts: { orders } }).refusal,
		);
		expect(refusals[0]).toMatchObject({ code: 'resource_not_found', mayRevise: false });
		for (const refusal of refusals) expect(refusal).toEqual(refusals[0]);
	});

	test('a numeric tenant matches its text', () => {
		const given = { facts: { t: 42 }, caller: { tenant: '42' } };
		expect(judge({ tenant: 'facts.t' }, given).outcome).toBe('allow');
	});

	test("a denial holds for the group's other tools only", () => {
		const after = (group, tool) =>
			judge({ group: 'out' }, { session: { denialsFor: () => [{ group, tool }] } });
		expect(after('out', 'wire').outcome).toBe('group_denied');
		expect(after('out', 'act').outcome).toBe('allow');
		expect(after('mail', 'wire').outcome).toBe('allow');
	});
});

describe('rules', () => {
	const ask = { id: 'ask', askWhen: 'true' };
	const final = { id: 'final', require: 'false', message: 'No' };
	const soft = { id: 'soft', require: 'false', mayRevise: true, message: 'Less.' };
	const broken = { id: 'broken', require: 'facts.x > 1', mayRevise: true };

	test('a negative test on a missing field denies', () => {
		const verdict = judge({ rules: { id: 'eu', require: '!(args.region in ["us"])' } });
		expect(verdict).toMatchObject({
			outcome: 'rule_error',
			reasons: ['rule.eu: args.region is missing'],
		});
	});

	test.each([
		[[ask], 'ask', ['ask'], undefined],
		[[ask, final], 'rule_denied', ['final'], false],
		[[soft], 'rule_denied', ['soft'], true],
		[[soft, final], 'rule_denied', ['soft', 'final'], false],
		[[soft, broken], 'rule_error', ['soft', 'broken'], false],
		[[{ id: 'number', require: '1' }], 'rule_error', ['number'], false],
	])('%j: %s', (rules, outcome, ids, mayRevise) => {
		const verdict = judge({ rules });
		expect([verdict.outcome, verdict.rules, verdict.refusal?.mayRevise]).toEqual([
			outcome,
			ids,
			mayRevise,
		]);
	});

	test('only a final denial forbids another way', () => {
		expect(judge({ rules: final }).refusal!.message).toBe(`No. ${NO_OTHER_WAY}`);
		expect(judge({ rules: soft }).refusal!.message).toBe('Less.');
	});

	test('observed rules log and change nothing', () => {
		const rules = [ask, final, broken].map((rule) => ({ ...rule, observe: true }));
		expect(judge({ rules })).toMatchObject({
			outcome: 'allow',
			observed: [
				'observe.ask: would ask',
				'observe.final: would deny',
				'observe.broken: would deny (facts.x is missing)',
			],
		});
		expect(judge({ class: 5, rules })).toMatchObject({ outcome: 'ask', rules: ['always'] });
	});

	test.each([
		'facts[args.s]',
		'double(args.s)',
		'timestamp(args.s)',
		'"a".matches(args.s)',
		'now.date(args.s)',
		'host(args.s)',
		'args.s > 1',
	])('the failure of %s does not repeat the value', (require) => {
		const verdict = judge({ rules: { require } }, { args: { s: 'hunter2(' } });
		expect(verdict.outcome).toBe('rule_error');
		expect(JSON.stringify(verdict)).not.toContain('hunter2');
	});
});

describe('limits', () => {
	const limits = {
		id: 'l',
		per: ['args.a', 'args.b'],
		sum: 'args.n',
		max: 'facts.max',
		window: '1h',
	};
	const charge = (args, caller = {}, limit = {}) =>
		judge(
			{ limits: { ...limits, ...limit } },
			{ args: { a: 'a', b: 'b', n: 0.1, ...args }, facts: { max: 5 }, caller },
		);
	const counter = (...given) => charge(...given).charges[0].counter;

	test('a charge is exact', () => {
		expect(charge({}).charges).toMatchObject([
			{ limit: 'l', amount: '0.1', max: '5', windowMs: 3_600_000 },
		]);
	});

	test.each([{ n: -1 }, { n: '1' }, { n: undefined }, { a: '' }, { a: null }])(
		'%j denies',
		(args) => {
			expect(charge(args).outcome).toBe('rule_error');
		},
	);

	test('counters are shared only when they should be', () => {
		const apart = [
			counter({ a: 'x:y', b: 'z' }),
			counter({ a: 'x', b: 'y:z' }),
			counter({}),
			counter({}, { tenant: 'null' }),
			counter({}, {}, { id: 'm' }),
			counter({}, {}, { global: true }),
		];
		expect(new Set(apart).size).toBe(apart.length);
		expect(counter({}, { tenant: 'other' }, { global: true })).toBe(apart[5]);
		expect(counter({ a: 7 })).toBe(counter({ a: '7' }));
	});

	test("tools share a top-level limit, and not each other's", () => {
		const tool = { class: 4, input: {}, limits: { id: 'own', max: 1 } };
		const { tools } = compileRegistry({ tools: { a: tool, b: tool }, limits: { max: 2 } });
		const [a, b] = [...tools.values()].map((one) => evaluatePolicy(one, ruleInput()).charges);
		expect(a[0].counter).not.toBe(b[0].counter);
		expect(a[1].counter).toBe(b[1].counter);
	});
});

describe('attestation', () => {
	const [sandbox, stranger] = [1, 2].map(() => generateKeyPairSync('ed25519'));
	const publicKey = sandbox.publicKey.export({ type: 'spki', format: 'pem' });
	const exp = NOW / 1000 + 1;
	function token(claims, alg = 'EdDSA', { privateKey } = sandbox) {
		const body = [{ alg }, claims]
			.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
			.join('.');
		return `${body}.${sign(null, Buffer.from(body), privateKey).toString('base64url')}`;
	}
	const tool = { class: 6, approval: 'never', attestation: { publicKey, token: 'facts.token' } };

	test('a signed, unexpired token passes', () => {
		expect(judge(tool, { facts: { token: token({ exp, tool: 'act' }) } }).outcome).toBe('allow');
	});

	test.each([
		['has expired', token({ exp: exp - 1 })],
		['no exp', token({})],
		['not valid yet', token({ exp, nbf: exp })],
		['another tool', token({ exp, tool: 'other' })],
		['not plain EdDSA', token({ exp }, 'none')],
		['signature is wrong', token({ exp }, 'EdDSA', stranger)],
		['not a compact JWS', 'yes'],
		['is missing', undefined],
	])('denies: %s', (reason, given) => {
		expect(judge(tool, { facts: { token: given } })).toMatchObject({
			outcome: 'attestation_invalid',
			reasons: [expect.stringContaining(reason)],
		});
	});

	test('class 6 needs one unless it is waived', () => {
		expect(judge({ class: 6 }).outcome).toBe('attestation_invalid');
		expect(judge({ class: 6, waive: { attestation: 'Read-only replica.' } }).outcome).toBe('ask');
	});
});
