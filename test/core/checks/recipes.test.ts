import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluatePolicy } from '../../../core/checks/evaluatePolicy';
import { loadRegistry } from '../../../core/registry/loadRegistry';
import { ruleInput } from './ruleInputs';

const manual = readFileSync(join(__dirname, '../../../docs/rules.md'), 'utf8');
const tools = new Map(
	[...manual.matchAll(/```yaml\n([^]*?)```/g)].flatMap(([, text]) => [...loadRegistry(text).tools]),
);
const reply = (draft, ...citations) => ({
	args: { draft, citations: citations.map(([policy, quote]) => ({ policy, quote })) },
	facts: { policies: { 'POL-7': 'Returns are free within 30 days.' } },
});
const mail = (to, session) => ({ args: { to: [to] }, session });
const engines = (errors) => ({
	facts: {
		opa: { result: { allow: true } },
		cedar: { decision: 'allow', diagnostics: { errors } },
	},
});

test.each([
	[
		'send_reply',
		reply('It is "within 30 days" [POL-7].', ['POL-7', 'within 30 days']),
		'allow',
		[],
	],
	[
		'send_reply',
		reply('It is within 90 days [POL-7].', ['POL-7', 'within 90 days']),
		'deny',
		['quoted-truly'],
	],
	['send_reply', reply('Any time [POL-9].', ['POL-9', 'Any time']), 'deny', ['quoted-truly']],
	['send_reply', reply('See [POL-9].'), 'deny', ['citations-listed']],
	['send_reply', reply('Yours for $1, a binding offer.'), 'ask', ['names-a-price']],
	['send_email', mail('a@clinic.example', { read: ['phi'] }), 'allow', []],
	['send_email', mail('a@other.example', { read: ['phi'] }), 'deny', ['no-phi-outside']],
	['send_email', mail('a@other.example', { isUntrusted: () => true }), 'ask', ['planted-address']],
	['close_account', engines([]), 'ask', ['always']],
	['close_account', engines(['overflow']), 'deny', ['cedar']],
	['close_account', {}, 'deny', ['opa', 'cedar']],
	[
		'get_order',
		{ args: { orderIds: ['a', 'b'] }, facts: { orders: { a: { tenant: 'acme' } } } },
		'deny',
		[],
	],
	['pay_out', {}, 'deny', ['look-first']],
])('%s with %j: %s', (name, given, decision, rules) => {
	expect(evaluatePolicy(tools.get(name)!, ruleInput(given))).toMatchObject({ decision, rules });
});
