import { once } from 'node:events';
import { auditEntry } from '../../core/audit/entry';
import { openStore } from '../../stores/openStore';

const entry = auditEntry({ event: 'execute', outcome: 'claimed' });

/** What another process does to a store. None of them closes it. */
const tasks = {
	async race(store) {
		process.send('open');
		await once(process, 'message');
		const claim = () =>
			store.transact(async (tx) => {
				tx.audit(entry);
				if (await tx.get('claim', 'contested')) return false;
				tx.put('claim', 'contested', { pid: process.pid });
				return true;
			});
		const claims = await Promise.all(Array.from({ length: 5 }, claim));
		let spent = 0;
		for (let turn = 0; turn < 25; turn++) {
			spent += await store.transact(async (tx) => {
				tx.audit(entry);
				if (Number(await tx.used('shared')) >= 60) return 0;
				await tx.spend({ counter: 'shared', ref: `${process.pid}-${turn}`, amount: '1' });
				return 1;
			});
		}
		const result = { wins: claims.filter(Boolean).length, spent, secret: store.secret.toString() };
		process.send(result, () => process.disconnect());
	},

	async write(store) {
		for (;;) {
			const count = await store.transact(async (tx) => {
				const next = Number(await tx.used('count')) + 1;
				await tx.spend({ counter: 'count', ref: `${next}`, amount: '1' });
				tx.put('document', 'count', { count: next });
				tx.audit(entry);
				return next;
			});
			if (count >= 50) process.send(count);
		}
	},

	hold: (store) =>
		store.transact(
			async (tx) => {
				tx.put('claim', 'held', {});
				process.send('holding');
				await once(process, 'message');
			},
			{ alone: true },
		),
};

process.send('started');
void once(process, 'message').then(async ([{ task, place }]) =>
	tasks[task](await openStore(place)),
);
