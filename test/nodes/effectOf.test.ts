import { effectOf, ownRegistry, profileLine } from '../../n8n';

const base = (type, parameters = {}) => ({
	name: 'Get',
	type: `n8n-nodes-base.${type}`,
	parameters,
});
const ai = (type, parameters = {}) => ({
	name: 'Get',
	type: `@n8n/n8n-nodes-langchain.${type}`,
	parameters,
});
const http = (method, url, more = {}) => base('httpRequestTool', { method, url, ...more });
const sql = (type, query) => base(type, { operation: 'executeQuery', query });
const other = (operation, more = {}) => ({
	name: 'Get',
	type: 'n8n-nodes-shop.shopTool',
	parameters: { operation, ...more },
});

test.each([
	['reads', base('googleCalendarTool', { resource: 'calendar' })],
	['reads', base('googleCalendarTool', { resource: 'calendar', operation: 'availability' })],
	['writes', base('googleCalendarTool')],
	['reads', base('gmailTool', { resource: 'label', operation: 'getAll' })],
	['reads', base('jiraTool', { operation: 'changelog' })],
	['writes', base('theHiveProjectTool', { resource: 'alert', operation: 'status' })],
	['writes', base('mongoDbTool', { operation: 'findOneAndUpdate' })],
	['writes', base('rocketchatTool', { resource: 'subscriptions', operation: 'read' })],
	['mayWrite', base('gmailTool', { operation: "={{ $fromAI('what') }}" })],
	['reads', http('POST', 'https://a.example/v1/search')],
	['reads', http('POST', '={{ $json.base }}/orders/_search?size=5')],
	['writes', http('POST', 'https://search.example/orders')],
	['writes', http('POST', 'https://a.example/saved_search')],
	['mayWrite', http('POST', 'https://a.example/search/12/pin')],
	['mayWrite', http('POST', 'https://a.example/db/query')],
	['writes', http('GET', 'https://a.example/sendsms?to=1')],
	['writes', http('GET', '=https://a.example/orders/cancel/{{ $json.id }}')],
	['writes', http('GET', 'https://a.example/api.php?action=deleteUser')],
	[
		'writes',
		http('GET', 'https://a.example/', {
			queryParameters: { parameters: [{ name: 'cmd', value: 'send' }] },
		}),
	],
	...[
		'senders',
		'updates',
		'cancellations',
		'settings',
		'address',
		'posts/1',
		'add-ons',
		'subscribers',
	].map((path) => ['reads', http('GET', `https://send.example/${path}`)]),
	[
		'reads',
		sql('postgresTool', "select count(*) from orders where note = 'delete' and id = $1::int"),
	],
	['reads', sql('postgres', "=SELECT * FROM {{ $json.table }} WHERE id = '{{ $json.id }}'")],
	['reads', sql('mySqlTool', 'SELECT `id` FROM $1:name WHERE id = $2')],
	['reads', sql('microsoftSqlTool', 'SELECT TOP 5 id FROM orders')],
	['mayWrite', sql('postgresTool', 'SELECT refund_order($1)')],
	['mayWrite', sql('postgresTool', 'WITH gone AS (DELETE FROM a RETURNING *) SELECT * FROM gone')],
	['mayWrite', sql('postgresTool', "=SELECT * FROM a WHERE {{ $fromAI('filter') }}")],
	['writes', sql('postgresTool', 'update a set b = 1')],
	['reads', base('graphqlTool', { query: '{ orders { id } }' })],
	['writes', base('graphqlTool', { query: 'mutation { pay }' })],
	['reads', ai('toolCalculator')],
	['reads', ai('toolThink')],
	['writes', { ...http('GET', 'https://a.example/webhook/1f3a'), name: 'Send SMS' }],
	['reads', { ...http('GET', 'https://a.example/webhook/1f3a'), name: 'Refund status' }],
	['reads', ai('vectorStorePinecone', { mode: 'retrieve-as-tool' })],
	['reads', ai('toolCode', { jsCode: 'return query.toUpperCase()' })],
	['mayWrite', ai('toolCode', { jsCode: 'return await this.helpers.httpRequest({ url })' })],
	['mayWrite', ai('toolWorkflow')],
	['mayWrite', ai('mcpClientTool')],
	['reads', other('getAll')],
	['writes', other('getOrCreate')],
	['writes', other('checkIn')],
	['mayWrite', other('return')],
	['mayWrite', other('status')],
	['writes', other('query', { query: 'DELETE FROM a' })],
])('%s: %j', (does, node) => expect(effectOf({ node }).does).toBe(does));

test("another package's node is judged by its description of the chosen resource's operation", () => {
	const operation = (resource, option) => ({
		name: 'operation',
		displayOptions: { show: { resource: [resource] } },
		options: [{ name: 'Status', value: 'status', ...option }],
	});
	const nodeType = {
		properties: [
			operation('parcel', { action: 'Get the status of a parcel' }),
			operation('order', { action: 'Set the status of an order' }),
			operation('shop', { routing: { request: { method: 'GET' } } }),
		],
	};
	const of = (resource) => effectOf({ node: other('status', { resource }), nodeType });
	expect(of('order')).toEqual({
		does: 'writes',
		why: 'its operation is "Set the status of an order"',
	});
	expect([of('parcel').does, of('shop').does]).toEqual(['reads', 'reads']);
});

test.each(['@n8n/mcp-registry.notion', '@n8n/n8n-nodes-langchain.mcpClientTool'])(
	'a tool of %s writes unless its server says that it reads',
	(type) => {
		const node = { name: 'Search', type, parameters: { operation: 'get' } };
		const hints = [{}, { readOnlyHint: true }, { readOnlyHint: false }];
		expect(hints.map((annotations) => effectOf({ node, annotations }).does)).toEqual([
			'mayWrite',
			'reads',
			'writes',
		]);
	},
);

test("the profile gives the builder's word before the node's", () => {
	const tools = ['Find', 'Pay', 'Other'].map((name) => ({
		name,
		node: { ...ai('toolWorkflow'), name },
		description: '',
		schema: { type: 'object' },
	}));
	const registry = ownRegistry(tools, ({ name }) => ({
		mark: { Find: 'readOnly', Pay: 'askFirst' }[name],
	}));
	expect(tools.map((own) => profileLine(registry.tools.get(own.name)!, own))).toEqual([
		'Find reads, as you have set.',
		'Pay is taken to write, because a workflow can do anything. Its destination is any argument that is an address, link, phone number or IBAN. Asks first. Runs once for each request.',
		'Other is taken to write, because a workflow can do anything. Its destination is any argument that is an address, link, phone number or IBAN.',
	]);
});
