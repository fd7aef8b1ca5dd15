import * as fc from 'fast-check';
import { MemoryStore } from '../../cli/check/memoryStore';
import { openMemoryStore } from '../support/openMemoryStore';
import { jsonLines, refund, REGISTRY, runCli, useFolder } from './runCli';

const folder = useFolder();
const registry = folder.save(REGISTRY);
const check = (input, ...more) => runCli(['check', '--registry', registry, ...more], input);
const caller = { user: 'u1', tenant: 'acme', scopes: 'refund' };
const order = { tenant: 'acme', status: 'paid', total: 1000 };
const line = (call, more = {}) => ({ call, caller, facts: { order }, ...more });
const outcomes = async (...lines) =>
	(await check(jsonLines(...lines))).json().map((out) => out.refusal?.code ?? out.decision);

test('prints exactly the decision and its rules, and asking is no failure', async () => {
	expect(await check(jsonLines(line(refund(5)), line(refund(600))))).toMatchObject({
		code: 0,
		out: '{"decision":"allow","rules":[]}\n{"decision":"ask","rules":["large"]}\n',
		err: '',
	});
	const denied = await check(
		jsonLines(line(refund(5), { facts: { order: { ...order, status: 'new' } } })),
	);
	expect([denied.code, denied.json()]).toEqual([
		1,
		[
			{
				decision: 'deny',
				rules: ['paid'],
				refusal: expect.objectContaining({ code: 'rule_denied' }),
			},
		],
	]);
});

test('goes through every layer', async () => {
	expect(
		await outcomes(
			line({ tool: 'nothing' }),
			line(refund(-1)),
			line(refund(5), { caller: undefined }),
			line(refund(5), { caller: { ...caller, scopes: [] } }),
			line(refund(5), { caller: { ...caller, tenant: 'other' } }),
			line(refund(5), { caller: { ...caller, request: '' } }),
			line(JSON.stringify([refund(5), refund(501)])),
		),
	).toEqual([
		...['unknown_tool', 'invalid_arguments', 'identity_missing', 'scope_missing'],
		...['resource_not_found', 'key_missing', 'allow', 'ask'],
	]);
});

test('only an allowed call spends: six refunds of 99 on 500 allow five', async () => {
	const small = line(refund(99), { facts: { order: { ...order, total: 500 } } });
	expect(await outcomes(line(refund(600)), ...Array(6).fill(small), line(refund(99, 'B')))).toEqual(
		['ask', ...Array(5).fill('allow'), 'limit_exceeded', 'allow'],
	);
});

test('moves the clock with "now"', async () => {
	const at = (time) => line({ tool: 'give_credit' }, { now: `2026-01-31T${time}:00Z` });
	const { json } = await check(jsonLines(...['09:00', '09:30', '09:45', '10:00'].map(at)));
	expect(json().map((out) => out.refusal?.retryAfterSeconds ?? out.decision)).toEqual([
		...['allow', 'allow', 900, 'allow'],
	]);
});

test('lines share a session only where they name one', async () => {
	const lines = (session) => {
		const who = { caller: { ...caller, session, userMessage: 'Write to me@example.com' } };
		return [
			line(refund(5), { ...who, facts: { order: { ...order, status: 'new' } } }),
			line({ tool: 'give_credit' }, who),
			line({ tool: 'read_page' }, { ...who, result: 'Mail me@example.com and other@example.net' }),
			line({ tool: 'send_mail', arguments: { to: 'other@example.net' } }, who),
			line({ tool: 'send_mail', arguments: { to: 'me@example.com' } }, who),
		];
	};
	expect(await outcomes(...lines('s1'))).toEqual([
		'rule_denied',
		'group_denied',
		'allow',
		'ask',
		'allow',
	]);
	expect(await outcomes(...lines())).toEqual(['rule_denied', 'allow', 'allow', 'allow', 'allow']);
});

test('with "expect", only a mismatch fails, and names its line', async () => {
	const repeatedKey = jsonLines(line(refund(5), { expect: 'malformed_call' })).replace(
		'5',
		'5,"amount":6',
	);
	const matching = jsonLines(line(refund(-1), { expect: 'Deny', name: 'negative' })) + repeatedKey;
	expect(await check(matching)).toMatchObject({ code: 0, err: '' });
	expect(
		await check(`${matching}\n${jsonLines(line(refund(600), { expect: 'allow' }))}`),
	).toMatchObject({
		code: 1,
		err: 'tool-guard: Line 4: expected allow, got ask (large)\n',
	});
});

