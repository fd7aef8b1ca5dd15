import { submit } from '../../../core/chain';
import { attachedHost } from '../../../core/agent/attachedHost';
import { readCaller } from '../../../core/model/readCaller';
import { policyAdditions } from '../../../core/forms/policyForm';
import { CaseExport } from '../../../core/operations/exportCases';
import { readProposals } from '../../../core/proposal/readProposals';
import { loadUsableTools } from '../../../core/registry/loadUsableTools';
import { runCli, useFolder } from '../../cli/runCli';
import { said, useRig, type Rig } from './rig';

const openRig = useRig({ postgres: false });
const { save } = useFolder();

const registry = (more = '', limit = '{ id: total, sum: args.amount, max: 1000 }') => `
tools:
  pay:
    class: 4
    input:
      type: object
      required: [order, amount]
      properties: { order: { type: string }, amount: { type: number }, pin: { type: string } }
    normalize: { order: upper }
    redact: [pin]
    once: { key: args.order }
    rules:
      - { id: small, require: args.amount < 700 }
      - { id: large, askWhen: args.amount > 500 }
      ${more}
    limits: [${limit}]
  read:
    class: 3
    input: { type: object, properties: {} }
`;
const RESULT = { text: 'Paid\u200b <span hidden>now</span>' };
const pay = (order, amount, more = {}) => ({ tool: 'pay', arguments: { order, amount, ...more } });

/** Sends calls as one answer of a model, and keeps what reached the tool. */
function agent(rig: Rig) {
	const sent: unknown[] = [];
	async function send(settings, ...calls) {
		const guard = rig.guard();
		const host = attachedHost(guard, {
			additions: settings.additions,
			lookups: [],
			lookUp: async () => ({ returned: [] }),
			invoke: async ({ call }) => (sent.push(call.arguments), { returned: RESULT }),
		});
		const caller = readCaller({ user: 'ann', tenant: 'acme' });
		const deliveries = calls.map((call) => ({
			proposal: readProposals(call, { limits: rig.registry.sizeLimits }).proposals[0],
			caller,
		}));
		const all = { registry: rig.registry, environment: 'production', testRun: false, ...settings };
		return await submit(guard, host, all, deliveries);
	}
	return { sent, send };
}

async function exported(rig: Rig, only = {}) {
	let text = '';
	for await (const line of new CaseExport(rig.store, only).lines()) text += line;
	return text;
}

const DAY = [
	pay('a', 100, { pin: '246810' }),
	pay('a', 100, { pin: '246810' }),
	pay('b', 600),
	pay('c', 800),
	pay('d', 10),
	pay('e', 'ten'),
	{ tool: 'other', arguments: { x: 1 } },
];

test('a watched call runs untouched, is logged as it would have been decided, and counts', async () => {
	const rig = await openRig('embedded', registry());
	const { sent, send } = agent(rig);
	for (const call of DAY)
		expect(await send({ watching: true }, call)).toMatchObject([{ result: RESULT }]);
	expect(sent).toEqual(DAY.map((call) => call.arguments));

	const rows = await rig.audit();
	expect(rows.filter(({ details }) => details.watching !== true)).toEqual([]);
	expect(
		rows.filter(({ outcome }) => outcome === 'run').map(({ details }) => details.wouldHave),
	).toEqual([
		undefined,
		'duplicate',
		'ask',
		'rule_denied',
		'limit_exceeded',
		'invalid_arguments',
		'unknown_tool',
	]);
	expect(await rig.store.list({ kind: 'approval', limit: 1 })).toEqual([]);
	expect((await send({}, pay('c', 800), pay('f', 1))).map(said)).toEqual([
		'duplicate',
		'limit_exceeded',
	]);
	expect(sent).toHaveLength(DAY.length);
});

test('recorded cases replay unchanged, show what a new rule changes, and expire', async () => {
	const rig = await openRig('embedded', registry());
	const { send } = agent(rig);
	await send({}, { tool: 'read', arguments: {} });
	expect(await exported(rig)).toBe('');
	for (const call of DAY) await send({ watching: true }, call);
	await send({ recordsCases: true }, pay('a', 5));
	const cases = await exported(rig);
	expect(cases).not.toContain('246810');
	expect(await exported(rig, { tenant: 'other' })).toBe('');

	expect(await runCli(['check', '--registry', save(registry())], cases)).toMatchObject({
		code: 0,
		err: 'tool-guard: 0 of 8 recorded calls would be decided differently.\n',
	});
	const stricter = registry('- { id: no-b, require: args.order != "B" }');
	const { code, err } = await runCli(['check', '--registry', save(stricter)], cases);
	expect(code).toBe(1);
	expect(err).toMatch(/Line 3: expected ask, got deny .*"order":"b"/);
	expect(err).toMatch(/1 of 8 recorded .*\n +1 {2}rule\.no-b: now deny\n$/);

	rig.advance('8d');
	expect(await exported(rig)).toBe('');
});

