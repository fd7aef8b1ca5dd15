import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { startN8n, type N8n } from '../../harness/n8n/startN8n';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { startMailSink } from '../../harness/standIns/mailSink';
import { runSql, useBackends } from '../stores/backends';
import { startService } from './anyService';
import { mailApprover } from './gates';

const backends = useBackends();
const NEW_SECRET = 'the next secret, of more than 32 characters';
let n8n: N8n, service, sink, place;
const sites = {};

/** A workflow that pays, and a way to run Guard Ledger, on one store. */
async function setUp(name: string, credentials: object[]) {
	const store = credentials.length > 0 ? 'credential' : 'embedded';
	const { url, received } = service.endpoint();
	const approvers = `${name}@example.com`;
	const rules = { rule: [{ field: 'amount', value: '500', action: 'ask' }] };
	const options = { inputField: 'body' };
	const parameters = { store, rules, approvers, options };
	const run = node('Run', 'guard.runToolCall', 1, parameters, { credentials });
	const tool = node('Pay', 'httpRequestTool', 4.3, {
		method: 'POST',
		url: `=${url}/{{ $fromAI('amount', '', 'number') }}`,
	});
	const flow = await n8n.publish(
		workflow(name)
			.chain(webhook({ responseMode: 'onReceived' }), run)
			.attach(tool, 'ai_tool', run)
			.attach(mailApprover(await n8n.createCredential('smtp', sink.credential)), 'ai_tool', run, 2),
	);
	let count = 0;
	return {
		flow,
		received,
		async pay(amount: number) {
			await n8n.call(flow, { tool: 'Pay', arguments: { amount } });
			return (await n8n.awaitExecutions(flow, ++count)).at(-1)!;
		},
		async ledger(resource: string, operation: string) {
			const ledger = node(
				'Ledger',
				'guard.guardLedger',
				1,
				{ store, resource, operation, by: 'ana' },
				{ credentials },
			);
			const execution = await n8n.run(
				workflow('Care').chain(node('Start', 'manualTrigger', 1), ledger),
			);
			return execution.error ?? execution.outputs('Ledger')[0][0];
		},
	};
}

beforeAll(async () => {
	[n8n, service, sink] = await Promise.all([startN8n(), startService(), startMailSink()]);
	place = backends.settings({ newSecret: NEW_SECRET });
	const credential = await n8n.createCredential('toolGuardApi', {
		...place,
		store: 'postgres',
		registrySource: 'none',
	});
	Object.assign(sites, {
		embedded: await setUp('embedded', []),
		postgres: await setUp('postgres', [credential]),
	});
});
afterAll(() => Promise.all([n8n.stop(), service.stop(), sink.stop()]));

test.each(['embedded', 'postgres'])(
	'%s: an approval outlasts a change of the secret',
	async (kind) => {
		const { pay, ledger, received } = sites[kind];
		const secretFile = () => readFileSync(join(n8n.folder, '.n8n', 'tool-guard', 'secret'), 'utf8');
		await pay(5);
		const mails = sink.mails.length;
		const [waiting, before] = [await pay(600), secretFile()];
		expect(await ledger('store', 'changeSecret')).toMatchObject({ changed: true });
		expect(secretFile() === before).toBe(kind === 'postgres');

		await decide(linkIn(sink.mails[mails]), ['approve']);
		expect((await n8n.awaitExecution(waiting.id, ['success', 'error'])).error).toBeUndefined();
		await pay(5);
		expect(received).toHaveLength(2);
		expect(await ledger('audit', 'verify')).toMatchObject({ ok: true });
	},
);

test('a store that is lost while n8n is down stops calls until Guard Ledger carries on', async () => {
	await n8n.kill();
	for (const suffix of ['', '-wal', '-shm'])
		rmSync(join(n8n.folder, '.n8n', 'tool-guard', `store.sqlite${suffix}`));
	await runSql(place, `DROP SCHEMA "${place.schema}" CASCADE`);
	await n8n.restart();

	for (const { flow, pay, ledger, received } of Object.values(sites)) {
		await n8n.untilLive(flow);
		expect((await pay(5)).error).toMatch(/stopped all calls.*is empty.*To restore it.*"Carry On"/);
		expect(received).toHaveLength(2);
		expect(await ledger('store', 'getStatus')).toMatchObject({ ok: false, lastRowAt: null });
		expect(await ledger('store', 'carryOn')).toMatchObject({ wasStopped: true });
		expect((await pay(7)).error).toBeUndefined();
		expect(received).toHaveLength(3);
		expect(await ledger('audit', 'verify')).toMatchObject({ ok: true });
	}
});
