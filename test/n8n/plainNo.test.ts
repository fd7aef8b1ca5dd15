import { randomUUID } from 'node:crypto';
import { Pool } from 'pg';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { freePort } from '../../harness/services/freePort';
import { startPostgres, type Postgres } from '../../harness/services/postgres';
import { setStage, type Stage } from '../../harness/stage';
import { startMailSink, type MailSink } from '../../harness/standIns/mailSink';
import { waitFor } from '../../harness/waitFor';
import { sharedN8n } from '../support/sharedN8n';
import { json, startService, type Service } from './anyService';
import { execute, policy, verify } from './gates';
import { call, publishGuarded } from './guardedAgent';
import { delivery, entry } from './verifyRig';

// What n8n's own nodes make of real failures, by each way that a call can reach them.

const n8n = sharedN8n();
let stage: Stage, service: Service, postgres: Postgres, locked: MailSink, db: Pool;
let api: ReturnType<Service['endpoint']>, supabase: typeof api;
const credentials: Record<string, Awaited<ReturnType<typeof n8n.createCredential>>> = {};

const WEEKDAY = { errors: [{ field: 'dueOn', problem: 'must be a weekday' }] };

beforeAll(async () => {
	[stage, service, postgres, locked] = await Promise.all([
		setStage(n8n),
		startService(),
		startPostgres(),
		startMailSink({ refusesLogin: true }),
	]);
	const { host, port, database, user, password } = postgres;
	const login = { host, port, database, user, password };
	db = new Pool(login);
	await db.query(`
		CREATE TABLE bookings (id text, value text UNIQUE CHECK (value <> 'never'));
		INSERT INTO bookings VALUES ('first', 'taken');
		CREATE FUNCTION book(text, text) RETURNS void LANGUAGE plpgsql AS
			$$ BEGIN INSERT INTO bookings VALUES ($1); RAISE 'The clinic is closed'; END $$`);
	stage.mail.refused.push('nobody@example.com');
	stage.mail.hangsUpOn.push('dropped@example.com');

	api = service.endpoint((response, request, count) => {
		const { id, value } = request.body;
		const replies = {
			sunday: json(422, WEEKDAY),
			nested: json(200, { data: { status: 'failed' } }),
			created: json(200, { id: 'ch_1', description: value, status: 'failed' }),
			decline: json(200, { id: 'inv_1', status: 'declined' }),
		};
		(replies[value] ?? json(200, { id, description: value, status: 'failed' }))(
			response,
			request,
			count,
		);
	});
	// PostgREST's answer to a violated constraint, from the real database's error.
	supabase = service.endpoint((response, request, count) => {
		const [{ id, value }] = request.body;
		void db.query('INSERT INTO bookings VALUES ($1, $2)', [id, value]).then(
			() => json(201, request.body)(response, request, count),
			({ code, detail, message }) =>
				json(409, { code, details: detail, hint: null, message })(response, request, count),
		);
	});
	const closed = await freePort();
	for (const [name, type, data] of [
		['db', 'postgres', login],
		['dbDown', 'postgres', { ...login, port: closed }],
		['mail', 'smtp', stage.mail.credential],
		['mailDown', 'smtp', { ...stage.mail.credential, port: closed }],
		['mailLocked', 'smtp', { ...locked.credential, user: 'a', password: 'wrong' }],
		['supabase', 'supabaseApi', { host: supabase.url, serviceRole: 'sample' }],
	] as const) {
		credentials[name] = await n8n.createCredential(type, data);
	}
}, 120_000);
afterAll(async () => {
	await db.end();
	await Promise.all([stage.stop(), service.stop(), postgres.stop(), locked.stop()]);
});

/** The nodes that act, as type, version, parameters and credential. `arg` reads an argument. */
function actions(arg: (name: string) => string) {
	const [id, value] = [arg('id'), arg('value')];
	const sql = (query: string, credential = 'db') => [
		'postgres',
		2.6,
		{ operation: 'executeQuery', query, options: { queryReplacement: `={{ [${id}, ${value}] }}` } },
		credential,
	];
	const mail = (credential: string) => [
		'emailSend',
		2.1,
		{ fromEmail: 'a@example.com', toEmail: `={{ ${value} }}`, subject: `={{ ${id} }}`, html: 'Hi' },
		credential,
	];
	const fieldValues = ['id', 'value'].map((name) => ({
		fieldId: name,
		fieldValue: `={{ ${arg(name)} }}`,
	}));
	const body = {
		sendBody: true,
		specifyBody: 'json',
		jsonBody: `={{ { id: ${id}, value: ${value} } }}`,
	};
	return {
		insert: sql('INSERT INTO bookings VALUES ($1, $2)'),
		insert_twice: sql('INSERT INTO bookings VALUES ($1); INSERT INTO bookings VALUES ($1, $2)'),
		commit_between: sql(
			'BEGIN; INSERT INTO bookings VALUES ($1); COMMIT; INSERT INTO bookings VALUES ($1, $2)',
		),
		call_function: sql('SELECT book($1, $2)'),
		insert_offline: sql('INSERT INTO bookings VALUES ($1, $2)', 'dbDown'),
		add_row: ['supabase', 1, { tableId: 'bookings', fieldsUi: { fieldValues } }, 'supabase'],
		mail: mail('mail'),
		mail_offline: mail('mailDown'),
		mail_locked: mail('mailLocked'),
		post: ['httpRequest', 4.3, { method: 'POST', url: api.url, ...body }],
	};
}

