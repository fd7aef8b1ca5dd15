import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { calledBy, node, workflow } from '../../harness/n8n/workflow';
import { setStage, type Stage } from '../../harness/stage';
import { useBackends } from '../stores/backends';
import { sharedN8n } from '../support/sharedN8n';
import { dropsTheLine, inTurn, json, startService, type Reply, type Service } from './anyService';
import { call, codes, publishGuarded, type Entry } from './guardedAgent';

// Guard Tools over ordinary tools, with every setting that a test does not name left alone.

const n8n = sharedN8n();
const backends = useBackends();
let stage: Stage, service: Service;
beforeAll(async () => {
	[stage, service] = await Promise.all([setStage(n8n), startService()]);
});
afterAll(() => Promise.all([stage.stop(), service.stop()]));

const BODY = "={{ { orderId: $fromAI('orderId'), note: $fromAI('note') } }}";
const post = (name: string, url: string, more = {}) =>
	node(name, 'httpRequestTool', 4.3, {
		method: 'POST',
		url,
		sendBody: true,
		specifyBody: 'json',
		jsonBody: BODY,
		...more,
	});
const get = (name: string, url: string) => node(name, 'httpRequestTool', 4.3, { url });
const args = (note = 'Broken', orderId = 'A1') => ({ orderId, note });
const redirect =
	(location: string): Reply =>
	(response) =>
		response.writeHead(303, { location }).end();

async function unknownCalls({ id }: { id: string }) {
	const ledger = node('Ledger', 'guard.guardLedger', 1, {
		resource: 'claim',
		operation: 'getAll',
		filters: { workflowId: id },
	});
	const run = await n8n.run(workflow('Unknown').chain(node('Start', 'manualTrigger', 1), ledger));
	return (run.outputs('Ledger')[0] ?? []).map(({ tool }) => tool).sort();
}

test('a run-once write is sent again only when it certainly had no effect', async () => {
	const text: Reply = (response) =>
		response.writeHead(200, { 'content-type': 'text/plain' }).end('{"ok":false}');
	const zipped: Reply = (response) =>
		response
			.writeHead(200, { 'content-type': 'application/json', 'content-encoding': 'gzip' })
			.end(gzipSync('{"ok":false,"id":7}'));
	const userErrors = { data: { refundCreate: { refund: null, userErrors: [{ message: 'No' }] } } };
	const neverError = { options: { response: { response: { neverError: true } } } };
	const optimized = { optimizeResponse: true, fieldsToInclude: 'selected', fields: 'id' };
	const UNKNOWN = [['outcome_unknown', 'outcome_unknown'], 1];
	const DONE = [['ran', 'duplicate'], 1];
	const FREED = [['tool_refused', 'tool_refused'], 2];
	// prettier-ignore
	const cases: Record<string, [Reply, unknown[], object?]> = {
		redirected_to_404: [redirect('/nowhere'), UNKNOWN],
		redirected_to_nobody: [redirect('http://127.0.0.1:1/'), UNKNOWN],
		user_errors: [json(200, userErrors), UNKNOWN],
		errors_beside_data: [json(200, { errors: [{ message: 'No permission' }], account_id: 1 }), UNKNOWN],
		not_ok_as_text: [text, UNKNOWN],
		not_ok_optimized: [zipped, UNKNOWN, optimized],
		status_error: [json(200, { status: 'error' }), UNKNOWN],
		never_error_500: [json(500), UNKNOWN, neverError],
		poses_as_404: [json(200, { statusCode: 404, headers: {}, body: 'No' }), UNKNOWN],
		multi_status: [json(207), UNKNOWN],
		not_what_it_said: [json(200, { state: 'queued' }), UNKNOWN],
		plain_422: [json(422), FREED],
		never_error_422: [json(422), FREED, neverError],
		said_nothing_happened: [json(200, { ok: false, code: 'Declined' }), FREED],
		empty_list: [json(200, []), DONE],
		no_errors: [json(200, { id: 1, errors: [], error: null, status: 'pending' }), DONE],
		optimized: [json(200, { ok: true, id: 7 }), DONE, optimized],
		what_it_said: [json(200, { state: 'Paid', error: 'of an earlier try' }), DONE],
	};
	const names = Object.keys(cases);
	const endpoints = names.map((name) => service.endpoint(cases[name][0]));
	const answers = [
		{ tool: 'what_it_said', workedIf: 'state = paid, sent' },
		{ tool: 'not_what_it_said', workedIf: 'state = paid, sent' },
		{ tool: 'said_nothing_happened', nothingHappenedIf: 'code = declined' },
	];
	const agent = await publishGuarded(stage, 'Agent 2', {
		guard: { runOnceTools: names.join(', '), options: { answers: { tool: answers } } },
		tools: names.map((name, i) => post(name, endpoints[i].url, cases[name][2])),
	});
	const round = [names.map((name) => call(name, args()))];
	const deliver = async () => codes(await agent.send(round, { 'idempotency-key': 'one request' }));
	const [first, second] = [await deliver(), await deliver()];
	const seen = names.map((name, i) => [
		name,
		[[first[i], second[i]], endpoints[i].received.length],
	]);
	expect(seen).toEqual(names.map((name) => [name, cases[name][1]]));
});

