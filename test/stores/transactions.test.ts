import * as fc from 'fast-check';
import { auditEntry } from '../../core/audit/entry';
import { verifyChain } from '../../core/audit/verifyChain';
import { StoreError } from '../../core/base/errors';
import { KINDS, runSql, useBackends } from './backends';

const backends = useBackends();
const entry = auditEntry({ event: 'execute', outcome: 'claimed' });

describe.each(KINDS)('%s store', (kind) => {
	let place, store, now;
	beforeEach(async () => {
		now = 1_000;
		place = backends.place(kind);
		store = await backends.open(place, () => now);
	});
	const ids = async (query) =>
		(await store.list({ kind: 'claim', limit: 100, ...query })).map((record) => record.id);
	const put = (id, index?) => store.transact((tx) => tx.put('claim', id, { id }, index));

	describe('transactions', () => {
		test('see their own writes as copies, which nobody else sees before the commit', async () => {
			await store.transact(async (tx) => {
				const record = { state: 'running' };
				tx.put('claim', 'a', record);
				record.state = 'changed';
				(await tx.get('claim', 'a')).state = 'changed';
				expect(await tx.get('claim', 'a')).toEqual({ state: 'running' });
				expect(await tx.get('approval', 'a')).toBeUndefined();
				expect(await store.read('claim', 'a')).toBeUndefined();
			});
			expect(await store.read('claim', 'a')).toEqual({ state: 'running' });
		});

		test('share a commit when they wait together', async () => {
			const ticking = await backends.open(place, () => now++);
			const times = await Promise.all([1, 2, 3].map(() => ticking.transact((tx) => tx.now)));
			expect(times).toEqual([1_000, 1_000, 1_000]);
		});

		test('keep nothing of work that throws, and tell only its caller', async () => {
			const error = new TypeError('mine');
			const write = (id, fails) =>
				store.transact(async (tx) => {
					tx.put('claim', id, { id });
					tx.put('document', 'list', {
						ids: [...((await tx.get('document', 'list'))?.ids ?? []), id],
					});
					await tx.spend({ counter: 'c', ref: id, amount: '1' });
					tx.audit({ ...entry, call_id: id });
					if (fails) throw error;
				});
			const results = await Promise.allSettled([write('a', 0), write('b', 1), write('c', 0)]);

			expect(results.map((result) => result.reason)).toEqual([undefined, error, undefined]);
			expect(await ids({})).toEqual(['a', 'c']);
			expect(await store.read('document', 'list')).toEqual({ ids: ['a', 'c'] });
			expect(await store.transact((tx) => tx.used('c'))).toBe('2');
			expect((await store.queryAudit({ limit: 9 })).map((row) => row.call_id)).toEqual(['a', 'c']);
		});

		test('refuse a bad time or amount without failing the group', async () => {
			const results = await Promise.allSettled([
				put('a', { dueAt: NaN }),
				store.transact((tx) => tx.spend({ counter: 'c', ref: 'r', amount: 'ten' })),
				put('b', { dueAt: 0.5, pruneAt: Infinity }),
			]);
			expect(results.map((it) => it.reason?.name)).toEqual(['RangeError', 'RangeError', undefined]);
			expect(await ids({})).toEqual(['b']);
		});

		test('cannot be written to once they have ended', async () => {
			let straggler;
			const leaked = await store.transact((tx) => tx);
			expect(() => leaked.put('claim', 'a', {})).toThrow(StoreError);
			const failing = store.transact((tx) => {
				straggler = tx.spend({ counter: 'c', ref: 'r', amount: '1' }).catch(() => {});
				throw new Error('early');
			});
			await Promise.allSettled([failing, store.transact(() => straggler)]);
			expect(await store.transact((tx) => tx.used('c'))).toBe('0');
		});

		test('all fail when their commit does, and the store goes on', async () => {
			await runSql(
				place,
				kind === 'embedded'
					? "INSERT INTO audit VALUES (2, 0, '', '', '')"
					: 'ALTER TABLE pending ADD CHECK (id <> 2)',
			);
			const audit = () => store.transact((tx) => tx.audit(entry));
			const results = await Promise.allSettled([put('a'), audit(), audit()]);
			expect(results.map((result) => result.reason instanceof StoreError)).toEqual([
				true,
				true,
				true,
			]);
			await put('b');
			expect(await ids({})).toEqual(['b']);
			expect((await store.auditBounds()).head.seq).toBe(0);
		});

		test('finish before the store closes, and are refused after', async () => {
			await Promise.all([put('a'), store.close()]);
			await expect(put('b')).rejects.toThrow(StoreError);
			await expect(store.read('claim', 'a')).rejects.toThrow(StoreError);
			store = await backends.open(place);
			expect(await ids({})).toEqual(['a']);
		});

		test('stop once a newer version has migrated the store', async () => {
			await runSql(place, 'UPDATE meta SET format = 99');
			await expect(put('a')).rejects.toThrow(/format 99/);
			await expect(backends.open(place)).rejects.toThrow(/format 99.*Update/);
		});
	});

	describe('records', () => {
		test('are listed by state, owner and due time, in pages', async () => {
			await put('c', { state: 'running', owner: '1', dueAt: 1_000 });
			await put('a', { state: 'running', owner: '2', dueAt: 1_001 });
			await put('B', { state: 'running', owner: '1', dueAt: 5 });
			await put('B', { state: 'done' });
			await store.transact((tx) =>
				tx.put('document', 'x', { id: 'x' }, { state: 'running', dueAt: 1 }),
			);

			expect(await ids({ limit: 2 })).toEqual(['B', 'a']);
			expect(await ids({ cursor: 'a' })).toEqual(['c']);
			expect(await ids({ state: 'running' })).toEqual(['a', 'c']);
			expect(await ids({ owner: '1' })).toEqual(['c']);
			expect(await ids({ due: true })).toEqual(['c']);
			now++;
			expect(await ids({ due: true, state: 'running', owner: '2' })).toEqual(['a']);
		});

		test('are listed whole and in order, however large', async () => {
			const records = [9, 500_000, 9].map((size, n) => ({ id: `${n}`, text: 'é'.repeat(size) }));
			await store.transact((tx) =>
				records.forEach((one) => tx.put('claim', one.id, one, { dueAt: 1 })),
			);
			for (const due of [false, true])
				expect(await store.list({ kind: 'claim', due, limit: 9 })).toEqual(records);
		});

		test('and spends are pruned when their time is up, and no others', async () => {
			await store.transact(async (tx) => {
				for (let n = 0; n < 600; n++) {
					tx.put('claim', `old-${n}`, {}, { pruneAt: 2_000 });
					await tx.spend({ counter: `c${n}`, ref: 'r', amount: '1', expiresAt: 2_000 });
				}
				await tx.spend({ counter: 'c0', ref: 'lifetime', amount: '5' });
			});
			await Promise.all([
				put('later', { pruneAt: 2_001 }),
				put('never'),
				put('renewed', { pruneAt: 1 }),
			]);
			now = 2_000;
			const [, removed] = await Promise.all([put('renewed'), store.prune()]);

			expect(removed).toBe(1_200);
			expect(await ids({})).toEqual(['later', 'never', 'renewed']);
			expect(await runSql(place, 'SELECT * FROM counters')).toEqual([
				{ counter: 'c0', total: '5' },
			]);
			expect(await runSql(place, 'SELECT ref FROM spends')).toEqual([{ ref: 'lifetime' }]);
		});

		test('any text is stored, kept apart from its look-alikes, and found again', async () => {
			const long = (await fc.sample(fc.uuid(), { seed: 1, numRuns: 2_000 })).join('');
			const texts = [
				...new Set([
					...[
						'',
						'\0',
						'\\u0000',
						'\ud800',
						'\ud801',
						'\ufffd',
						'\n',
						'\t',
						'NULL',
						"'; --",
						'?@$1',
					],
					...[`${long}a`, `${long}b`, '\0'.repeat(300), '😀'.repeat(128), '漢'.repeat(256)],
					...(await fc.sample(fc.string({ unit: 'binary' }), { seed: 2, numRuns: 30 })),
				]),
			];
			const write = (text) =>
				store.transact(async (tx) => {
					tx.put('claim', text, { id: text }, { state: text, owner: text });
					await tx.spend({ counter: text, ref: text, amount: '1' });
					tx.audit({ ...entry, trace_id: text, tool_name: text, details: { [text]: text } });
				});
			await write(texts[0]);
			await Promise.all(texts.slice(1).map(write));

			const paged = [];
			for (const text of texts) {
				expect(await store.read('claim', text)).toEqual({ id: text });
				expect(await ids({ state: text, owner: text })).toEqual([text]);
				for (const where of [{ trace_id: text }, { tool_name: text }]) {
					const rows = await store.queryAudit({ where, limit: 9 });
					expect(rows.map((row) => row.details)).toEqual([{ [text]: text }]);
				}
				const totals = await store.transact(
					async (tx) => [await tx.used(text), await tx.giveBack(text, text), await tx.used(text)],
					{ counters: [text] },
				);
				expect(totals).toEqual(['1', undefined, '0']);
				paged.push(...(await ids({ cursor: paged.at(-1), limit: 1 })));
			}
			expect(paged.sort()).toEqual([...texts].sort());
			expect(await verifyChain(store)).toMatchObject({ ok: true, rows: texts.length });
		});
	});

	describe('counters', () => {
		test('add exactly, and find when a long window frees up', async () => {
			await store.transact(async (tx) => {
				for (let n = 1; n <= 300; n++) {
					await tx.spend({ counter: 'c', ref: `${n}`, amount: '0.1', expiresAt: 2_000 + n });
				}
			});
			const answers = await store.transact((tx) =>
				Promise.all([
					tx.used('c'),
					...['30', '28.4', '0.3', '-1'].map((to) => tx.fallsTo('c', to)),
				]),
			);
			expect(answers).toEqual(['30', 1_000, 2_016, 2_297, undefined]);
		});

		test('agree with a plain list of spends, whatever is grouped or thrown away', async () => {
			const step = fc.record({
				action: fc.constantFrom('spend', 'spend', 'giveBack'),
				ref: fc.nat(30).map(String),
				amount: fc.nat(9),
				life: fc.option(fc.nat(60), { nil: undefined, freq: 20 }),
			});
			const turn = fc.record({ steps: fc.array(step, { maxLength: 6 }), fails: fc.boolean() });
			const groups = await fc.sample(fc.array(turn, { maxLength: 5 }), { seed: 3, numRuns: 120 });
			let kept = [];
			const sum = (spends) => spends.reduce((total, spend) => total + spend.amount, 0);
			const discard = new Error('discard');
			const take = async (tx, { steps, fails }) => {
				let spends = kept;
				for (const { action, ref, amount, life } of steps) {
					const expiresAt = now + (life ?? Infinity);
					if (action === 'spend') {
						await tx.spend({
							counter: 'c',
							ref,
							amount: `${amount}`,
							expiresAt: life === undefined ? life : expiresAt,
						});
						spends = [...spends, { ref, amount, expiresAt }];
					} else {
						await tx.giveBack('c', ref);
						spends = spends.filter((spend) => spend.ref !== ref);
					}
					const usedAt = (time) => sum(spends.filter((spend) => spend.expiresAt > time));
					const target = amount * 8;
					const times = Array.from({ length: 61 }, (_, offset) => now + offset);
					expect(await tx.used('c')).toBe(`${usedAt(now)}`);
					expect(await tx.fallsTo('c', `${target}`)).toBe(
						times.find((time) => usedAt(time) <= target),
					);
				}
				if (fails) throw discard;
				kept = spends;
			};
			for (const turns of groups) {
				now += 2;
				const results = await Promise.allSettled(
					turns.map((it) => store.transact((tx) => take(tx, it))),
				);
				expect(results.map((it) => it.reason)).toEqual(
					turns.map((it) => (it.fails ? discard : undefined)),
				);
			}
		});
	});
});
