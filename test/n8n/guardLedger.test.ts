import { verifyExport } from '../../core/audit/verifyExport';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { setStage } from '../../harness/stage';
import { openStore } from '../../stores/openStore';
import { keyOf, Rig, said } from '../core/steps/rig';
import { dropAuditTriggers, runSql, SECRET, useBackends } from '../stores/backends';
import { sharedN8n } from '../support/sharedN8n';

const n8n = sharedN8n();
const backends = useBackends();
const DAY = 86_400_000;
const REGISTRY = `
tools:
  pay:
    input: { type: object, properties: { amount: { type: number }, iban: { type: string } } }
    rules:
      - { id: positive, require: args.amount > 0 }
      - { id: large, askWhen: args.amount > 500 }
    output: { type: object, required: [n], properties: { n: { type: number } } }
    redact: iban
`;

const from = (...names) =>
	Object.fromEntries(names.map((name) => [name, `={{ $json.body.${name} }}`]));
const OPERATIONS = {
	rows: { operation: 'getAll', returnAll: true },
	page: { operation: 'getAll', ...from('limit'), options: from('cursor', 'oldestFirst') },
	byField: { operation: 'getAll', returnAll: true, filters: from('tenant_id', 'outcome') },
	byReason: { operation: 'getAll', filters: from('authz_reasons') },
	byTime: { operation: 'getAll', returnAll: true, filters: from('from', 'to') },
	timeline: { operation: 'getTimeline', ...from('traceId') },
	top: { operation: 'getTopRefusals' },
	head: { operation: 'getHead' },
	verify: { operation: 'verify', ...from('expectedHead') },
	export: { operation: 'export', ...from('format') },
	retention: { operation: 'applyRetention', ...from('keepDays') },
	claims: {
		resource: 'claim',
		operation: 'getAll',
		...from('claimState'),
		filters: from('tools', 'tenant'),
	},
	settle: { resource: 'claim', operation: 'settle', ...from('key', 'outcome', 'result', 'by') },
	approvals: { resource: 'approval', operation: 'getAll', ...from('approvalState') },
	revoke: { resource: 'approval', operation: 'revoke', ...from('approvalId', 'by', 'reason') },
	coverage: { resource: 'registry', operation: 'getCoverage', registrySource: 'credential' },
};

let rig: Rig, place, flow, credential, started;

/** A store of its own, on PostgreSQL, with a past: the gates write to it here, and n8n reads it. */
beforeAll(async () => {
	const { host, port, database, user, password, schema } = (place = backends.settings());
	rig = new Rig(place, (clock) => openStore(place, { clock }));
	rig.setRegistry(REGISTRY);
	await rig.restart();
	started = Date.now();
	rig.now = started - 500 * DAY;
	await rig.deliver({ args: { amount: 1 }, caller: { traceId: 'old', request: 'old' } });
	rig.now = started - DAY;
	await rig.deliver({
		args: { amount: 2 },
		caller: { traceId: 'paid', user: '=cmd|calc', request: 'paid' },
	});
	for (const amount of [-1, -2, 'x'])
		await rig.deliver({ args: { amount }, caller: { tenant: 'globex' } });
	await rig.execution().validate(Array.from({ length: 1200 }, () => ({ args: { amount: 1 } })));
	rig.now = started;

	const data = { host, port, database, user, password, schema, secret: SECRET, tls: 'disable' };
	credential = await n8n.createCredential('toolGuardApi', {
		...data,
		store: 'postgres',
		registry: REGISTRY,
	});
	const route = node('Route', 'switch', 3.3, {
		mode: 'expression',
		numberOutputs: Object.keys(OPERATIONS).length,
		output: '={{ $json.body.route }}',
	});
	const built = workflow('Ledger', { timezone: 'Asia/Tokyo' }).chain(
		webhook({ responseMode: 'responseNode' }),
		route,
	);
	const answer = node('Answer', 'respondToWebhook', 1.4, {
		respondWith: 'json',
		responseBody:
			'={{ { items: $input.all().map(({ json }) => json).filter((json) => Object.keys(json).length) } }}',
	});
	const file = node('File', 'respondToWebhook', 1.4, { respondWith: 'binary' });
	for (const [index, [name, parameters]] of Object.entries(OPERATIONS).entries()) {
		const settings = {
			credentials: [credential],
			alwaysOutputData: true,
			onError: 'continueRegularOutput',
		} as const;
		const ledger = node(
			name,
			'guard.guardLedger',
			1,
			{ store: 'credential', resource: 'audit', ...parameters },
			settings,
		);
		built.chain([route, index], ledger, name === 'export' ? file : answer);
	}
	flow = await n8n.publish(built);
});
afterAll(() => rig.store.close());

async function ledger(name: keyof typeof OPERATIONS, values = {}) {
	const { body } = await n8n.call(flow, {
		route: Object.keys(OPERATIONS).indexOf(name),
		...values,
	});
	return body.items;
}

const seqs = (rows) => rows.map(({ seq }) => seq);
const problem = (words) => [{ error: expect.stringContaining(words) }];