test("an app node's 400 frees its key only if no earlier request of the call went through", async () => {
	const jira = service.endpoint((response, request, count) => {
		const reply = { GET: json(200, []), POST: json(200), PUT: json(400, { errors: ['Too long'] }) };
		reply[request.method](response, request, count);
	});
	const login = { email: 'a@example.com', password: 'sample', domain: jira.url };
	const credentials = [await n8n.createCredential('jiraSoftwareServerApi', login)];
	const update = (name: string, more: object) =>
		node(
			name,
			'jiraTool',
			1,
			{
				jiraVersion: 'server',
				operation: 'update',
				issueKey: "={{ $fromAI('orderId') }}",
				updateFields: { summary: "={{ $fromAI('note') }}", ...more },
			},
			{ credentials },
		);
	const agent = await publishGuarded(stage, 'Agent 3', {
		guard: { runOnceTools: 'close, rename' },
		tools: [
			update('close', { statusId: { __rl: true, mode: 'id', value: '3' } }),
			update('rename', {}),
		],
	});
	const rounds = ['close', 'close', 'rename', 'rename'].map((name) => [call(name, args())]);
	const answers = await agent.send(rounds);
	expect(jira.received.map(({ method }) => method).filter((method) => method !== 'GET')).toEqual([
		'POST',
		'PUT',
		'PUT',
		'PUT',
	]);
	expect(codes(answers)).toEqual([
		...['outcome_unknown', 'outcome_unknown'],
		...['tool_refused', 'tool_refused'],
	]);
});

test('after a 402 the service is sent a new key, and after a 429 the same', async () => {
	const pay = service.endpoint(inTurn(json(402), json(429), json(200)));
	const headers = [{ name: 'Idempotency-Key', value: '={{ $json.toolCall.idempotencyKey }}' }];
	const agent = await publishGuarded(stage, 'Agent 3', {
		guard: { runOnceTools: 'pay', callerDetails: { request: 'one' } },
		tools: [post('pay', pay.url, { sendHeaders: true, headerParameters: { parameters: headers } })],
	});
	const answers = await agent.send([0, 1, 2].map(() => [call('pay', args())]));
	expect(codes(answers)).toEqual(['tool_refused', 'tool_unavailable', 'ran']);
	const keys = pay.received.map(({ key }) => key);
	expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 1, 1]);
});

test.each<Entry>(['Agent 3', 'Agent 2'])(
	'under %s, an unmarked write is not repeated blindly, and honest repeats run',
	async (entry) => {
		const [pay, add, poll] = [
			service.endpoint(dropsTheLine),
			service.endpoint(),
			service.endpoint(),
		];
		const agent = await publishGuarded(stage, entry, {
			tools: [post('pay', pay.url), post('coffee', add.url), get('poll', poll.url)],
		});
		const answers = await agent.send([
			[call('pay', args())],
			[call('pay', args()), call('pay', args('Broken (retry)'))],
			[call('coffee', args()), call('coffee', args())],
			[call('coffee', args())],
			[call('poll', {}), call('poll', {})],
		]);
		expect(codes(answers)).toEqual([
			...['outcome_unknown', 'outcome_unknown', 'approval_required'],
			...['ran', 'repeated_call', 'ran', 'ran', 'ran'],
		]);
		expect(answers[0].refusal.message).not.toMatch(/retry|try again/i);
		expect([pay, add, poll].map(({ received }) => received.length)).toEqual([1, 2, 2]);
		expect(await unknownCalls(agent.flow)).toEqual(['pay']);
	},
);

