import { randomUUID } from 'node:crypto';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { verifyChain } from '../../core/audit/verifyChain';
import { node, webhook, workflow } from '../../harness/n8n/workflow';
import { decide, linkIn } from '../../harness/reviewForm';
import { startMailSink, type MailSink } from '../../harness/standIns/mailSink';
import { startShop, type Shop } from '../../harness/standIns/shop/startShop';
import { runSql, SECRET, useBackends } from '../stores/backends';
import { selfSigned } from '../stores/selfSigned';
import { launchBrowser, openEditor } from '../support/browser';
import { sharedN8n } from '../support/sharedN8n';
import * as gates from './gates';

const { REFUND_REGISTRY, refundCall } = gates;
const n8n = sharedN8n();
const tls = selfSigned('127.0.0.1');
const backends = useBackends({ tls });
const allowed = join(n8n.folder, '.n8n-files');
let shop: Shop, sink: MailSink;
beforeAll(async () => {
	[shop, sink] = await Promise.all([startShop(), startMailSink()]);
	mkdirSync(allowed, { recursive: true });
});
afterAll(() => Promise.all([shop.stop(), sink.stop()]));

function fileWith(text: string | Buffer, folder = allowed) {
	const path = join(folder, `${randomUUID()}.yaml`);
	writeFileSync(path, text);
	return path;
}

const inFile = (registryFile: string) => ({ registrySource: 'file', registryFile });
const inPostgres = (changes = {}) => ({
	registrySource: 'none',
	store: 'postgres',
	...backends.settings(),
	...changes,
});
const pressTest = (data) => n8n.testCredential('toolGuardApi', data);
const failure = (text: RegExp) => ({ status: 'Error', message: expect.stringMatching(text) });
const ONE_TOOL = { status: 'OK', message: expect.stringContaining('The registry has 1 tool.') };