test('gives every row, or a page at a time in either order', async () => {
	const [{ seq: last }] = await ledger('head');
	expect(seqs(await ledger('rows'))).toEqual(Array.from({ length: last }, (_, i) => last - i));
	expect(seqs(await ledger('page', { limit: 2, cursor: 0 }))).toEqual([last, last - 1]);
	expect(seqs(await ledger('page', { limit: 2, cursor: '9' }))).toEqual([8, 7]);
	expect(seqs(await ledger('page', { limit: 3, cursor: 9, oldestFirst: true }))).toEqual([
		10, 11, 12,
	]);
	expect(await ledger('page', { limit: 0, cursor: 0 })).toEqual(problem('Limit'));
	expect(await ledger('page', { limit: 1, cursor: 'next' })).toEqual(problem('Continue After'));
});

test('searches by field, by reason and by time', async () => {
	const refused = await ledger('byField', { tenant_id: ' globex ', outcome: 'Refused' });
	expect(refused.map((row) => row.refusal_code)).toEqual([
		'invalid_arguments',
		'rule_denied',
		'rule_denied',
	]);
	expect(await ledger('byField', { outcome: 'refused' })).toEqual([]);
	expect(await ledger('byReason', { authz_reasons: 'rule.positive' })).toHaveLength(2);

	const inTokyo = (time) =>
		new Date(time + 9 * 3_600_000).toISOString().slice(0, -1).replace('T', ' ');
	const old = started - 500 * DAY;
	expect(seqs(await ledger('byTime', { from: inTokyo(old), to: inTokyo(old + 1) }))).toEqual([
		4, 3, 2, 1,
	]);
	expect(await ledger('byTime', { to: new Date(old).toISOString() })).toEqual([]);
	expect(await ledger('byTime', { from: '03/04/2030' })).toEqual(problem('is not a time'));
});

test("gives one trace's timeline, and the top refusals", async () => {
	const steps = (await ledger('timeline', { traceId: 'paid' })).map(
		(row) => `${row.event} ${row.outcome}`,
	);
	expect(steps).toEqual(['validate valid', 'policy allow', 'execute run', 'verify succeeded']);
	expect(await ledger('timeline', {})).toEqual(problem('Trace ID is empty'));
	expect(await ledger('top')).toEqual([
		{ tool: 'pay', code: 'rule_denied', reason: 'rule.positive', count: 2 },
		{ tool: 'pay', code: 'invalid_arguments', reason: 'field.amount', count: 1 },
	]);
});

test('exports a copy that verifies, and one that is safe in a spreadsheet', async () => {
	const [head] = await ledger('head');
	const exported = async (format) => {
		const body = JSON.stringify({ route: Object.keys(OPERATIONS).indexOf('export'), format });
		const headers = { 'content-type': 'application/json' };
		return await (await fetch(n8n.webhookUrl(flow), { method: 'POST', body, headers })).text();
	};
	const lines = (await exported('jsonl')).split('\n');
	expect(await verifyExport(lines, SECRET, head)).toEqual({ ok: true, rows: head.seq, head });
	const csv = await exported('csv');
	expect(csv.trimEnd().split('\r\n')).toHaveLength(head.seq + 1);
	expect(csv).toContain(`"'=cmd|calc"`);
	expect(csv).not.toContain('"=cmd');
});

test('gives the coverage of the registry in the credential', async () => {
	const [{ gaps, tools, markdown }] = await ledger('coverage');
	expect(tools[0].controls).toMatchObject({
		rules: { status: 'enforced' },
		scopes: { status: 'gap' },
	});
	expect([gaps, markdown.match(/\*\*gap\*\*/g).length]).toEqual([5, 5]);
});

test('lists and settles unknown claims', async () => {
	const caller = { tenant: 'initech' };
	const call = (request) => ({
		args: { amount: 5, iban: 'DE02120300000000202051' },
		caller: { ...caller, request, user: request },
	});
	const doubt = async (request) =>
		keyOf(
			await rig.deliver({ ...call(request), outcome: { kind: 'ambiguous', detail: 'Timed out' } }),
		);
	rig.now = Date.now() - 3_600_000;
	const [done, lost] = [await doubt('done'), (await rig.start(call('lost'))).key];
	rig.now = Date.now();
	const recent = await doubt('recent');

	const claims = await ledger('claims', { claimState: 'unknown', tools: 'other, pay', ...caller });
	expect(claims.map(({ key }) => key).sort()).toEqual([done, lost, recent].sort());
	expect(claims[0].args).toEqual({ amount: 5, iban: '[redacted]' });
	expect(await ledger('claims', { claimState: 'unknown', tools: 'other', ...caller })).toEqual([]);

	const settle = async (key, outcome, result?) =>
		(await ledger('settle', { key, outcome, result, by: 'ops' }))[0];
	const unsettled = (words) => problem(words)[0];
	expect(await settle(done, 'succeeded', { n: 'one' })).toMatchObject(unsettled('does not pass'));
	expect(await settle(done, 'succeeded', { n: 1, extra: true })).toMatchObject({ settled: true });
	expect(await settle(done, 'released')).toMatchObject(unsettled('This one is done'));
	expect(await settle(recent, 'released')).toMatchObject(unsettled('may still reach'));
	expect(await settle(lost, 'released')).toMatchObject({ settled: true });
	expect(await settle('nothing', 'released')).toMatchObject(unsettled('no call'));

	expect(await rig.deliver(call('done'))).toMatchObject({ duplicate: true, result: { n: 1 } });
	expect(said(await rig.deliver(call('lost')))).toBe('ran');
	expect(said(await rig.deliver(call('recent')))).toBe('outcome_unknown');
	expect((await rig.audit({ event: 'settle' })).map(({ details }) => details.by)).toEqual([
		'ops',
		'ops',
	]);
});