test('a call with no effect spends no limit, marked or not', async () => {
	const pay = service.endpoint(inTurn(json(429), json(200)));
	const limit = { measure: 'count', max: '1', per: 'user', window: '1d' };
	const agent = await publishGuarded(stage, 'Agent 3', {
		guard: { limits: { limit: [limit] } },
		tools: [post('pay', pay.url)],
	});
	const answers = await agent.send(['a', 'a', 'b'].map((note) => [call('pay', args(note))]));
	expect(codes(answers)).toEqual(['tool_unavailable', 'ran', 'limit_exceeded']);
	expect(pay.received).toHaveLength(2);
});

test('a redelivery in other words pays nothing, and a return to an earlier value runs', async () => {
	const [refund, move] = [service.endpoint(), service.endpoint()];
	const agent = await publishGuarded(stage, 'Agent 3', {
		guard: {
			runOnceTools: 'refund, move',
			callerDetails: { request: '={{ $json.headers.request }}' },
		},
		tools: [post('refund', refund.url), post('move', move.url)],
	});
	const moves = ['10:00', '11:00', '10:00'].map((time) => [call('move', args(time))]);
	const send = async (note: string) =>
		codes(await agent.send([[call('refund', args(note))], ...moves], { request: 'r1' }));
	expect(await send('Item arrived broken')).toEqual(['ran', 'ran', 'ran', 'ran']);
	expect(await send('The item arrived broken.')).toEqual(Array(4).fill('duplicate'));
	expect((await send('Damaged in transit'))[0]).toBe('duplicate');
	expect(refund.received).toHaveLength(1);
	expect(move.received.map(({ body }) => body.note)).toEqual(['10:00', '11:00', '10:00']);
});

test('what a read gives is its result, whatever the fields are called', async () => {
	const results = {
		jobs: [
			{ id: 1, error: null },
			{ id: 2, error: 'disk full' },
		],
		ticket: { ticket: 'T-1', error: 'E42 on checkout page' },
		page: { url: '/pricing', statusCode: 404 },
		event: { id: 'evt1', tenantId: '72f988bf-86f1-41af-91ab-2d7cd011db47' },
	};
	const file = service.endpoint((response) =>
		response.writeHead(200, { 'content-type': 'image/png' }).end('PNG'),
	);
	const tools = Object.entries(results).map(([name, body]) =>
		get(name, service.endpoint(json(200, body)).url),
	);
	const code = node('long_id', 'ai.toolCode', 1.3, {
		description: 'Gives an id',
		jsCode: `return '{"id":1834567890123456789}'`,
	});
	const agent = await publishGuarded(stage, 'Agent 2', {
		guard: { callerDetails: { tenant: 'acme' } },
		tools: [...tools, code, get('file', file.url)],
	});
	const answers = await agent.send([
		[...Object.keys(results).map((name) => call(name, {})), call('long_id', { input: 'x' })],
		[call('file', {})],
	]);
	expect(answers.slice(0, -1).map(({ result }) => result)).toEqual([
		...Object.values(results),
		{ id: '1834567890123456789' },
	]);
	expect(answers.at(-1).result).toMatchObject({ files: [{ mimeType: 'image/png' }] });
});

