import { said, useRig } from './rig';
import { input, refund, refunds, success, TIMEOUT } from './shop';

const openRig = useRig({ postgres: false });
const INVOICE = input({ vendor: { type: 'string' }, invoice: { type: 'string' }, amount: {} });
const invoice = (vendor, number, more = {}) => ({
	args: { vendor, invoice: number, amount: 40 },
	...more,
});
const bills = (settings = {}, name = 'pay') => ({
	tools: { [name]: { class: 4, input: INVOICE, ...settings } },
});
const BY_ORDER = { once: { key: 'args.orderId' } };

async function words(rig, ...deliveries) {
	const all: string[] = [];
	for (const delivery of deliveries) all.push(said(await rig.deliver(delivery)));
	return all;
}

describe("another person's call", () => {
	const from = (user) => refund(5, user, { caller: { user }, outcome: success({ iban: 'DE02' }) });

	test('is denied by the rules as any call is, and never shows the result', async () => {
		const rules = { require: 'caller.user != "bob"' };
		const rig = await openRig('embedded', refunds({ ...BY_ORDER, rules }));
		expect(await words(rig, from('ann'), from('bob'))).toEqual(['ran', 'rule_denied']);
		expect(await rig.deliver(from('cy'))).toMatchObject({ duplicate: true, result: null });
		expect(await rig.deliver(from('ann'))).toMatchObject({ result: { iban: 'DE02' } });
		expect(rig.effects).toHaveLength(1);
	});
});

test('an environment has its own approvals and keys, and every row names it', async () => {
	const rig = await openRig('embedded', refunds({ ...BY_ORDER, approval: 'always' }));
	rig.environment = 'staging';
	const waiting = await rig.wait(refund());
	await rig.vote(waiting.id);
	rig.environment = 'production';
	expect(await words(rig, refund())).toEqual(['approval_pending']);
	expect([said(await waiting.resume()), ...(await words(rig, refund()))]).toEqual([
		'ran',
		'approval_pending',
	]);
	const named = new Set((await rig.audit()).map(({ details }) => details.environment));
	expect(named).toEqual(new Set(['staging', 'production']));
});

describe('with no key of its own', () => {
	const noted = (note, request = 'r1', more = {}) => ({
		args: { orderId: 'A1', note },
		caller: { request },
		...more,
	});

	test('a call that was once unknown is remembered in full', async () => {
		const rig = await openRig('embedded', refunds());
		const running = await rig.start(refund(5, ''));
		await running.finish({ outcome: TIMEOUT });
		await rig.settle(running.key, 'succeeded');
		rig.advance('29d');
		await rig.store.prune();
		expect(await words(rig, refund(5, ''))).toEqual(['duplicate']);
	});

	test('a redelivery runs the calls that the first delivery did not reach', async () => {
		const rig = await openRig('embedded', refunds());
		await rig.deliver(noted('First'));
		const again = rig.execution();
		const batch = [
			noted('First'),
			noted('Second'),
			{ args: { orderId: 'B2' }, caller: { request: 'r1' } },
		];
		const answers = await again.run(await again.check(await again.validate(batch)));
		expect(answers.map(said)).toEqual(['duplicate', 'ran', 'ran']);
	});
});

test("an approver's edit of the key pays that record once, and leaves the first free", async () => {
	const approval = { when: 'always', editable: 'orderId' };
	const rig = await openRig('embedded', refunds({ ...BY_ORDER, approval }));
	const waiting = await rig.wait(refund());
	await rig.vote(waiting.id, 'boss', { edits: { orderId: 'B2' } });
	await waiting.resume();
	const itself = { args: { orderId: 'B2', amount: 5 }, caller: { request: 'r2' } };
	expect(await words(rig, itself, refund(), refund(5, 'r3'))).toEqual([
		'duplicate',
		'duplicate',
		'approval_pending',
	]);
	expect(rig.effects.map(({ args }) => args.orderId)).toEqual(['B2']);
});

