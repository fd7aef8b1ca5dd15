import { linkToken } from '../../core/approvals/review';
import { Chain } from '../../core/audit/chain';
import { entryText } from '../../core/audit/entry';
import { exportAudit } from '../../core/audit/exportAudit';
import { verifyChain } from '../../core/audit/verifyChain';
import { verifyExport } from '../../core/audit/verifyExport';
import { erasePerson } from '../../core/operations/erasePerson';
import { rotateSecret } from '../../core/operations/storeCare';
import { visitReview } from '../../core/review/visitReview';
import { itemFields } from '../../core/state/itemFields';
import { openSeal } from '../../core/state/seal';
import { moveStore } from '../../stores/moveStore';
import { Execution } from '../core/steps/execution';
import { Rig, said } from '../core/steps/rig';
import { KEYED, refund, refunds } from '../core/steps/shop';
import { dropAuditTriggers, KINDS, runSql, SECRET, useBackends } from './backends';

const backends = useBackends();
const ACCOUNT = { by: 'ana', reason: 'it leaked' };
const [SECOND, THIRD] = ['second', 'third'].map(
	(word) => `the ${word} secret, of more than 32 characters`,
);
const RULES = [{ id: 'large', askWhen: 'args.amount > 100' }];

async function start(place) {
	const rig = new Rig(place, (clock) => backends.open(place, clock));
	rig.setRegistry(refunds({ once: KEYED, rules: RULES }));
	await rig.restart();
	return rig;
}

const open = ({ store }, { execution }, token) =>
	visitReview(
		{ ...execution.guard, store },
		{ method: 'GET', query: { review: token }, headers: {}, inbox: '' },
	);
const tokenOf = (store, { requested }) =>
	linkToken(store, { reviewId: requested.review.id, approver: '' });

describe.each(KINDS)('%s', (kind) => {
	let place, rig, other;
	beforeEach(async () => {
		place = kind === 'embedded' ? backends.folder() : backends.settings({ newSecret: SECOND });
		[rig, other] = [await start(place), await start(place)];
	});
	const changed = () =>
		kind === 'embedded' ? place : { ...place, secret: SECOND, newSecret: THIRD };

	test('keys, open approvals, their links and the log outlast two changes', async () => {
		await rig.deliver(refund(5, 'r0'));
		rig.advance('1h');
		await rig.store.pruneAudit(rig.now);
		await rig.deliver(refund(5, 'r1'));
		const { head } = await rig.store.auditBounds();
		const waiting = await rig.wait(refund(500, 'r2'));
		const token = tokenOf(rig.store, waiting);
		const first = rig.store.secret;

		await rotateSecret(rig.guard(), ACCOUNT);
		expect(said(await other.deliver(refund(5, 'r1')))).toBe('duplicate');
		expect([other.store.secret, first.equals(rig.store.secret)]).toEqual([rig.store.secret, false]);
		const last = await start(changed());
		await rotateSecret(last.guard(), ACCOUNT);

		expect((await open(last, waiting, token)).status).toBe(200);
		await last.vote(waiting.id);
		const resumed = new Execution(last, { ...waiting.execution.guard, store: last.store });
		expect((await resumed.run(await resumed.resume(waiting.requested))).map(said)).toEqual(['ran']);
		expect(await verifyChain(last.store, head)).toMatchObject({ ok: true });
		const rows = await last.audit({ event: 'validate' });
		expect(rows.map(({ details }) => details.proposal !== undefined)).toEqual([true, true, true]);
		expect(rows[2].input_hash).toBe(rows[0].input_hash);

		await erasePerson(last.guard(), { user: rows[0].acting_user }, ACCOUNT);
		const lines = (await Array.fromAsync(exportAudit(last.store, {}, 'jsonl')))
			.join('')
			.split('\n');
		expect(await verifyExport(lines, last.store.secret, head)).toMatchObject({ ok: true });
		expect(await verifyExport(lines, first)).toMatchObject({ ok: false });
		expect(JSON.stringify([lines, await runSql(place, 'SELECT * FROM meta')])).not.toContain(
			`${first}`,
		);
	});

	test('the old secret signs no new link or row, and its seals run out', async () => {
		const old = { secret: rig.store.secret, retired: [] };
		const { execution, answers } = await rig.checked(refund(5, 'r1'));
		const { toolCall } = itemFields(execution.guard, answers[0]);
		await rotateSecret(rig.guard(), ACCOUNT);

		const waiting = await rig.wait(refund(500, 'r2'));
		expect((await open(rig, waiting, tokenOf(old, waiting))).status).toBe(404);
		expect(
			(await open(kind === 'postgres' ? other : rig, waiting, tokenOf(rig.store, waiting))).status,
		).toBe(200);
		expect(openSeal(execution.guard, toolCall)).toHaveProperty('call');
		rig.advance('31d');
		expect(openSeal(execution.guard, toolCall)).toBeUndefined();

		const [last, before] = await rig.store.queryAudit({ newestFirst: true, limit: 2 });
		const { mac } = new Chain(old).next(before, last.timestamp, entryText(last));
		await dropAuditTriggers(place);
		await runSql(
			place,
			`UPDATE audit SET mac = '${mac}' WHERE seq = ${last.seq}; UPDATE meta SET head_mac = '${mac}'`,
		);
		expect(await verifyChain(rig.store)).toMatchObject({ ok: false, seq: last.seq });
	});
});

test('PostgreSQL needs a New Secret that it has not had, and then refuses the old one alone', async () => {
	const place = backends.settings();
	const left = await start(place);
	await expect(rotateSecret(left.guard(), ACCOUNT)).rejects.toThrow('fill in New Secret');
	const rig = await start({ ...place, newSecret: SECOND });
	await rotateSecret(rig.guard(), ACCOUNT);
	await expect(rotateSecret(rig.guard(), ACCOUNT)).rejects.toThrow('had this New Secret');
	const back = await start({ ...place, secret: SECOND, newSecret: SECRET });
	await expect(rotateSecret(back.guard(), ACCOUNT)).rejects.toThrow('had this New Secret');
	await expect(left.deliver(refund())).rejects.toThrow('another secret');
	await expect(start(place)).rejects.toThrow('another secret');
	expect(await verifyChain(rig.store)).toMatchObject({ ok: true, rows: 1 });
});

test('a store moves to PostgreSQL with its retired secrets', async () => {
	const rig = await start(backends.folder());
	await rig.deliver(refund());
	await rotateSecret(rig.guard(), ACCOUNT);
	const target = backends.settings({ secret: `${rig.store.secret}` });
	await moveStore(rig.place, target);
	expect(await verifyChain(await backends.open(target))).toMatchObject({ ok: true, rows: 5 });
});
