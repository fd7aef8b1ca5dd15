import { generateKeyPairSync } from 'node:crypto';
import { fieldsFromClaims } from '../../../core/model/fieldsFromClaims';
import { signJwt } from '../../../harness/standIns/jwt';
import { KINDS, refusalOf, said, useRig } from './rig';
import { input, order, refund, refunds, TRANSIENT } from './shop';

const openRig = useRig();

const sandbox = generateKeyPairSync('ed25519');
const attestation = {
	publicKey: sandbox.publicKey.export({ type: 'spki', format: 'pem' }),
	token: 'facts.token',
};
const CODE = { class: 6, approval: 'never', attestation };
const SCOPE = { scopes: 'billing:refund:write' };
const PAID = { rules: [{ id: 'paid', require: 'facts.order.status == "paid"' }] };
const at = (time) => Date.parse(`2030-03-01T${time}Z`) / 1000;
const token = (claims = {}, key = sandbox.privateKey) => ({
	facts: { token: signJwt({ exp: at('12:10:00'), ...claims }, key) },
});
const delegated = (...scopes) => ({
	caller: { scopes: 'billing:*', chain: [{ id: 'ann', scopes }] },
});
const viaAgent = (sub) => ({
	caller: fieldsFromClaims({ sub: 'ann', tid: 'acme', act: { sub } }),
});
const owners = (...tenants) => ({ facts: { orders: tenants.map((tenant) => ({ tenant })) } });

/** Name, tool settings, a delivery that passes, one that does not, its code, its audit reason. */
// prettier-ignore
const LAYERS: Array<[string, object, object, object, string, string]> = [
	['no user', {}, {}, { caller: { user: ' ' } }, 'identity_missing', 'identity: caller.user is empty'],
	['no tenant', {}, {}, { caller: { tenant: '' } }, 'identity_missing', 'identity: caller.tenant is empty'],
	['an agent from JWT claims', { agents: 'billing' }, viaAgent('billing'), viaAgent('triage'), 'agent_not_allowed', 'agent: not one of billing'],
	['a scope', SCOPE, { caller: { scopes: 'billing:*' } }, { caller: { scopes: 'billing:refund:read billing' } }, 'scope_missing', 'scope: lacks billing:refund:write'],
	['a delegator', SCOPE, delegated('billing:refund:*'), delegated('orders:read'), 'scope_missing', 'scope: a delegator lacks billing:refund:write'],
	['another tenant', { tenant: 'facts.order.tenant' }, { facts: order() }, { facts: order({ tenant: 'globex' }) }, 'resource_not_found', "tenant: facts.order.tenant is not the caller's tenant"],
	['no such order', { tenant: 'facts.order.tenant' }, { facts: order() }, { facts: {} }, 'resource_not_found', 'tenant: '],
	['one foreign order in a list', { tenant: 'facts.orders.map(o, o.tenant)' }, owners('acme', 'acme'), owners('acme', 'globex'), 'resource_not_found', 'tenant: '],
	['a limit', { limits: [{ id: 'cap', sum: 'args.amount', max: 10 }] }, {}, { args: { amount: 10.01 } }, 'limit_exceeded', 'limit.cap: 0 of 10 used'],
	['an input data class', { data: { input: 'financial' } }, { caller: { clearance: 'financial' } }, { caller: { clearance: 'phi' } }, 'clearance_missing', 'data: lacks clearance for financial'],
	['an output data class', { data: { output: ['public', 'phi'] } }, { caller: { clearance: 'PHI' } }, {}, 'clearance_missing', 'data: lacks clearance for phi'],
	['a rule', PAID, { facts: order() }, { facts: order({ status: 'open' }) }, 'rule_denied', 'rule.paid'],
	['a role', { rules: [{ id: 'role', require: '"clerk" in caller.roles' }] }, { caller: { roles: 'clerk' } }, {}, 'rule_denied', 'rule.role'],
	['consent', { rules: [{ id: 'consent', require: '"refunds" in caller.consent' }] }, { caller: { consent: 'refunds' } }, {}, 'rule_denied', 'rule.consent'],
	['a negative test on a missing field', { rules: [{ id: 'eu', require: '!(args.note in ["us"])' }] }, { args: { note: 'eu' } }, { args: {} }, 'rule_error', 'rule.eu: '],
	['an askWhen that cannot be evaluated', { rules: [{ id: 'big', askWhen: 'facts.order.total > 900' }] }, { facts: order() }, { facts: { order: {} } }, 'rule_error', 'rule.big: '],
	['an expired attestation', CODE, token(), token({ exp: at('12:00:00') }), 'attestation_invalid', 'attestation: the token has expired'],
	['an attestation by another key', CODE, token(), token({}, generateKeyPairSync('ed25519').privateKey), 'attestation_invalid', 'attestation: the signature is wrong'],
	['an attestation for another tool', CODE, token({ tool: 'refund' }), token({ tool: 'other' }), 'attestation_invalid', 'attestation: the token is for another tool'],
];

