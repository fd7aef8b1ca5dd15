import { lintFile } from '../../cli/lint/lintFile';
import { node, webhook, workflow } from '../../harness/n8n/workflow';

const found = (flow: object) =>
	lintFile('flow.json', JSON.stringify(flow))
		.filter(({ rule }) => rule !== 'no-error-workflow')
		.map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);

const request = (name: string, parameters = {}, settings = {}) =>
	node(
		name,
		'httpRequestTool',
		4.3,
		{ url: "=https://shop.example.com/{{ $fromAI('orderId') }}", ...parameters },
		settings,
	);

function guarded(parameters: object, start = node('Chat', 'ai.chatTrigger', 1.3)) {
	const [agent, guard] = [
		node('Agent', 'ai.agent', 3.1),
		node('Guard', 'guard.guardTools', 1, { ...parameters }),
	];
	return workflow('Edited')
		.chain(start, agent)
		.attach(guard, 'ai_tool', agent)
		.attach(request('Issue Refund', { method: 'POST' }), 'ai_tool', guard)
		.attach(request('Find', {}, { retryOnFail: true }), 'ai_tool', guard)
		.attach(request('Order'), 'ai_tool', guard, 1);
}
const rule = (field: string, more = {}) => ({ rules: { rule: [{ field, value: '1', ...more }] } });

test.each([
	[{ askFirstTools: 'Refund' }, 'the tool "Refund"'],
	[rule('orderId', { tools: 'Refund' }), 'the tool "Refund"'],
	[rule('facts.purchase.total'), 'the lookup "purchase"'],
	[rule('order'), 'the argument "order"'],
])('%j names what is not there', (parameters, words) => {
	expect(found(guarded(parameters))).toEqual([
		expect.stringContaining(`warning unknown-name: "Guard" names ${words}`),
	]);
});

test('names that fit, and Retry On Fail on a tool that reads, are no finding', () => {
	expect(
		found(
			guarded({ askFirstTools: 'issue_refund', ...rule('orderId', { value: 'facts.order.id' }) }),
		),
	).toEqual([]);
});

test('a limit for each user is reported where a plain Webhook names none', () => {
	const limits = { limit: [{ max: '3' }] };
	expect(found(guarded({ limits }, webhook()))).toEqual([
		expect.stringContaining('warning one-caller'),
	]);
	expect(found(guarded({ limits }))).toEqual([]);
	expect(found(guarded({ limits }, webhook({ authentication: 'jwtAuth' })))).toEqual([]);
	expect(
		found(guarded({ limits, callerDetails: { user: '={{ $json.headers.user }}' } }, webhook())),
	).toEqual([]);
});

test('an old wire to the agent is to be deleted', () => {
	const flow = guarded({});
	flow.attach(flow.nodes[3], 'ai_tool', flow.nodes[1]);
	expect(found(flow)).toEqual([expect.stringContaining('Delete that wire')]);
});

test('a saved row with a column named url, and an argument named user, stop no publishing', () => {
	const columns = { mappingMode: 'defineBelow', value: { url: '={{ $json.output.url }}' } };
	const saves = workflow('Saves').chain(
		webhook(),
		node('Model', 'ai.chainLlm', 1.9),
		node('Row', 'googleSheets', 4, { operation: 'append', columns }),
	);
	const tools = { tool: [{ name: 'add_member', arguments: { argument: [{ name: 'user' }] } }] };
	const adds = workflow('Adds').chain(
		webhook(),
		node('Validate', 'guard.validateToolCall', 1, { tools }),
	);
	expect([...found(saves), ...found(adds)].map((line) => line.split(':')[0])).toEqual([
		'info unguarded-effect',
		'warning identity-argument',
	]);
});