test("the exported registry decides as the node's registry and form did together", async () => {
	const input = { type: 'object', properties: { amount: { type: 'number' } } };
	const rig = await openRig('embedded', { tools: { pay: { input } } });
	const additions = policyAdditions({
		workflowId: 'workflow',
		tools: [],
		scopes: '',
		tenant: '',
		rules: [{ when: 'expression', expression: 'args.amount > 50', action: 'ask' }],
		limits: [{ measure: 'count', max: '2', per: 'user', window: 'day', timeZone: 'UTC' }],
	});
	for (const amount of [1, 60, 3])
		await agent(rig).send({ watching: true, additions }, { tool: 'pay', arguments: { amount } });
	const found = new CaseExport(rig.store);
	let cases = '';
	for await (const line of found.lines()) cases += line;
	const { code, json } = await runCli(['check', '--registry', save(await found.registry())], cases);
	expect([code, json().map(({ decision }) => decision)]).toEqual([0, ['ask', 'ask', 'deny']]);
});

test('a limit that asks catches a split payment, sent at once or in turn', async () => {
	const rig = await openRig(
		'embedded',
		registry('', '{ sum: args.amount, max: 500, whenExceeded: ask }'),
	);
	const { sent, send } = agent(rig);
	expect((await send({}, pay('a', 300), pay('b', 300))).map(said)).toEqual(['ran', 'asking']);
	expect((await send({}, pay('c', 200))).map(said)).toEqual(['ran']);
	expect(sent).toHaveLength(2);
	const delivery = { tool: 'pay', args: { order: 'd', amount: 1 } };
	const { id, resume } = await rig.wait(delivery);
	await rig.vote(id);
	expect(said(await resume())).toBe('ran');
});

test.each([
	['day', 'Europe/Paris', '2030-03-30T23:30:00Z', '2030-03-31T22:00:00Z'],
	['day', 'America/Santiago', '2024-09-07T12:00:00Z', '2024-09-08T04:00:00Z'],
	['month', 'Asia/Kolkata', '2031-12-31T18:30:00Z', '2032-01-31T18:30:00Z'],
])('a limit by calendar %s in %s starts anew on time', async (period, zone, from, until) => {
	const rig = await openRig(
		'embedded',
		registry('', `{ max: 1, calendar: ${period}, timeZone: ${zone} }`),
	);
	const { send } = agent(rig);
	rig.now = Date.parse(from);
	expect((await send({}, pay('a', 1))).map(said)).toEqual(['ran']);
	rig.now = Date.parse(until) - 1000;
	expect(await send({}, pay('b', 1))).toMatchObject([{ refusal: { retryAfterSeconds: 1 } }]);
	rig.advance(1000);
	expect((await send({}, pay('b', 1))).map(said)).toEqual(['ran']);
});

test.each([
	'- { require: args.ammount < 5 }',
	'- { requir: args.amount < 5 }',
	'- require: !has(args.pin)',
	'- require: args.amount > 1 ? true : false',
])('the typo "%s" stops its own tool only, and names the line', async (typo) => {
	const rig = await openRig('embedded', registry());
	rig.registry = loadUsableTools(registry(typo));
	const { sent, send } = agent(rig);
	const answers = await send({}, pay('a', 1), { tool: 'read', arguments: {} });
	expect(answers.map(said)).toEqual(['tool_disabled', 'ran']);
	expect(answers[0].refusal.message).toContain('line 15');
	expect(sent).toEqual([{}]);
	expect((await runCli(['check', '--registry', save(registry(typo))])).code).toBe(2);
});

test.each([
	'  rules:\n    - { require: "false" }',
	'  approval: always',
	'  limit: { max: 1 }',
	'    rules:\n      - { tools: [pay], require: "false" }',
	'   rules:\n      - { require: "false" }',
	'rules:\n  - { requir: "false" }',
])('a mistake that could loosen another tool stops them all: %j', (slipped) => {
	expect(() => loadUsableTools(`${registry()}${slipped}\n`)).toThrow(/Registry line \d+/);
});