/** Name, tool settings, the delivery, what changes after Policy Check, the code at execution. */
// prettier-ignore
const CHANGES: Array<[string, object, object, (rig) => object | void, string]> = [
	['the agent is struck off', {}, { caller: { agent: 'triage' } }, (rig) => rig.setRegistry(refunds({ agents: 'billing' })), 'agent_not_allowed'],
	['a scope is withdrawn', SCOPE, { caller: { scopes: '*' } }, () => ({ grants: { scopes: [] } }), 'scope_missing'],
	['the order moves to another tenant', { tenant: 'facts.order.tenant' }, { facts: order() }, () => ({ facts: order({ tenant: 'globex' }) }), 'resource_not_found'],
	['a limit is lowered', { limits: [{ max: 1 }] }, {}, (rig) => rig.setRegistry(refunds({ limits: [{ max: 0 }] })), 'limit_exceeded'],
	['clearance is withdrawn', { data: { input: 'pii' } }, { caller: { clearance: 'pii' } }, () => ({ grants: { clearance: [] } }), 'clearance_missing'],
	['a fact changes', PAID, { facts: order() }, () => ({ facts: order({ status: 'refunded' }) }), 'rule_denied'],
	['office hours end', { rules: [{ require: 'now.getHours() < 18' }] }, {}, (rig) => rig.advance('6h'), 'rule_denied'],
	['the attestation expires', CODE, token(), (rig) => rig.advance('10m'), 'attestation_invalid'],
	['a rule now asks', {}, {}, (rig) => rig.setRegistry(refunds({ approval: 'always' })), 'approval_required'],
	['the tool is turned off', {}, {}, (rig) => rig.setRegistry(refunds({ enabled: false })), 'tool_disabled'],
	['the tool leaves production', {}, {}, (rig) => rig.setRegistry(refunds({ environments: 'staging' })), 'wrong_environment'],
	['the tool is removed', {}, {}, (rig) => rig.setRegistry({ tools: { other: { input: input({}) } } }), 'unknown_tool'],
	['the schema narrows', {}, {}, (rig) => rig.setRegistry(refunds({ input: input({}) })), 'invalid_arguments'],
];

describe.each(KINDS)('%s', (kind) => {
	test.each(LAYERS)('Policy Check: %s', async (_, settings, good, bad, code, reason) => {
		const rig = await openRig(kind, refunds(settings));
		const { answers } = await rig.checked(refund(5, 'r1', bad));
		expect(refusalOf(answers[0])).toMatchObject({ code, mayRevise: false });
		expect(refusalOf(answers[0]).message).toContain('another way');
		expect(said(await rig.deliver(refund(5, 'r1', bad)))).toBe(code);
		expect(rig.effects).toEqual([]);
		expect((await rig.audit({ event: 'policy' }))[0]).toMatchObject({
			refusal_code: code,
			authz_decision: 'deny',
			authz_reasons: [expect.stringContaining(reason)],
			policy_version: rig.registry.tools.get('refund')!.policyVersion,
		});

		await rig.deliver(refund(5, 'r1', good));
		expect(rig.effects).toHaveLength(1);
	});

	test.each(CHANGES)('at execution: %s', async (_, settings, delivery, change, code) => {
		const rig = await openRig(kind, refunds(settings));
		const { execution, answers } = await rig.checked(refund(5, 'r1', delivery));
		expect(answers.map(said)).toEqual(['allowed']);
		expect((await execution.run(answers, change(rig) ?? {})).map(said)).toEqual([code]);
		expect(rig.effects).toEqual([]);
		expect(await rig.audit({ event: 'execute' })).toMatchObject([
			{
				refusal_code: code,
				authz_decision: 'deny',
				authz_reasons: expect.arrayContaining([expect.any(String)]),
			},
		]);
	});
});

test('a missing order and a foreign order read the same', async () => {
	const rig = await openRig('embedded', refunds({ tenant: 'facts.order.tenant', ...PAID }));
	const foreign = await rig.deliver({ facts: order({ tenant: 'globex', status: 'open' }) });
	expect(refusalOf(foreign)).toEqual(refusalOf(await rig.deliver()));
});

test('a class 6 tool with no attestation never runs', async () => {
	const rig = await openRig('embedded', refunds({ class: 6, approval: 'never' }));
	expect([said(await rig.deliver()), rig.effects]).toEqual(['attestation_invalid', []]);
});

test('a denial beats a request for approval, and nobody is asked', async () => {
	const rig = await openRig('embedded', refunds({ ...PAID, approval: 'always' }));
	expect(said(await rig.deliver({ facts: order({ status: 'open' }) }))).toBe('rule_denied');
	expect(rig.notifications).toEqual([]);
});

test('a misspelt field stops the registry from loading', async () => {
	const opening = openRig('embedded', refunds({ rules: [{ askWhen: 'args.ammount > 100' }] }));
	await expect(opening).rejects.toThrow(/args\.ammount is not in the input.*amount/);
});