describe('what is paid stays paid', () => {
	const limits = { id: 'total', sum: 'args.amount', max: 100 };
	const byInvoice = { once: { key: 'args.invoice' }, limits };
	const paid = invoice('Acme', 'INV-1', { caller: { request: 'r1' } });
	const again = invoice('Acme', 'INV-1', { caller: { request: 'r2' } });

	// prettier-ignore
	test.each([
		['the tool is renamed, and keeps its id', byInvoice, bills({ ...byInvoice, id: 'pay' }, 'pay_invoice'), 'duplicate'],
		['its key gains a part', byInvoice, bills({ limits, once: { key: ['args.vendor', 'args.invoice'] } }), 'duplicate'],
		['its key loses a part', { limits, once: { key: ['caller.request', 'args.invoice'] } }, bills(byInvoice), 'duplicate'],
		['it gets its first key', { limits }, bills(byInvoice), 'duplicate'],
		['it gets a normalizer', byInvoice, bills({ ...byInvoice, normalize: { invoice: 'lower' } }), 'duplicate'],
		['its key reads a fact', byInvoice, bills({ limits, once: { key: ['facts.vendor.id', 'args.invoice'] } }), 'duplicate'],
		['the registry gets a name', byInvoice, { ...bills(byInvoice), name: 'Bills' }, 'duplicate'],
	])('when %s, and its limit stays spent', async (_, before, after, word) => {
		const rig = await openRig('embedded', bills(before));
		rig.credentialId = undefined;
		await rig.deliver(paid);
		rig.setRegistry(after);
		const facts = { vendor: { id: 7 } };
		const later = [again, invoice('Acme', 'INV-2'), invoice('Acme', 'INV-3')];
		expect(await words(rig, ...later.map((one) => ({ ...one, facts })))).toEqual([word, 'ran', 'limit_exceeded']);
	});

	test('but a better key tells apart what the old one confused', async () => {
		const rig = await openRig('embedded', bills(byInvoice));
		await rig.deliver(paid);
		rig.setRegistry(bills({ once: { key: ['args.vendor', 'args.invoice'] } }));
		expect(await words(rig, invoice('Globex', 'INV-1'))).toEqual(['ran']);
	});

	test('and a new tool beside the old one is another tool', async () => {
		const rig = await openRig('embedded', bills(byInvoice));
		await rig.deliver(paid);
		rig.setRegistry({ tools: { ...bills(byInvoice).tools, ...bills(byInvoice, 'file').tools } });
		expect(await words(rig, { ...again, tool: 'file' })).toEqual(['ran']);
	});

	test('for ever once keep is raised, by a key that reads a fact', async () => {
		const key = ['facts.vendor.id', 'lettersAndDigits(args.invoice)'];
		const facts = { vendor: { id: 7 } };
		const rig = await openRig('embedded', bills({ once: { key } }));
		await rig.deliver(invoice('Acme', 'INV 001', { facts }));
		rig.setRegistry(bills({ once: { key, keep: 'forever' } }));
		await rig.deliver(invoice('Acme', 'INV 002', { facts }));
		rig.advance('20000d');
		await rig.store.prune();
		expect(await words(rig, invoice('Acme GmbH', 'inv-001', { facts }))).toEqual(['key_conflict']);
	});
});

test('a denial holds for another way to the same effect only', async () => {
	const tool = (properties, more = {}) => ({
		class: 4,
		group: 'out',
		input: { ...input(properties), required: Object.keys(properties) },
		...more,
	});
	const text = { type: 'string' };
	const rig = await openRig('embedded', {
		tools: {
			wire: tool(
				{ vendor: text, currency: text },
				{ rules: { require: 'args.vendor != "Nobody"' } },
			),
			card: tool({ vendor: text, currency: text }),
			voucher: tool({ code: text }),
		},
	});
	const to = (name, vendor) => ({ tool: name, args: { vendor, currency: 'EUR' } });
	const voucher = { tool: 'voucher', args: { code: 'X' } };
	expect(
		await words(rig, to('wire', 'Nobody'), to('card', 'Acme'), to('card', 'NOBODY '), voucher),
	).toEqual(['rule_denied', 'ran', 'group_denied', 'group_denied']);
});

test.each([
	['agents', 'agent_not_allowed'],
	['environments', 'wrong_environment'],
])('an empty list of %s allows none', async (key, word) => {
	const rig = await openRig('embedded', refunds({ [key]: [] }));
	expect([await words(rig, refund()), rig.effects]).toEqual([[word], []]);
});
