import { auditEntry } from '../../core/audit/entry';
import { verifyChain } from '../../core/audit/verifyChain';
import { HOUR, SAMPLE_TIME } from './sample';

/** Checks that a store holds all of the sample, and can go on from it. */
export async function expectSample(open) {
	let now = SAMPLE_TIME;
	const store = await open(() => now);
	const query = { kind: 'claim', state: 'running', owner: '7', due: true, limit: 9 };
	expect(await store.list(query)).toMatchObject([{ state: 'running' }]);
	expect(await store.read('approval', 'approval-1')).toMatchObject({ state: 'approved' });
	expect(await store.read('session', `\0${'long'.repeat(100)}`)).toMatchObject({ tainted: true });
	expect(await store.transact((tx) => tx.used('refunds'))).toBe('0.3');
	expect(await store.queryAudit({ where: { trace_id: 'trace-1' }, limit: 9 })).toMatchObject([
		{ seq: 2, acting_user: 'Zoë' },
		{ seq: 3, details: { amount: 0.2 } },
	]);

	now += HOUR;
	expect(await store.prune()).toBe(2);
	expect(await store.transact((tx) => tx.used('refunds'))).toBe('0.1');
	await store.transact((tx) => tx.audit(auditEntry({ event: 'verify', outcome: 'succeeded' })));
	expect(await verifyChain(store)).toMatchObject({ ok: true, rows: 4, head: { seq: 5 } });
}