function actionNodes(asTools: boolean) {
	const arg = (name: string) => (asTools ? `$fromAI('${name}')` : `$json.toolCall.args.${name}`);
	return Object.entries(actions(arg)).map(([name, [type, version, parameters, credential]]) =>
		node(name, asTools ? `${type}Tool` : type, version, parameters, {
			credentials: credential ? [credentials[credential]] : [],
			...(!asTools && { onError: 'continueErrorOutput' }),
		}),
	);
}

function registry() {
	const properties = { id: { type: 'string' }, value: { type: 'string' } };
	const tool = {
		class: 4,
		input: { type: 'object', required: ['id', 'value'], properties },
		once: { key: ['args.id'] },
	};
	const tools = Object.fromEntries(Object.keys(actions(String)).map((name) => [name, tool]));
	return JSON.stringify({ version: 1, tools });
}

/** Each gives a function that sends one call as a new request, and gives the guard's answer. */
const WAYS = {
	async 'Guard Tools'() {
		const guard = { registrySource: 'text', registry: registry() };
		const agent = await publishGuarded(stage, 'Agent 3', { guard, tools: actionNodes(true) });
		return async (tool, args) => (await agent.send([[call(tool, args)]]))[0];
	},
	async 'Run Tool Call'() {
		const run = node('Run', 'guard.runToolCall', 1, {
			registrySource: 'text',
			registry: registry(),
			options: { inputField: 'body' },
		});
		const flow = workflow('Plain no').chain(...entry('').slice(0, 2), run);
		for (const tool of actionNodes(true)) flow.attach(tool, 'ai_tool', run);
		const saved = await n8n.publish(flow);
		return async (tool, args) => {
			const { body } = await n8n.call(saved, { tool, arguments: args });
			return (await n8n.awaitExecution(String(body))).outputs('Run').flat()[0];
		};
	},
	async 'the gates'() {
		const nodes = actionNodes(false);
		const names = JSON.stringify(nodes.map(({ name }) => name));
		const route = node('Route', 'switch', 3.2, {
			mode: 'expression',
			numberOutputs: nodes.length,
			output: `={{ ${names}.indexOf($json.toolCall.tool) }}`,
		});
		const flow = workflow('Plain no').chain(
			...entry(registry()),
			[policy({ facts: {} }), 1],
			[execute({ facts: {} }), 1],
			route,
		);
		const last = verify();
		nodes.forEach((one, i) => flow.chain([route, i], one, last).chain([one, 1], last));
		const saved = await n8n.publish(flow);
		return async (tool, args) =>
			(await delivery(n8n, saved, { call: { tool, arguments: args } })()).item;
	},
};

/** Rows saved, mails taken and requests received for one call. */
async function effects(id: string) {
	const { rowCount } = await db.query('SELECT FROM bookings WHERE id = $1', [id]);
	const mails = stage.mail.mails.filter(({ subject }) => subject === id);
	return rowCount! + mails.length + api.received.filter(({ body }) => body.id === id).length;
}

const REFUSED = ['tool_refused', 'tool_refused'];
const UNAVAILABLE = ['tool_unavailable', 'tool_unavailable'];
const UNKNOWN = ['outcome_unknown', 'outcome_unknown'];
const DONE = ['done', 'duplicate'];

