import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportAudit } from '../../../core/audit/exportAudit';
import { verifyChain } from '../../../core/audit/verifyChain';
import { verifyExport } from '../../../core/audit/verifyExport';
import { erasePerson } from '../../../core/operations/erasePerson';
import { indexCalls } from '../../../core/operations/indexCalls';
import { pageOfCalls } from '../../../core/operations/listCalls';
import { metrics } from '../../../core/operations/metrics';
import { overview } from '../../../core/operations/overview';
import { switchStop } from '../../../core/operations/stopSwitch';
import { callsWith } from '../../../core/operations/termIndex';
import { castVote } from '../../../core/review/castVote';
import { inTransaction } from '../../../core/state/decisionTransaction';
import { refund } from '../../fixtures/stores/history';
import { allStored, useBackends } from '../../stores/backends';
import { keyOf, KINDS, Rig, said, useRig } from '../steps/rig';
import { KEYED, ORDER_TOTAL, refunds, success, TIMEOUT, times } from '../steps/shop';

const openRig = useRig();
const backends = useBackends({ postgres: false });
const PHONE = '447700900456';
const ANN = `workflow:7/whatsapp:${PHONE}`;
const WHY = { by: 'operator', reason: `${PHONE} asked for it` };
const REGISTRY = refunds({
	once: KEYED,
	rules: [{ askWhen: 'args.amount > 460' }],
	limits: [ORDER_TOTAL],
});

/** All of Ann's own words begin with "zz". */
const ofAnn = (orderId: string, amount: number, more = {}) => ({
	args: { orderId, amount, note: 'zznote' },
	caller: {
		user: ANN,
		session: `chat-${PHONE}`,
		request: `${PHONE}/${orderId}`,
		otherNames: ['zzname'],
	},
	userMessage: 'zzmessage',
	outcome: success({ iban: 'zzresult' }),
	...more,
});

async function withAnn(kind) {
	const rig = await openRig(kind, REGISTRY);
	await rig.deliver({
		args: { orderId: 'bobs', amount: 5, note: 'of bob' },
		caller: { user: 'bob' },
	});
	await rig.deliver(ofAnn('paid', 450));
	await rig.deliver(ofAnn('odd', 5, { args: { zzfield: 1 } }));
	const rejected = await rig.wait(ofAnn('rejected', 470));
	await rig.vote(rejected.id, 'boss', { verdict: 'reject', reason: 'zzrejection' });
	await rig.revoke((await rig.wait(ofAnn('revoked', 470))).id);
	const waits = await rig.approval((await rig.wait(ofAnn('waits', 470))).id);
	const background = { typed: 'zzmessage', chat: { channel: 'whatsapp', id: PHONE, wording: {} } };
	await inTransaction(rig.guard(), async (txn) => {
		await castVote(
			txn,
			rig.registry.tools.get('refund')!,
			Object.assign(structuredClone(waits), {
				background,
				delivery: 'inChat',
				news: { state: 'due', list: 'hers' },
			}),
			{ approver: ANN, identifiedBy: 'chat' },
			{ id: waits.id, revision: 0, verdict: 'approve', reason: '', edits: {} },
		);
	});
	const lost = await rig.deliver(ofAnn('lost', 5, { outcome: TIMEOUT }));
	await rig.settle(keyOf(lost), 'succeeded');
	await switchStop(
		rig.guard(),
		'stop',
		{ scope: 'user', name: ANN },
		{ by: 'operator', reason: 'zzstop' },
	);
	await indexCalls(rig.store);
	return rig;
}

const traces = (text: string) =>
	[
		...new Set(
			text.match(
				/zz(?:note|name|message|result|field|rejection|stop)|447700900456|Withdrawn|Checked with/g,
			),
		),
	].sort();

