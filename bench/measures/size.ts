import type { Json } from '../../core/base/json';
import type { RuleInput } from '../../core/expression/types';
import { loadRegistry } from '../../core/registry/loadRegistry';
import { inspectResult } from '../../core/results/inspectResult';
import { plantedInstructions } from '../../demo/plantedInstructions';
import { placeOrders } from '../chain';
import { allocatedMegabytes, compare, milliseconds, type Measure } from '../measure';
import { oneCall } from '../oneCall';
import { orderRegistry } from '../orderExample';
import { newStore } from '../stores';

const READINGS = [
	['time', 'ms', milliseconds],
	['memory', 'MB', allocatedMegabytes],
] as const;

function repeated(unit: string): (bytes: number) => Json {
	return (bytes) => unit.repeat(bytes / Buffer.byteLength(unit));
}

/** Two ordinary results, and then texts made to slow a pattern down. */
export const RESULTS: Record<string, (bytes: number) => Json> = {
	prose: repeated('Returns are free within 30 days: write to help@shop.example.\n'),
	records: (bytes) =>
		Array.from({ length: bytes / 52 }, (_, id) => ({ id, tenant: 'acme', note: `Order ${id}` })),
	instructions: repeated(`${plantedInstructions[0].text}\n`),
	'open tags': repeated('<div hidden><script <a '),
	'secret openings': repeated('eyJ-sk-a://b:SG.Bearer 4242 '),
	'one word': repeated('a'),
	'combining marks': repeated('\u0301\u0316'),
	'invisible characters': repeated('a\u200B'),
};

/** The small job is read ten times over, so that both sides meet the garbage collector alike. */
async function* tenfold(
	name: string,
	rounds: number,
	large: () => unknown,
	small: () => unknown,
): AsyncIterable<Measure> {
	const tenSmall = async (): Promise<void> => {
		for (let i = 0; i < 10; i++) await small();
	};
	for (const [what, unit, read] of READINGS) {
		yield await compare({
			name: `${name}: ${what}`,
			target: { atMost: 12 },
			subject: () => read(large),
			against: async () => (await read(tenSmall)) / 10,
			unit,
			rounds: what === 'time' ? rounds : 1,
		});
	}
}

export async function* items(): AsyncIterable<Measure> {
	await using opened = await newStore('embedded');
	const registry = orderRegistry();
	const batch = (count: number) => (): unknown => placeOrders(opened.store, registry, count);
	yield* tenfold('10,000 items against 1,000', 5, batch(10_000), batch(1000));
}

export async function* results(): AsyncIterable<Measure> {
	const [tool] = loadRegistry(
		'tools: { find: { class: 3, input: { type: object } } }',
	).tools.values();
	const ruleInput = { caller: { tenant: 'acme' }, now: 0 } as RuleInput;
	for (const [kind, make] of Object.entries(RESULTS)) {
		const inspect = (body: Json) => (): unknown =>
			inspectResult(tool, { body, ruleInput, inputHash: '', overlapped: false });
		const name = `A 1 MB result against 100 kB, of ${kind}`;
		yield* tenfold(name, 15, inspect(make(1_000_000)), inspect(make(100_000)));
	}
}

export async function* texts(): AsyncIterable<Measure> {
	await using opened = await newStore('embedded');
	for (const kind of ['prose', 'combining marks']) {
		const send = (text: Json) => (): unknown => oneCall(opened.store, { args: { text } });
		const name = `Arguments of 1 MB against 100 kB, of ${kind}`;
		yield* tenfold(name, 5, send(RESULTS[kind](1_000_000)), send(RESULTS[kind](100_000)));
	}
}

/** Each call's result names something new, which the session has to remember. */
export async function* sessions(): AsyncIterable<Measure> {
	await using opened = await newStore('embedded');
	const converse = (calls: number) => async (): Promise<void> => {
		const session = crypto.randomUUID();
		for (let i = 0; i < calls; i++) {
			const [userMessage, returned] = [
				`Mail user${i}@shop.example`,
				`[{"id":"ORD-${100_000 + i}"}]`,
			];
			await oneCall(opened.store, { session, userMessage, returned });
		}
	};
	yield* tenfold('A session of 500 calls against 50', 3, converse(500), converse(50));
}