// The tool and its value; what a call and its repeat are told; the effects; the reason given.
// prettier-ignore
const CASES: Array<[string, string, string[], number, RegExp?]> = [
	['insert', 'free', DONE, 1],
	['insert', 'taken', REFUSED, 0, /unique constraint.*\(value\)=\(taken\) already exists/s],
	['insert', 'never', REFUSED, 0, /violates check constraint/],
	['insert_twice', 'taken', REFUSED, 0],
	['commit_between', 'taken', UNKNOWN, 1],
	['call_function', 'any', REFUSED, 0, /The clinic is closed/],
	['insert_offline', 'any', UNAVAILABLE, 0],
	['add_row', 'taken', REFUSED, 0, /\(value\)=\(taken\) already exists/],
	['mail', 'ann@example.com', DONE, 1],
	['mail', 'nobody@example.com', REFUSED, 0, /550 No such mailbox/],
	['mail', 'nobody@example.com, ann@example.com', UNKNOWN, 1, /refused nobody@example.com.*only to ann@/],
	['mail', 'dropped@example.com', UNKNOWN, 1],
	['mail_offline', 'ann@example.com', UNAVAILABLE, 0],
	['mail_locked', 'ann@example.com', REFUSED, 0, /535/],
	['post', 'sunday', REFUSED, 2, /dueOn.*must be a weekday/s],
	['post', 'nested', UNKNOWN, 1],
	['post', 'created', UNKNOWN, 1],
	['post', 'decline', DONE, 1],
	['post', 'The customer will call back', DONE, 1],
];

test.concurrent.each(Object.keys(WAYS))(
	'a plain no frees the key and gives its reason, through %s',
	async (way) => {
		const send = await WAYS[way]();
		const seen: unknown[] = [];
		// n8n drops an error's code from an item, and an exception's own words say nothing of it.
		const cases = CASES.map((one) =>
			way === 'the gates' && one[0] === 'call_function'
				? (one.with(2, UNKNOWN) as typeof one)
				: one,
		);
		for (const [tool, value, , , reason] of cases) {
			const id = randomUUID();
			const args = { id, value: value === 'free' ? id : value };
			const answers = [await send(tool, args), await send(tool, args)];
			const told = answers.map(
				(one) => one.refusal?.code ?? (one.duplicate ? 'duplicate' : 'done'),
			);
			const said = reason && (reason.test(answers[0].refusal?.message) ? reason : answers[0]);
			seen.push([tool, value, told, await effects(id), ...(said ? [said] : [])]);
		}
		expect(seen).toEqual(cases);
	},
	180_000,
);

test.each([207, 302])(
	"another execution's %i, while a call is out, is no evidence on it",
	async (status) => {
		let answer = (): void => {};
		const ours = service.endpoint((...given) => (answer = () => json(200)(...given)));
		const theirs = service.endpoint((response) =>
			response.writeHead(status, { location: '/' }).end(),
		);
		const post = (url: string) =>
			node(
				'Post',
				'httpRequest',
				4.3,
				{ method: 'POST', url },
				{ onError: 'continueRegularOutput' },
			);
		const [guarded, other] = await Promise.all([
			n8n.publish(
				workflow('Ours').chain(
					...entry(registry()),
					[policy({ facts: {} }), 1],
					[execute({ facts: {} }), 1],
					post('={{ $json.toolCall.args.value }}'),
					verify(),
				),
			),
			n8n.publish(
				workflow('Theirs').chain(webhook({ responseMode: 'lastNode' }), post(theirs.url)),
			),
		]);
		const send = (value: string) =>
			delivery(n8n, guarded, { call: { tool: 'post', arguments: { id: randomUUID(), value } } })();
		const sent = send(ours.url);
		await waitFor('our request', () => ours.received.length > 0);
		await n8n.call(other, {});
		answer();
		expect([(await sent).said, theirs.received.length]).toEqual([['confirmed'], 1]);
		// The same answer to the call's own request does count.
		expect((await send(theirs.url)).said).toEqual(['outcome_unknown']);
	},
);

test.each([
	['transaction', ['tool_refused', 'tool_unavailable', 'tool_unavailable'], [0, 0, 0]],
	['single', ['tool_unavailable', 'tool_unavailable', 'tool_unavailable'], [0, 0, 0]],
	['independently', ['confirmed', 'confirmed', 'tool_refused'], [1, 0, 1]],
])(
	'in a batch run as %s, only the rows that stayed are confirmed',
	async (batching, said, rows) => {
		const [insert] = actionNodes(false);
		Object.assign(insert.parameters.options!, { queryBatching: batching });
		const last = verify();
		const flow = await n8n.publish(
			workflow('Batch')
				.chain(
					...entry(registry()),
					[policy({ facts: {} }), 1],
					[execute({ facts: {} }), 1],
					insert,
					last,
				)
				.chain([insert, 1], last),
		);
		const ids = rows.map(() => randomUUID());
		const calls = ids.map((id, i) => ({
			tool: 'insert',
			arguments: { id, value: i === 1 ? 'taken' : id },
		}));
		const sent = await delivery(n8n, flow, { call: calls })();
		expect([sent.said.sort(), await Promise.all(ids.map(effects))]).toEqual([said, rows]);
	},
);
