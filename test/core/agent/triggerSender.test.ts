import { senderFields, triggerRequest, typedMessage } from '../../../n8n/triggerSender';
import { withoutSender } from '../../../core/model/caller';
import type { Json } from '../../../core/base/json';

const from = (type: string, parameters: object, ...items: Json[]) =>
	senderFields(
		'W',
		items.map((json) => ({
			node: { name: 'T', type: `package.${type}`, parameters: { ...parameters } },
			json,
		})),
	);

test.each<[string, Json, string]>([
	['telegramTrigger', { update_id: 9, callback_query: { from: { id: 4 } } }, '/telegram:4'],
	['slackTrigger', { user: 'U1', channel: 'C1', ts: '1.5' }, '/slack:U1'],
	['whatsAppTrigger', { messages: [{ from: '4477', id: 'wamid.1' }] }, '/whatsapp:4477'],
	['whatsAppTrigger', { messages: [{ from_user_id: 'US.13', id: 'wamid.1' }] }, '/whatsapp:US.13'],
	['twilioTrigger', { data: { from: '+155', messageSid: 'SM1' } }, '/phone:+155'],
	['gmailTrigger', { id: 'a', From: '"<ann@x.test>" <Eve@x.test>' }, '/mail:eve@x.test'],
	['gmailTrigger', { id: 'a', from: { value: [{ address: 'a@x.test' }] } }, '/mail:a@x.test'],
	['emailReadImap', { from: 'a@x.test', metadata: { 'message-id': '<1>' } }, '/mail:a@x.test'],
	['webhook', { headers: { 'idempotency-key': 'k' }, body: {} }, ''],
	['executeWorkflowTrigger', { sessionId: 's', message: { from: { id: 4 } } }, ''],
	['chatTrigger', { sessionId: { not: 'text' } }, ''],
])('%s: %j', (type, json, sender) => {
	expect(from(type, {}, json)).toMatchObject({ user: `workflow:W${sender}` });
});

test('a visitor cannot say that they are signed in', () => {
	const json = { sessionId: 's', user: { id: 'owner' } };
	const visitor = String(from('chatTrigger', { authentication: 'none' }, json).user);
	expect(visitor).toMatch(/^workflow:\w+\/chat:/);
	expect(withoutSender(visitor)).toBe('workflow:W');
	expect(from('chatTrigger', { authentication: 'n8nUserAuth' }, json).user).toBe(
		'workflow:W/n8n:owner',
	);
	expect(withoutSender('ann')).toBe('ann');
});

test('items of several senders are none of them, in whatever order', () => {
	const mails = ['a@x.test', 'b@x.test'].map((From) => ({ id: From, From }));
	const both = from('gmailTrigger', {}, ...mails);
	expect(both.user).toMatch(/^workflow:W\/several:/);
	expect(from('gmailTrigger', {}, ...mails.toReversed())).toEqual(both);
	expect(from('gmailTrigger', {}, mails[0], { ...mails[0], id: 'c' }).user).toBe(
		'workflow:W/mail:a@x.test',
	);
});

test.each([
	['chatTrigger', { chatInput: 'Hi' }, 'Hi'],
	['telegramTrigger', { message: { text: 'Hi' } }, 'Hi'],
	['slackTrigger', { text: 'Hi' }, 'Hi'],
	['whatsAppTrigger', { messages: [{ text: { body: 'Hi' } }] }, 'Hi'],
	['gmailTrigger', { text: 'Hi' }, undefined],
	['webhook', { chatInput: 'Hi', body: { chatInput: 'Hi' } }, undefined],
])('what the user typed, from %s', (type, json, message) => {
	const item = { node: { name: 'Trigger', type: `n8n-nodes-base.${type}` }, json };
	expect([typedMessage([item]), typedMessage([item, item])]).toEqual([message, undefined]);
});

test('a message that names no sender is merged with no other', () => {
	const [one, again, other] = ['1', '1', '2'].map((id) =>
		from('microsoftTeamsTrigger', {}, { id }),
	);
	expect([one.user === again.user, one.user === other.user]).toEqual([true, false]);
	expect(one.user).not.toBe('workflow:W');
});

test('a messenger’s chat and a mail’s thread are conversations, and a lone mail is none', () => {
	const update = (chat: number) => ({ message: { from: { id: 4 }, chat: { id: chat } } });
	const [a, b, c] = [1, 1, 2].map((chat) => from('telegramTrigger', {}, update(chat)).session);
	expect([a === b, a === c]).toEqual([true, false]);
	expect(from('gmailTrigger', {}, { From: 'a@x.test', threadId: 't' }).session).not.toBe('');
	expect(from('emailReadImap', {}, { from: 'a@x.test' }).session).toBe('');
});

const request = (type: string, ...items: Json[]) =>
	triggerRequest(
		items.map((json) => ({ node: { name: 'T', type: `package.${type}` }, json })),
		'run',
	);

test.each<[string, Json, string]>([
	['telegramTrigger', { update_id: 9 }, '9'],
	['whatsAppTrigger', { messages: [{ id: 'wamid.1' }] }, 'wamid.1'],
	['slackTrigger', { ts: '1.5', event_ts: '1.5' }, '1.5'],
	['gmailTrigger', { id: '18c' }, '18c'],
	['emailReadImap', { metadata: { 'message-id': '<1@x.test>' } }, '<1@x.test>'],
	['webhook', { headers: { 'idempotency-key': 'k' } }, 'k'],
	['webhook', { headers: { 'x-request-id': 'from a proxy' }, body: { id: 7 } }, ''],
	['chatTrigger', { sessionId: 's', id: 7 }, 'run'],
	['scheduleTrigger', { id: 7 }, ''],
])('the Request ID of %s %j', (type, json, id) => {
	expect(request(type, json).id).toBe(id);
});

test('a redelivery has the same input, whatever a proxy or the clock has added', () => {
	const post = (headers: object, body = 1) => request('webhook', { headers, body } as Json).input;
	expect(post({ 'x-attempt': '2' })).toBe(post({}));
	expect(new Set([post({}), post({}, 2), post({ authorization: 'b' })]).size).toBe(3);
	expect(request('formTrigger', { a: 1, submittedAt: '1' })).toEqual(
		request('formTrigger', { a: 1, submittedAt: '2' }),
	);
});
