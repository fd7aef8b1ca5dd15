import type { Store } from '../../core/model/store';
import { placeOrders } from '../chain';
import { longestBlock, type Measure } from '../measure';
import { oneCall } from '../oneCall';
import { orderRegistry } from '../orderExample';
import { newStore } from '../stores';
import { RESULTS } from './size';

type Jobs = Record<string, () => (store: Store) => Promise<unknown>>;

function results(bytes: number, kinds: string[]): Jobs {
	const job =
		(kind: string): Jobs[string] =>
		() => {
			const returned = JSON.stringify([{ body: RESULTS[kind](bytes) }]);
			return (store) => oneCall(store, { returned });
		};
	return Object.fromEntries(kinds.map((kind) => [kind, job(kind)]));
}

function texts(call: (text: string) => Parameters<typeof oneCall>[1]): Jobs {
	const job =
		(kind: string): Jobs[string] =>
		() => {
			const given = call(RESULTS[kind](1_000_000) as string);
			return (store) => oneCall(store, given);
		};
	return Object.fromEntries(['prose', 'combining marks'].map((kind) => [kind, job(kind)]));
}

/** Each job makes its input first, which is not timed. */
const INPUTS: Record<string, Jobs> = {
	'10,000 calls at once': {
		'all steps': () => (store) => placeOrders(store, orderRegistry(), 10_000),
	},
	'arguments of 1 MB': texts((text) => ({ args: { text } })),
	"a user's message of 1 MB": texts((userMessage) => ({ userMessage })),
	'a result of 5 MB': results(5_000_000, ['prose', 'records', 'open tags', 'combining marks']),
	'a result of 16 MB': results(15_500_000, ['prose', 'records']),
};

export async function* eventLoop(): AsyncIterable<Measure> {
	await using opened = await newStore('embedded');
	await oneCall(opened.store, {});
	for (const [input, jobs] of Object.entries(INPUTS)) {
		const blocks: Array<[string, number]> = [];
		for (const [kind, prepare] of Object.entries(jobs)) {
			const job = prepare();
			const readings: number[] = [];
			for (let i = 0; i < 3; i++) readings.push(await longestBlock(() => job(opened.store)));
			blocks.push([kind, readings.toSorted((a, b) => a - b)[1]]);
		}
		yield {
			name: `Longest block of the event loop by ${input}`,
			value: Math.max(...blocks.map(([, ms]) => ms)),
			unit: ' ms',
			target: { atMost: 100 },
			detail: blocks.map(([kind, ms]) => `${ms.toFixed(0)} for ${kind}`).join('; '),
		};
	}
}