describe('the Test button', () => {
	test('passes a registry as text, and as a file saved on Windows', async () => {
		expect(await pressTest({ registry: REFUND_REGISTRY })).toEqual(ONE_TOOL);
		const file = fileWith(`\uFEFF${REFUND_REGISTRY.replaceAll('\n', '\r\n')}`);
		expect(await pressTest(inFile(` ${file}\n`))).toEqual(ONE_TOOL);
	});

	test.each([
		[{ registry: ' ' }, /Registry Text is empty.*\. .*None/],
		[{ registry: REFUND_REGISTRY.replace('args.amount >', 'args.ammount >') }, /line 15.*ammount/],
		[inFile(''), /Registry File is empty/],
		[inFile(join(allowed, 'absent.yaml')), /absent.yaml" cannot be read: There is no such file/],
		[inFile(allowed), /It is a folder/],
	])('names mistake %# in the registry', async (data, message) => {
		expect(await pressTest(data)).toEqual(failure(message));
	});

	test.each(['latin1', 'utf16le'] as const)('refuses a file saved as %s', async (encoding) => {
		const file = fileWith(Buffer.from(`\uFEFF# Zoë\n${REFUND_REGISTRY}`, encoding));
		expect(await pressTest(inFile(file))).toEqual(failure(/Save it as UTF-8/));
	});

	test('reads no file that n8n keeps from nodes, even through a link', async () => {
		const outside = fileWith(REFUND_REGISTRY, n8n.folder);
		const link = join(allowed, randomUUID());
		symlinkSync(outside, link);
		for (const path of [outside, link]) {
			expect(await pressTest(inFile(path))).toEqual(
				failure(/not allowed.*N8N_RESTRICT_FILE_ACCESS_TO/),
			);
		}
	});

	test.each([
		{ tls: 'disable', host: ' 127.0.0.1 ' },
		{ tls: 'require' },
		{ tls: 'verify', caCertificate: tls.certificate.replaceAll('\n', '\r\n') },
	])('creates a PostgreSQL store with TLS set to $tls', async (changes) => {
		const data = inPostgres(changes);
		expect(await pressTest(data)).toEqual({ status: 'OK', message: 'The store works.' });
		const place = backends.settings({ schema: data.schema });
		expect(await runSql(place, 'SELECT head_seq FROM meta')).toEqual([{ head_seq: '0' }]);
	});

	test.each([
		[{ password: 'wrong' }, /password authentication failed/],
		[{ secret: '' }, /at least 32 characters/],
		[{ tls: 'verify' }, /self-signed.*CA Certificate/],
		[{ host: '127.0.0.1:5432' }, /name or an address alone/],
		[{ host: 'postgres://guard:sample@127.0.0.1/shop' }, /^(?!.*sample).*address alone/],
	])('names the fault in %j', async (changes, message) => {
		expect(await pressTest(inPostgres(changes))).toEqual(failure(message));
	});

	test('refuses another secret, a user who cannot make the schema, and one who cannot write', async () => {
		const data = inPostgres();
		await pressTest(data);
		const other = { ...data, secret: `${SECRET}!` };
		expect(await pressTest(other)).toEqual(failure(/has another secret/));

		await runSql(data, "CREATE USER reader PASSWORD 'sample' IN ROLE pg_read_all_data");
		const reader = { user: 'reader', password: 'sample' };
		expect(await pressTest(inPostgres(reader))).toEqual(failure(/Create the schema/));
		expect(await pressTest({ ...data, ...reader })).toEqual(failure(/permission denied/));
	});
});

/** The refund chain, with the credential on every gate but the one named. */
async function publishChain(data, without?: string) {
	const [guard, read, refund, smtp] = await Promise.all([
		n8n.createCredential('toolGuardApi', data),
		n8n.createCredential('httpHeaderAuth', shop.credential('read')),
		n8n.createCredential('httpHeaderAuth', shop.credential('refund')),
		n8n.createCredential('smtp', sink.credential),
	]);
	const on = (name) => ({ credentials: name === without ? [] : [guard] });
	const [check, gate] = [gates.policy({}, on('Policy')), gates.gate({}, on('Gate'))];
	const flow = await n8n.publish(
		workflow('Credential')
			.chain(
				webhook({ responseMode: 'onReceived' }),
				[gates.validate({ registrySource: 'credential' }, on('Validate')), 1],
				gates.lookUp('Order', shop, read),
				[check, 1],
				[gate, 1],
				gates.lookUp('Order Again', shop, read),
				[gates.execute({}, on('Execute')), 1],
				gates.pay(shop, refund),
				gates.verify({}, on('Verify')),
			)
			.chain([check, 2], gate)
			.attach(gates.mailApprover(smtp), 'ai_tool', gate),
	);
	let count = 0;
	return async (order, amount: number) => {
		await n8n.call(flow, { call: refundCall(order.id, amount), tenant: 'acme', request: 'r1' });
		return (await n8n.awaitExecutions(flow, ++count)).at(-1)!;
	};
}

async function approve(order, waiting) {
	expect([waiting.error, waiting.status]).toEqual([undefined, 'waiting']);
	await decide(linkIn(await sink.awaitMail(({ text }) => text.includes(order.id))), ['approve']);
	return await n8n.awaitExecution(waiting.id, ['success', 'error']);
}

test('on PostgreSQL a refund is approved, paid once and audited, and none is paid while it is down', async () => {
	const verified = { tls: 'verify', caCertificate: tls.certificate };
	const data = inPostgres({ registrySource: 'text', registry: REFUND_REGISTRY, ...verified });
	const send = await publishChain(data);
	const [large, small] = [shop.addOrder(), shop.addOrder()];

	expect((await approve(large, await send(large, 600))).error).toBeUndefined();
	await backends.server().restart(async () => {
		expect((await send(small, 20)).error).toMatch(/PostgreSQL store failed.*ECONNREFUSED/);
		expect(await pressTest(data)).toEqual(failure(/Check that it runs/));
	});
	expect((await send(large, 600)).outputs('Execute')[2]).toMatchObject([{ duplicate: true }]);
	expect([large.refunded, small.refunded]).toEqual([600, 0]);

	const store = await backends.open(data);
	expect(await store.list({ kind: 'claim', limit: 9 })).toMatchObject([{ state: 'succeeded' }]);
	expect(await verifyChain(store)).toMatchObject({ ok: true });
});

test('a later gate with no credential uses the store of the first', async () => {
	const data = inPostgres({ registrySource: 'text', registry: REFUND_REGISTRY });
	const order = shop.addOrder();
	expect((await (await publishChain(data, 'Execute'))(order, 20)).error).toBeUndefined();
	expect(order.refunded).toBe(20);
	const claims = await (await backends.open(data)).list({ kind: 'claim', limit: 9 });
	expect(claims).toMatchObject([{ state: 'succeeded' }]);
});

test('a node that is set to a credential and has none does not fall back to the embedded store', async () => {
	const start = node('Start', 'manualTrigger', 1);
	const ledger = node('Ledger', 'guard.guardLedger', 1, {
		store: 'credential',
		operation: 'getHead',
	});
	const { error } = await n8n.run(workflow('Imported').chain(start, ledger));
	expect(error).toBe('No Tool Guard credential is picked');
});

test('a registry file is read again, so a call that waited meets the new rules', async () => {
	const file = fileWith(REFUND_REGISTRY);
	const send = await publishChain(inFile(file));
	const [first, waited, later] = [shop.addOrder(), shop.addOrder(), shop.addOrder()];
	await send(first, 20);
	const waiting = await send(waited, 600);

	writeFileSync(file, `${REFUND_REGISTRY}    enabled: false\n`);
	expect((await approve(waited, waiting)).outputs('Execute')[0]).toHaveLength(1);
	writeFileSync(file, `${REFUND_REGISTRY}    enabeld: false\n`);
	expect((await send(later, 20)).error).toMatch(/Registry line \d+.*enabeld/);
	expect([first, waited, later].map(({ refunded }) => refunded)).toEqual([20, 0, 0]);
});

test('a registry file that is half written is not believed', async () => {
	const file = fileWith(REFUND_REGISTRY);
	const send = await publishChain(inFile(file));
	const [first, second] = [shop.addOrder(), shop.addOrder()];
	await send(first, 20);
	writeFileSync(file, `${REFUND_REGISTRY.split('    tenant:')[0]}    approval: never\n`);
	const sending = send(second, 9000);
	await sleep(3000);
	writeFileSync(file, REFUND_REGISTRY);
	expect((await sending).outputs('Policy')[0]).toMatchObject([
		{ refusal: { code: 'rule_denied' } },
	]);
	expect([first.refunded, second.refunded]).toEqual([20, 0]);
});

test('a credential that source control has blanked opens no store', async () => {
	const credentials = [
		await n8n.createCredential('toolGuardApi', { store: '', host: '', secret: '' }),
	];
	const ledger = node('Ledger', 'guard.guardLedger', 1, { operation: 'getHead' }, { credentials });
	const { error } = await n8n.run(
		workflow('Pulled').chain(node('Start', 'manualTrigger', 1), ledger),
	);
	expect(error).toBe('Store is not chosen in the Tool Guard credential');
});

test('switching Store and Registry in the editor, and back, loses nothing', async () => {
	const data = inPostgres({ registrySource: 'text', registry: REFUND_REGISTRY, tls: 'disable' });
	const { id } = await n8n.createCredential('toolGuardApi', data);
	const saved = async () => await n8n.rest('GET', `/credentials/${id}?includeData=true`);
	const browser = await launchBrowser();
	try {
		const page = await openEditor(browser, n8n, `/home/credentials/${id}`);
		for (const choices of [
			['Embedded', 'None'],
			['PostgreSQL', 'YAML or JSON'],
		]) {
			for (const [place, choice] of choices.entries()) {
				await page
					.locator('[data-test-id=credential-connection-parameter] .el-select')
					.nth(place)
					.click();
				await page.getByRole('option', { name: choice }).click();
			}
			const tested = page.waitForResponse(/credentials\/test/);
			await page.locator('[data-test-id=credential-save-button]').click();
			await tested;
			expect((await saved()).data.store === 'postgres').toBe(choices[0] === 'PostgreSQL');
		}
	} finally {
		await browser.close();
	}
	expect(await n8n.rest('POST', '/credentials/test', { credentials: await saved() })).toEqual(
		ONE_TOOL,
	);
});