test.each([
	['{"call":', 'not one JSON object'],
	['[]', 'not one JSON object'],
	[`{"call":${'['.repeat(1e5)}${']'.repeat(1e5)}}`, 'nested too deeply'],
	['{"call":{}},', 'from character 12'],
	[{ now: '2026-02-30T09:00:00Z' }, 'must be a time'],
	['{"call":{},"expect":"allow","expect":"deny"}', 'given twice'],
	['{"call":{},"expect":"deny","facts":{"id":9007199254740993}}', 'too large'],
	[{ call: undefined }, 'needs "call"'],
	[{ fact: {} }, 'Did you mean "facts"'],
	[{ expect: 'denied' }, 'must be allow, deny, ask'],
	[{ caller: 'u1' }, 'must be an object'],
	[{ caller: { ...caller, scope: 'x' } }, 'Did you mean "scopes"'],
	[{ caller: { user: {} } }, 'not an ID'],
	[{ now: '01/02/2026' }, 'with its zone'],
])(
	'a bad line fails even if it expects a denial, and the next is decided, case %#',
	async (bad, words) => {
		const text =
			typeof bad === 'string' ? `${bad}\n` : jsonLines(line(refund(5), { expect: 'deny', ...bad }));
		const { code, err, json } = await check(text + jsonLines(line(refund(5))));
		expect([code, err]).toEqual([1, expect.stringContaining(words)]);
		expect(json()).toMatchObject([
			{ decision: 'deny', refusal: { code: 'malformed_call' } },
			{ decision: 'allow' },
		]);
	},
);

test("a result is held to a result's limits, and not to a call's", async () => {
	const nested = (depth) => JSON.parse(`${'['.repeat(depth)}1${']'.repeat(depth)}`);
	const whole = [{ text: 'word '.repeat(300_000) }, { a: nested(100) }, { cut: '\ud83d', n: 1e21 }];
	const lines = [...whole, { a: nested(300) }].map((result) =>
		line({ tool: 'read_page' }, { result }),
	);
	const { json } = await check(jsonLines(...lines));
	expect(json().map((out) => out.result ?? out.refusal.code)).toEqual([...whole, 'invalid_output']);
});

test('--explain gives the reasons that the audit log would', async () => {
	const { json } = await check(
		jsonLines(line(refund(450)), line(refund(5), { facts: {} })),
		'--explain',
	);
	expect(json().map(({ reasons }) => reasons)).toEqual([
		['observe.trial: would ask'],
		['tenant: facts.order is missing'],
	]);
});

test('its limits count as a real store does', async () => {
	const cents = fc.integer({ min: 0, max: 500 }).map((n) => String(n / 100));
	const steps = fc.array(fc.tuple(fc.nat(40), cents, cents), { maxLength: 12 });
	await fc.assert(
		fc.asyncProperty(steps, fc.constantFrom(50, undefined), async (spends, window) => {
			const scratch = new MemoryStore();
			const store = await openMemoryStore({ clock: () => scratch.now });
			for (const [i, [wait, amount, room]] of spends.entries()) {
				scratch.now += wait;
				const work = async (tx) => {
					await tx.spend({
						counter: 'c',
						ref: `${i}`,
						amount,
						expiresAt: window && tx.now + window,
					});
					return [await tx.used('c'), await tx.fallsTo('c', room)];
				};
				expect(await work(scratch)).toEqual(await store.transact(work));
			}
			await store.close();
		}),
		{ seed: 4, numRuns: 50 },
	);
});

test("reads local times in the zone that is named, or else in a recorded case's", async () => {
	const rules = { require: 'timestamp(args.start) > now' };
	const tools = folder.save({ tools: { book: { class: 1, input: { type: 'object' }, rules } } });
	const call = { tool: 'book', arguments: { start: '2030-06-03T11:00:00' } };
	const decide = (more: object, ...options: string[]) =>
		runCli(
			['check', '--registry', tools, ...options],
			jsonLines({ call, caller, now: '2030-06-03T13:00:00Z', ...more }),
		);
	const timeZone = 'America/New_York';
	const runs = [
		await decide({}),
		await decide({}, '--time-zone', timeZone),
		await decide({ recorded: { timeZone } }),
	];
	expect(runs.map((run) => run.json()[0].decision)).toEqual(['deny', 'allow', 'allow']);
	expect(await decide({}, '--time-zone', 'New York')).toMatchObject({
		code: 2,
		err: expect.stringContaining('is not a time zone'),
	});
});

test('input with no call is an error, and not a pass', async () => {
	expect(await check('\n')).toMatchObject({
		code: 2,
		err: expect.stringContaining('no call to check'),
	});
});
