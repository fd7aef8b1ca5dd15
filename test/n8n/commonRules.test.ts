import { randomUUID } from 'node:crypto';
import { Client } from 'pg';
import { node } from '../../harness/n8n/workflow';
import { startPostgres } from '../../harness/services/postgres';
import { setStage, type Stage } from '../../harness/stage';
import { waitFor } from '../../harness/waitFor';
import { MYSQL, TABLES } from '../core/checks/sqlCases';
import { sharedN8n } from '../support/sharedN8n';
import { formValidate, runOn } from './forms';
import { call, unaskedCall, codes, guardedFlow, publishGuarded, script } from './guardedAgent';

const n8n = sharedN8n();
let stage: Stage;
beforeAll(async () => {
	stage = await setStage(n8n);
});
afterAll(() => stage.stop());

const withRule = (rule) => ({ rules: { rule: [rule] } });

test.concurrent(
	"Guard Tools lets a model read through n8n's Postgres tool, and not write",
	async () => {
		const server = await startPostgres();
		const client = new Client(server);
		try {
			await client.connect();
			await client.query(`${TABLES}
			create function purge_orders() returns void language sql as 'delete from orders'`);
			const { host, port, database, user, password } = server;
			const credential = await n8n.createCredential('postgres', {
				host,
				port,
				database,
				user,
				password,
			});
			const parameters = { operation: 'executeQuery', query: "={{ $fromAI('sql') }}" };
			const { send } = await publishGuarded(stage, 'Agent 3', {
				guard: withRule({ field: 'sql', comparison: 'writesPostgres', action: 'revise' }),
				tools: [node('Query', 'postgresTool', 2.6, parameters, { credentials: [credential] })],
			});
			const statements = [
				"select string_agg(name, '; ') as names from orders where name <> 'delete'",
				'select 1; delete from orders',
				'select purge_orders()',
				`select '{{ "'; delete from orders; --" }}'`,
			];
			const answers = await send([statements.map((sql) => call('Query', { sql }))]);
			expect(codes(answers)).toEqual(['ran', 'rule_denied', 'rule_denied', 'rule_denied']);
			expect(JSON.stringify(answers[0])).toContain('Ann');
			expect((await client.query('select * from orders')).rowCount).toBe(1);
		} finally {
			await client.end();
			await server.stop();
		}
	},
);

test.concurrent('Policy Check tells reads from writes in MySQL', async () => {
	const tools = { tool: [{ name: 'query', class: 1, arguments: { argument: [{ name: 'sql' }] } }] };
	const rules = { rule: [{ field: 'sql', comparison: 'writesMysql' }] };
	const run = await runOn(
		[...MYSQL.writes, ...MYSQL.reads].map((sql) => ({ tool: 'query', arguments: { sql } })),
		[formValidate({ tools }), 1],
		node('Policy', 'guard.policyCheck', 1, { rules }),
	);
	const [refused, allowed] = run.outputs('Policy');
	expect(refused).toHaveLength(MYSQL.writes.length);
	expect(allowed).toMatchObject(MYSQL.reads.map((sql) => ({ toolCall: { args: { sql } } })));
});

test.concurrent.each([
	{ comparison: 'outsideDomains', domains: 'acme.example' },
	{ comparison: 'unwrittenAddress' },
])('in a chat, $comparison on To keeps every copy from a stranger', async (rule) => {
	const [ann, bo, stranger] = ['ann@acme.example', 'bo@acme.example', 'cy@other.example'];
	const subject = randomUUID();
	const parameters = {
		...{ fromEmail: 'shop@example.com', subject, emailFormat: 'text', text: 'Hello' },
		toEmail: "={{ $fromAI('To') }}",
		options: { bccEmail: "={{ $fromAI('BCC', '', 'string', '') }}" },
	};
	const flow = guardedFlow(stage, 'Agent 3', {
		guard: withRule({ field: 'To', action: 'revise', ...rule }),
		tools: [
			node('Mail', 'emailSendTool', 2.1, parameters, { credentials: [stage.credentials.Mail] }),
		],
	});
	const trigger = node('Webhook', 'ai.chatTrigger', 1.3, { public: true, mode: 'webhook' });
	Object.assign(flow.nodes[0], trigger);
	flow.nodes[1].parameters.text = '={{ $json.chatInput }}';
	await n8n.publish(flow);

	const mails = [
		{ To: `"Lee, Ann" <${ann}>`, BCC: bo.toUpperCase() },
		{ To: bo },
		{ To: `Ann <${ann}>, ${stranger}` },
		{ To: ann, BCC: stranger },
		{ To: `${stranger} ${ann}` },
	];
	const run = script(stage, 'Agent 3', [mails.map((args) => unaskedCall('Mail', args))]);
	const chatInput = `Write to ${ann} and ${bo}. ${run.prompt}`;
	await waitFor('the chat', async () => {
		const { status } = await fetch(`${n8n.url}/webhook/${trigger.webhookId}/chat`, {
			method: 'POST',
			headers: { 'content-type': 'application/json' },
			body: JSON.stringify({ sessionId: subject, chatInput }),
		});
		return status !== 404;
	});
	expect(codes(run.answers)).toEqual(['ran', 'ran', 'rule_denied', 'rule_denied', 'rule_error']);
	const received = stage.mail.mails
		.filter((mail) => mail.subject === subject)
		.flatMap(({ to }) => to);
	expect(received.map((address) => address.toLowerCase()).sort()).toEqual([ann, bo, bo]);
});
