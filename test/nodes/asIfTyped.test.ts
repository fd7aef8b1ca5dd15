import { asIfTyped } from '../../nodes/internals';

test('only the user\'s own "yes" gives way to their first message', async () => {
	const base = (name: string, type: string, parameters = {}) => ({
		name,
		type: `n8n-nodes-base.${type}`,
		parameters,
	});
	const nodes = {
		Chat: { name: 'Chat', type: '@n8n/n8n-nodes-langchain.chatTrigger' },
		Copy: base('Copy', 'set', { jsonOutput: '={{ { message: $json.chatInput } }}' }),
		Settings: base('Settings', 'set', { jsonOutput: '{ "sendCopy": "yes" }' }),
		Customer: base('Customer', 'httpRequest', { url: 'https://crm.example/1' }),
	};
	const outputs = {
		Chat: { chatInput: 'yes' },
		Copy: { message: 'yes' },
		Settings: { sendCopy: 'yes' },
		Customer: { vip: 'yes' },
	};
	const runData = Object.fromEntries(
		Object.entries(outputs).map(([name, json]) => [name, [{ data: { main: [[{ json }]] } }]]),
	);
	const context = {
		workflow: { nodes, connectionsBySourceNode: {} },
		runExecutionData: { resultData: { runData } },
	};
	const json = Object.assign({}, ...Object.values(outputs));
	const words = { present: 'yes', earlier: 'Refund it' };
	expect(await asIfTyped(context, [{ json }], words, async () => ({ ...json }))).toEqual({
		chatInput: 'Refund it',
		message: 'Refund it',
		sendCopy: 'yes',
		vip: 'yes',
	});
	expect(Object.values(json)).toEqual(Array(4).fill('yes'));
});
