import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { verifyChain } from '../../core/audit/verifyChain';
import { admit } from '../../core/steps/admit';
import { verdictFields } from '../../harness/reviewForm';
import { serveReview } from '../../pages/serveReview';
import { FORMAT } from '../../stores/meta';
import { moveStore } from '../../stores/moveStore';
import { MIGRATIONS as postgres } from '../../stores/postgres/migrations';
import { MIGRATIONS as sqlite } from '../../stores/sqlite/migrations';
import { Execution } from '../core/steps/execution';
import { Rig, said } from '../core/steps/rig';
import { FIXTURE_SECRET, refund, type Outside } from '../fixtures/stores/history';
import { runSql, useBackends } from './backends';

const backends = useBackends();

test('each database has one migration for each format', () => {
	expect([sqlite.length, postgres.length]).toEqual([FORMAT, FORMAT]);
});

const formats = Array.from({ length: FORMAT }, (_, n) => n + 1);
const ways = ['embedded', 'in PostgreSQL', 'moved to PostgreSQL'];

describe.each(formats.flatMap((format) => ways.map((way) => [format, way] as const)))(
	"today's gates on a store of format %i, %s",
	(format, way) => {
		const fixture = join(__dirname, '../fixtures/stores', `format${format}`);
		const read = (name: string) => readFileSync(join(fixture, name), 'utf8');
		const outside: Outside = JSON.parse(read(way === ways[1] ? 'postgres.json' : 'embedded.json'));
		let rig: Rig;

		async function restore() {
			const target = backends.settings({ schema: 'fixture', secret: FIXTURE_SECRET });
			await runSql(target, 'DROP SCHEMA IF EXISTS fixture CASCADE');
			if (way === ways[1]) return await runSql(target, read('postgres.sql')).then(() => target);
			const folder = backends.folder();
			cpSync(fixture, folder, { recursive: true });
			return way === ways[0] ? folder : await moveStore(folder, target).then(() => target);
		}

		beforeEach(async () => {
			const place = await restore();
			rig = new Rig(place, (clock) => backends.open(place, clock));
			Object.assign(rig, { now: outside.now + 1000, credentialId: undefined });
			rig.setRegistry(outside.registry);
			await rig.restart();
		});

		const send = async (...call: Parameters<typeof refund>) =>
			said(await rig.deliver(refund(...call)));
		const paid = () => rig.effects.map(({ args }) => args.amount);
		const resumed = ({ executionId }) => new Execution(rig, { ...rig.guard(), executionId });

		test('repeat nothing that ran, may have run or was refused by a person', async () => {
			expect(await rig.deliver(refund('paid', 19.99, 'Zoë'))).toMatchObject({
				duplicate: true,
				result: { n: 1 },
			});
			expect(await send('paid', 20, 'Zoë')).toBe('duplicate');
			expect(await send('paid', 20, 'Bob')).toBe('key_conflict');
			expect(await send('used', 600)).toBe('duplicate');
			expect(await send('running', 5)).toBe('in_progress');
			expect(await send('unknown', 5)).toBe('outcome_unknown');
			expect(await rig.deliver(refund('unverified', 5))).toMatchObject({
				status: 'refused',
				ran: true,
			});
			expect(await send('rejected', 600)).toBe('approval_rejected');
			expect(await send('revoked', 600)).toBe('approval_revoked');
			expect(await send('pending', 600)).toBe('approval_pending');
			expect([paid(), rig.notifications]).toEqual([[], []]);
		});

		test('hold a smaller call for the key of a request that is open or was turned down', async () => {
			expect(await send('rejected', 400)).toBe('approval_rejected');
			expect(await send('pending', 400)).toBe('approval_pending');
			expect([await send('expired', 400), paid()]).toEqual(['ran', [400]]);
		});

		test('run what was released or approved, and ask again for what expired', async () => {
			expect(await send('released', 5)).toBe('ran');
			expect(rig.effects[0].idempotencyKey).toBe(outside.releasedIdempotencyKey);
			expect(await send('approved', 600)).toBe('ran');
			expect(await send('expired', 600)).toBe('approval_pending');
			expect([paid(), rig.notifications.length]).toEqual([[5, 600], 1]);
		});

		test('decide an open request by its old link, and finish the execution that waited', async () => {
			const execution = resumed(outside.waiting);
			const query = { review: new URL(outside.waiting.link).searchParams.get('review') };
			const visit = (method: string, body?: object) =>
				serveReview(execution.guard, { method, query, body, headers: {}, inbox: '' });
			const [field] = verdictFields((await visit('GET')).html);
			expect(await visit('POST', { [field]: 'approve' })).toMatchObject({ resume: true });

			const approved = await execution.resume(outside.waiting.requested);
			expect((await execution.run(approved, refund('pending', 600))).map(said)).toEqual(['ran']);
			expect(paid()).toEqual([600]);
		});

		test('settle an unknown claim', async () => {
			await rig.settle(outside.unknownKey, 'succeeded', { n: 7 });
			expect(await rig.deliver(refund('unknown', 5))).toMatchObject({ result: { n: 7 } });
		});

		// A seal names its store, so none outlives a move.
		if (way !== ways[2]) {
			test('close a running claim by its old seal', async () => {
				const execution = resumed(outside.running);
				const admitted = await admit(execution.guard, 'verify', [outside.running.toolCall]);
				await execution.verify(admitted, refund('running', 5));
				expect(await send('running', 5)).toBe('duplicate');
			});
		}

		test('keep what was spent, and what a session was denied', async () => {
			expect(await send('more', 1980.02, 'Zoë')).toBe('limit_exceeded');
			expect(await send('just-enough', 1980.01, 'Zoë')).toBe('approval_pending');
			expect(await send('busy-3', 1, 'busy')).toBe('limit_exceeded');
			const voucher = (who) => rig.deliver({ ...refund('voucher', 1, who), tool: 'send_voucher' });
			expect([(await voucher('denied')).status, said(await voucher('other'))]).toEqual([
				'refused',
				'ran',
			]);
			rig.advance('1h');
			expect(await send('busy-3', 1, 'busy')).toBe('ran');
		});

		test('go on with the audit chain, from its anchor and past its old head', async () => {
			await send('new', 1);
			const { head, anchor } = await rig.store.auditBounds();
			expect([anchor.seq > 0, head.seq > outside.head.seq]).toEqual([true, true]);
			expect(await verifyChain(rig.store, outside.head)).toMatchObject({ ok: true });
		});
	},
);