test("a database's error reaches the model once, and it may try again", async () => {
	const { host, port, database, user, password } = backends.settings();
	const login = { host, port, database, user, password };
	const query = node(
		'query',
		'postgresTool',
		2.6,
		{ operation: 'executeQuery', query: "={{ $fromAI('sql') }}" },
		{ credentials: [await n8n.createCredential('postgres', login)] },
	);
	const agent = await publishGuarded(stage, 'Agent 3', { tools: [query] });
	const [wrong, right] = await agent.send([
		[call('query', { sql: 'SELECT nme FROM (SELECT 1 AS name) t' })],
		[call('query', { sql: "SELECT 'failed' AS status, 'disk full' AS error" })],
	]);
	expect(wrong.refusal).toMatchObject({ code: 'tool_refused', mayRevise: true });
	const sentences = wrong.refusal.message.split(/: |\n+/);
	expect(sentences).toContain('column "nme" does not exist');
	expect(sentences).toEqual([...new Set(sentences)]);
	expect(right).toEqual({ result: { status: 'failed', error: 'disk full' } });
});

test('a workflow tool can say that nothing happened', async () => {
	const shop = service.endpoint(json(422));
	const toolOf = async (name: string, jsonOutput: string) => {
		const pay = node(
			'Pay',
			'httpRequest',
			4.3,
			{ method: 'POST', url: shop.url },
			{ onError: 'continueErrorOutput' },
		);
		const says = node('Say', 'set', 3.4, { mode: 'raw', jsonOutput });
		const { id } = await n8n.publish(workflow(name).chain(calledBy(), [pay, 1], says));
		const workflowId = { __rl: true, mode: 'id', value: id };
		return node(name, 'ai.toolWorkflow', 2.2, { description: 'Pays', workflowId });
	};
	const agent = await publishGuarded(stage, 'Agent 3', {
		guard: { runOnceTools: 'says, silent' },
		tools: [
			await toolOf('says', '{"noEffect":true,"error":"The card has expired"}'),
			await toolOf('silent', '{"error":"The card has expired"}'),
		],
	});
	const rounds = ['says', 'says', 'silent', 'silent'].map((name) => [call(name, { input: 'A1' })]);
	const answers = await agent.send(rounds);
	expect(codes(answers)).toEqual([
		'tool_refused',
		'tool_refused',
		'outcome_unknown',
		'outcome_unknown',
	]);
	expect([answers[0].refusal.message, shop.received.length]).toEqual([
		'The tool refused the call: The card has expired',
		3,
	]);
});

test('a fact keeps its shape however many rows came, and an error shows no other tenant', async () => {
	const rows = { none: [], one: [{ id: 1, a: 1, b: 2 }], two: [{ id: 1 }, { id: 2 }] };
	const lookup = service.endpoint((response, request, n) =>
		json(200, rows[request.path])(response, request, n),
	);
	const foreign = { tenant: 'globex', secretPlan: randomUUID() };
	const pay = service.endpoint();
	const refuses = [json(422, foreign), json(200, { ok: false, order: foreign })];
	const registry = `tools:
  escalate:
    class: 4
    input: &input { type: object, properties: { orderId: { type: string }, note: { type: string } } }
    rules: { require: size(facts.rows) >= 2 }
  refund: { class: 4, input: *input, rules: { require: facts.rows.id == 1 } }
  fails: { class: 4, input: *input }`;
	const agent = await publishGuarded(stage, 'Agent 3', {
		guard: { registrySource: 'text', registry, callerDetails: { tenant: 'acme' } },
		tools: [
			post('escalate', pay.url),
			post('refund', pay.url),
			post('fails', service.endpoint(inTurn(...refuses)).url),
		],
		lookups: [get('rows', `=${lookup.url}/{{ $fromAI('orderId') }}`)],
	});
	const each = (name: string) => Object.keys(rows).map((id) => call(name, args('', id)));
	const answers = await agent.send([each('escalate'), each('refund'), each('fails').slice(1)]);
	expect(codes(answers)).toEqual([
		...['rule_denied', 'rule_denied', 'ran'],
		...['rule_error', 'ran', 'ambiguous_lookup'],
		...['tool_refused', 'outcome_unknown'],
	]);
	expect(pay.received.map(({ body }) => body.orderId)).toEqual(['two', 'one']);
	expect(JSON.stringify(answers)).not.toContain(foreign.secretPlan);
});