test('an observed rule stops nothing, and is logged beside every decision', async () => {
	const trial = [
		{ id: 'small', require: 'args.amount < 1', observe: true },
		{ id: 'broken', require: 'facts.nothing', observe: true },
	];
	const rig = await openRig('embedded', refunds({ rules: trial, limits: [{ id: 'one', max: 1 }] }));
	const late = await rig.checked(refund(5, 'r2'));
	expect(said(await rig.deliver(refund()))).toBe('ran');
	await late.execution.run(late.answers);
	await rig.deliver(refund(5, 'r3'));
	const rows = await rig.audit({ authz_reasons: 'observe.small' });
	expect(rows.map(({ event, outcome }) => `${event} ${outcome}`)).toEqual([
		...['policy allow', 'policy allow', 'execute run', 'execute refused', 'policy refused'],
	]);
	expect(rows[0].authz_reasons[1]).toMatch(/^observe\.broken: would deny \(/);
});

describe('what Policy Check adds', () => {
	test('is checked again at execution, in another process and under a new registry', async () => {
		const rig = await openRig('embedded', refunds());
		const first = rig.execution();
		const allowed = await first.check(await first.validate([refund()]), { facts: order() }, PAID);
		await rig.restart();
		first.guard.store = rig.store;
		rig.setRegistry(refunds({ version: '2' }));
		const answers = await first.run(allowed, { facts: order({ status: 'open' }) });
		expect([answers.map(said), rig.effects]).toEqual([['rule_denied'], []]);
	});

	test('counts once when two Policy Checks add the same limit', async () => {
		const rig = await openRig('embedded', refunds());
		const run = rig.execution();
		const limits = [{ id: 'two', max: 2 }];
		const first = await run.check(
			await run.validate([refund(1), refund(2), refund(3)]),
			{},
			{ limits },
		);
		const answers = await run.run(
			await run.check(first, {}, { limits, rules: [{ require: 'true' }] }),
		);
		expect(answers.map(said)).toEqual(['ran', 'ran', 'limit_exceeded']);
	});

	test('is not undone by a second Policy Check', async () => {
		const rig = await openRig('embedded', refunds());
		const run = rig.execution();
		const ask = { rules: [{ askWhen: 'true' }] };
		const asking = await run.check(await run.validate([refund()]), {}, ask);
		const answers = await run.run(await run.check(asking, {}, { scopes: [] }));
		expect([answers.map(said), rig.effects]).toEqual([['approval_required'], []]);
	});
});

describe('a registry that changes under a call', () => {
	test('does not reach a call whose registry is in the node', async () => {
		const rig = await openRig('embedded', refunds());
		rig.credentialId = undefined;
		const { execution, answers } = await rig.checked(refund());
		rig.setRegistry(refunds({ enabled: false }));
		expect((await execution.run(answers)).map(said)).toEqual(['ran']);
	});

	test('is the one that the audit log names for the run', async () => {
		const rig = await openRig('embedded', refunds());
		const { execution, answers } = await rig.checked(refund());
		rig.setRegistry(refunds({ version: '2' }));
		await execution.run(answers);
		const rows = await rig.audit();
		expect(rows.map((row) => row.tool_version)).toEqual(['1', '1', '2', '2']);
		expect(rows[2].policy_version).not.toBe(rows[1].policy_version);
	});

	test('stops the call if it cannot be read', async () => {
		const rig = await openRig('embedded', refunds());
		const { execution, answers } = await rig.checked(refund());
		execution.guard.liveRegistry = () => Promise.reject(new Error('Registry line 3'));
		await expect(execution.run(answers)).rejects.toThrow('Registry line 3');
		expect(rig.effects).toEqual([]);
	});

	test('cannot keep a claim from closing', async () => {
		const rig = await openRig('embedded', refunds());
		const running = await rig.start(refund());
		rig.setRegistry({ tools: { other: { input: input({}) } } });
		await running.finish({ outcome: TRANSIENT });
		expect(await rig.claim(running.key)).toMatchObject({ state: 'released' });
	});
});

describe('a call that waited', () => {
	const approved = async () => {
		const rig = await openRig('embedded', refunds({ ...PAID, approval: 'always' }));
		const waiting = await rig.wait(refund(5, 'r1', { facts: order() }));
		await rig.vote(waiting.id);
		return { rig, waiting };
	};

	test('needs its facts again, and keeps its approval until it has them', async () => {
		const { rig, waiting } = await approved();
		expect(refusalOf(await waiting.resume({}))).toMatchObject({
			code: 'stale_facts',
			message: expect.stringMatching(/"order".*between the wait and Idempotent Execute/),
		});
		expect(rig.effects).toEqual([]);
		expect(said(await waiting.resume({ facts: order() }))).toBe('ran');
	});

	test('has no effect if the order was refunded meanwhile, and loses its approval', async () => {
		const { rig, waiting } = await approved();
		expect(await waiting.resume({ facts: order({ status: 'refunded' }) })).toMatchObject({
			refusal: { code: 'rule_denied' },
			approval: { state: 'void' },
		});
		expect(said(await waiting.resume({ facts: order() }))).toBe('approval_void');
		expect(rig.effects).toEqual([]);
	});
});
