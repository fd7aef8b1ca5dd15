import { senderFields, typedMessage } from '../../../n8n/triggerSender';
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
	['whatsAppTrigger', { statuses: [{ id: 'wamid.1' }] }, ''],
	['twilioTrigger', { data: { from: '+155', messageSid: 'SM1' } }, '/phone:+155'],
	['gmailTrigger', { id: 'a', From: '"<ann@x.test>" <Eve@x.test>' }, '/mail:eve@x.test'],
	['gmailTrigger', { id: 'a', from: { value: [{ address: 'a@x.test' }] } }, '/mail:a@x.test'],
	['emailReadImap', { from: 'a@x.test', metadata: { 'message-id': '<1>' } }, '/mail:a@x.test'],
	['webhook', { headers: { 'idempotency-key': 'k' }, body: {} }, ''],
	['executeWorkflowTrigger', { sessionId: 's', message: { from: { id: 4 } } }, ''],
	['chatTrigger', { sessionId: { not: 'text' } }, ''],
])('%s: %j', (type, json, sender) => {
	expect(from(type, {}, json)).toEqual({ user: `workflow:W${sender}`, session: '' });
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
