import { randomUUID } from 'node:crypto';
import type { INode } from 'n8n-workflow';
import { startN8n, type N8n } from '../../harness/n8n/startN8n';
import { calledBy, node, workflow } from '../../harness/n8n/workflow';
import { freePort } from '../../harness/services/freePort';
import { startPostgres, type Postgres } from '../../harness/services/postgres';
import { startMailSink, type MailSink } from '../../harness/standIns/mailSink';
import { validate } from './gates';

let postgres: Postgres, n8n: N8n, mail: MailSink;
beforeAll(async () => {
	[postgres, mail] = await Promise.all([startPostgres(), startMailSink()]);
	const { user, password, host, port, database } = postgres;
	n8n = await startN8n({
		env: {
			N8N_ENABLED_MODULES: 'engine-v2',
			N8N_ENGINE_DATABASE_URL: `postgres://${user}:${password}@${host}:${port}/${database}`,
			N8N_ENGINE_HOST: '127.0.0.1',
			N8N_ENGINE_PORT: String(await freePort()),
			N8N_ENGINE_CONTROL_PLANE_PORT: String(await freePort()),
		},
	});
});
afterAll(async () => {
	await n8n?.stop();
	await Promise.all([postgres.stop(), mail.stop()]);
});

const REGISTRY = `
tools:
  pay:
    input: { type: object, properties: { amount: { type: number } } }
    rules: [{ id: large, askWhen: args.amount > 500 }]
`;

test("on n8n's opt-in engine an allowed call runs, and a gate that would wait asks nobody", async () => {
	const credentials = [await n8n.createCredential('smtp', mail.credential)];
	const message = { fromEmail: 'a@example.com', toEmail: 'b@example.com', emailFormat: 'text' };
	const send = (subject: string) =>
		node(subject, 'emailSend', 2.1, { ...message, subject }, { credentials });
	const { id } = await n8n.publish(workflow('Notify').chain(calledBy(), send('Asked')));
	const gate = node('Gate', 'guard.approvalGate', 1, {
		approvers: 'finance@example.com',
		notifyWith: 'workflow',
		notifyWorkflow: { __rl: true, mode: 'id', value: id },
	});
	const policy = node('Policy', 'guard.policyCheck', 1);
	// That engine takes no branches that join, so each way is a workflow of its own.
	function pay(amount: number, ...way: Array<[INode, number]>) {
		const body = {
			call: { tool: 'pay', arguments: { amount } },
			tenant: 'a',
			request: randomUUID(),
		};
		return n8n.run(
			workflow('New engine', { engineType: 'v2' }).chain(
				node('Start', 'manualTrigger', 1),
				node('Call', 'set', 3.4, { mode: 'raw', jsonOutput: JSON.stringify({ body }) }),
				[validate({ registry: REGISTRY }), 1],
				...way,
				[node('Execute', 'guard.idempotentExecute', 1), 1],
				{ ...send('Paid'), onError: 'continueRegularOutput' },
				node('Verify', 'guard.verifyResult', 1),
			),
		);
	}

	expect((await pay(5, [policy, 1])).outputs('Verify')[1]).toHaveLength(1);
	expect((await pay(600, [policy, 2], [gate, 1])).error).toContain(
		"cannot wait on n8n's Engine 2.0",
	);
	expect(mail.mails.map(({ subject }) => subject)).toEqual(['Paid']);
});