describe.each(KINDS)('%s', (kind) => {
	test('nothing of an erased person stays in the store, the log, search or the overview', async () => {
		const rig = await withAnn(kind);
		const { store } = rig;
		const read = async () =>
			JSON.stringify([await rig.audit(), await overview(store, 'day', rig.now)]);
		expect(traces((await read()) + (await allStored(rig.place)))).toHaveLength(10);
		expect((await callsWith(store, 'zznote', Infinity).next()).done).toBe(false);

		await expect(erasePerson(rig.guard(), { user: PHONE }, WHY)).rejects.toThrow('no user');
		expect(await erasePerson(rig.guard(), { user: ANN }, WHY)).toMatchObject({
			calls: 6,
			rowsNotErased: 0,
			tenants: ['acme'],
		});
		expect(traces(await allStored(rig.place))).toEqual([]);
		await indexCalls(store);
		expect(traces(await read())).toEqual([]);
		for (const term of ['zznote', 'zzmessage', 'zzresult', PHONE, `user ${PHONE}`])
			expect((await callsWith(store, term, Infinity).next()).done).toBe(true);
		expect((await pageOfCalls(store, { search: 'of bob' }, 9)).calls).toHaveLength(1);
		expect((await overview(store, 'month', rig.now)).refusals).toContainEqual({
			tool: 'refund',
			code: 'invalid_arguments',
			reason: '',
			count: 1,
		});
		expect(await rig.audit({ event: 'erase' })).toMatchObject([
			{ details: { by: 'operator', reason: '[erased] asked for it' } },
		]);

		let exported = '';
		for await (const piece of exportAudit(store, {}, 'jsonl')) exported += piece;
		expect(await verifyChain(store)).toMatchObject({ ok: true });
		expect(await verifyExport(exported.split('\n'), store.secret)).toMatchObject({ ok: true });
		for (const forged of [exported.replace('of bob', 'of rob'), exported.replace('"bob"', '"rob"')])
			expect(await verifyExport(forged.split('\n'), store.secret)).toMatchObject({ ok: false });
	});

	test('their stop holds, a paid call stays a duplicate, and coming back brings nothing back', async () => {
		const rig = await withAnn(kind);
		await erasePerson(rig.guard(), { user: ANN }, WHY);
		const effects = rig.effects.length;
		expect(said(await rig.deliver(ofAnn('new', 5)))).toBe('stopped');
		const { stops } = (await rig.store.read('stops', 'all'))!;
		await switchStop(rig.guard(), 'start', stops[0], { by: 'operator', reason: '' });
		expect([
			said(await rig.deliver(ofAnn('paid', 450))),
			said(await rig.deliver(ofAnn('paid', 449))),
		]).toEqual(['duplicate', 'duplicate']);
		expect(rig.effects).toHaveLength(effects);

		await indexCalls(rig.store);
		const { calls } = await pageOfCalls(rig.store, {}, 99);
		expect(calls.map(({ user }) => user === ANN)).toEqual([
			...times(3, () => true),
			...times(7, () => false),
		]);
		expect(await verifyChain(rig.store)).toMatchObject({ ok: true });
		expect(await erasePerson(rig.guard(), { user: ANN }, WHY)).toMatchObject({ calls: 3 });
		expect(traces(await allStored(rig.place))).toEqual([]);
	});
});

test("no copy is left in the file's pages, among many other people's calls", async () => {
	const rig = await openRig('embedded', REGISTRY);
	for (let round = 0; round < 12; round++) {
		const execution = rig.execution();
		const calls = times(60, (i) => {
			const orderId = `${round}-${i}`;
			return i % 3
				? {
						args: { orderId, amount: 5, note: 'x'.repeat(i * 7) },
						caller: { user: `user ${orderId}`, request: orderId },
					}
				: ofAnn(orderId, 5, {});
		});
		await execution.run(await execution.check(await execution.validate(calls)));
	}
	await erasePerson(rig.guard(), { user: ANN }, WHY);
	expect(traces(await allStored(rig.place))).toEqual([]);
});

test.each([1, 2])(
	'in a store of format %i, the rows that keep the ID are counted',
	async (format) => {
		const [fixture, folder] = [
			join(__dirname, `../../fixtures/stores/format${format}`),
			backends.folder(),
		];
		cpSync(fixture, folder, { recursive: true });
		const rig = new Rig(folder, (clock) => backends.open(folder, clock));
		const outside = JSON.parse(readFileSync(join(fixture, 'embedded.json'), 'utf8'));
		Object.assign(rig, { now: outside.now + 1000, credentialId: undefined });
		rig.setRegistry(outside.registry);
		await rig.restart();
		const { store } = rig;
		const totals = JSON.stringify(await store.read('callCounts', 'totals'));
		const rows = (await rig.audit({ acting_user: 'denied' })).length;
		expect(await metrics(store, await indexCalls(store))).toContain('outcome="done"');
		if (totals) expect(JSON.stringify(await store.read('callCounts', 'totals'))).toBe(totals);
		expect((await pageOfCalls(store, { search: '9000' }, 9)).calls).toMatchObject([
			{ user: 'denied', outcome: 'refused' },
		]);

		expect(await erasePerson(rig.guard(), { user: 'denied' }, WHY)).toMatchObject({
			calls: 1,
			rowsNotErased: rows,
		});
		expect(rows).toBe(2);
		for (const filter of [{ search: '9000' }, { user: 'denied' }])
			expect((await pageOfCalls(store, filter, 9)).calls).toEqual([]);
		await erasePerson(rig.guard(), { user: 'Zoë' }, WHY);
		expect(said(await rig.deliver(refund('paid', 20, 'Zoë')))).toBe('duplicate');
		expect(await verifyChain(store)).toMatchObject({ ok: true });
	},
);