test('lists approvals, and a revoked one never runs', async () => {
	const { id, resume } = await rig.wait({ args: { amount: 900, iban: 'DE02120300000000202051' } });
	const pending = await ledger('approvals', { approvalState: 'pending' });
	expect(pending).toMatchObject([{ id, tool: 'pay', args: { amount: 900, iban: '[redacted]' } }]);
	expect(JSON.stringify(pending)).not.toContain('review=');
	await rig.vote(id);
	expect(await ledger('revoke', { approvalId: id, by: 'ops' })).toMatchObject([{ revoked: true }]);
	expect(await ledger('revoke', { approvalId: id })).toEqual(problem('revoked'));
	expect(said(await resume())).toBe('approval_revoked');
	expect(rig.effects.filter(({ args }) => args.amount === 900)).toEqual([]);
});

test('retention removes old rows and finished claims, and the rest verifies', async () => {
	rig.now = Date.now() - 60 * DAY;
	const key = keyOf(await rig.deliver({ args: { amount: 3 } }));
	rig.now = Date.now();
	expect(await ledger('retention', { keepDays: 0 })).toEqual(problem('Keep (Days)'));
	expect(await ledger('retention', { keepDays: 400 })).toMatchObject([{ removedRows: 4 }]);
	expect([await ledger('timeline', { traceId: 'old' }), await rig.claim(key)]).toEqual([
		[],
		undefined,
	]);

	const [sound] = await ledger('verify');
	expect(sound).toMatchObject({ ok: true, rows: sound.head.seq - 4, headChecked: false });
	for (const expectedHead of [sound, sound.head, JSON.stringify(sound.head)]) {
		expect(await ledger('verify', { expectedHead })).toMatchObject([
			{ ok: true, headChecked: true },
		]);
	}
	expect(await ledger('verify', { expectedHead: '12' })).toEqual(problem('is not a head'));
});

describe('with write access to the database', () => {
	let head;
	beforeAll(async () => {
		[head] = await ledger('head');
		await dropAuditTriggers(place);
		await runSql(
			place,
			'CREATE TABLE kept AS SELECT * FROM audit; CREATE TABLE kept_meta AS SELECT * FROM meta',
		);
	});
	afterEach(() =>
		runSql(
			place,
			`DELETE FROM audit; INSERT INTO audit SELECT * FROM kept;
			UPDATE meta SET (head_seq, head_mac) = (SELECT head_seq, head_mac FROM kept_meta)`,
		),
	);

	test.each([
		['an edited row', `UPDATE audit SET entry = replace(entry, 'acme', 'acne') WHERE seq = 700`],
		['a removed row', 'DELETE FROM audit WHERE seq = 700'],
		[
			'two rows swapped',
			`UPDATE audit SET (time, trace, entry, mac) =
			(SELECT time, trace, entry, mac FROM kept WHERE kept.seq = 1401 - audit.seq) WHERE seq IN (700, 701)`,
		],
		[
			'a log cut short',
			`DELETE FROM audit WHERE seq >= 700;
			UPDATE meta SET (head_seq, head_mac) = (SELECT seq, mac FROM audit WHERE seq = 699)`,
		],
	])('%s fails at that row', async (_what, sql) => {
		expect(await ledger('verify', { expectedHead: head })).toMatchObject([{ ok: true }]);
		await runSql(place, sql);
		expect(await ledger('verify', { expectedHead: head })).toMatchObject([{ ok: false, seq: 700 }]);
	});
});

test('the audit report mails the head, the coverage, the top refusals and what is in doubt', async () => {
	const stage = await setStage(n8n);
	try {
		const report = stage.load('audit-report.json');
		for (const one of report.nodes.filter(({ type }) => type.endsWith('.guardLedger'))) {
			one.parameters.store = 'credential';
			one.credentials = { toolGuardApi: credential };
		}
		const [head] = await ledger('head');
		const execution = await n8n.run(report);
		expect(execution.error).toBeUndefined();
		const [{ text }, ...others] = stage.mail.mails;
		expect(others).toEqual([]);
		expect(text).toContain(JSON.stringify(head));
		expect(text).toContain('Coverage gaps: 0');
		expect(text).toContain('2 x rule_denied, tool "pay", reason "rule.positive"');
		expect(text).toMatch(/Z pay, key \w+/);
		expect(execution.items('Coverage File')[0][0].binary.data.fileName).toBe('coverage.md');
	} finally {
		await stage.stop();
	}
});
