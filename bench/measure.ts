import { clearInterval, setInterval } from 'node:timers';
import { setTimeout } from 'node:timers/promises';
import { GCProfiler, getHeapStatistics } from 'node:v8';

export interface Measure {
	name: string;
	value: number;
	unit: '×' | ' kB' | ' MB' | ' ms';
	/** Absent for a reading that is only shown. */
	target?: { atMost: number } | { atLeast: number };
	/** The two figures that were compared. */
	detail: string;
}

export type Benchmark = () => AsyncIterable<Measure>;

export function isMet({ value, target }: Measure): boolean {
	if (!target) return true;
	return 'atMost' in target ? value <= target.atMost : value >= target.atLeast;
}

export function median(values: number[]): number {
	return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export async function milliseconds(work: () => unknown): Promise<number> {
	const start = performance.now();
	await work();
	return performance.now() - start;
}

/** Every byte that the work takes on the heap, whether or not it is freed. A peak would show only when the collector ran. */
export async function allocatedMegabytes(work: () => unknown): Promise<number> {
	const profiler = new GCProfiler();
	const before = getHeapStatistics().used_heap_size;
	profiler.start();
	await work();
	let bytes = getHeapStatistics().used_heap_size - before;
	for (const { beforeGC, afterGC } of profiler.stop().statistics) {
		bytes += beforeGC.heapStatistics.usedHeapSize - afterGC.heapStatistics.usedHeapSize;
	}
	return bytes / 1e6;
}

export interface Comparison {
	name: string;
	target?: Measure['target'];
	/** Each gives one reading. The measure is `subject` over `against`. */
	subject: () => Promise<number>;
	against: () => Promise<number>;
	unit: string;
	rounds: number;
}

/** Takes readings in pairs, each side first in turn, after one pair to warm up. */
export async function compare(comparison: Comparison): Promise<Measure> {
	const { name, target, subject, against, unit, rounds } = comparison;
	const pairs: Array<[number, number]> = [];
	for (let round = 0; round <= rounds; round++) {
		const early = round % 2 === 0 ? await against() : undefined;
		const reading = await subject();
		pairs.push([reading, early ?? (await against())]);
	}
	pairs.shift();
	const [ours, theirs] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
	const shown = (reading: number): number => Number(reading.toPrecision(3));
	return {
		name,
		target,
		value: median(pairs.map(([a, b]) => a / b)),
		unit: '×',
		detail: `${shown(ours)} against ${shown(theirs)} ${unit}`,
	};
}

/** Runs `work` `total` times, `atOnce` at a time, and gives how many ended in a second. */
export async function perSecond(
	total: number,
	atOnce: number,
	work: () => Promise<unknown>,
): Promise<number> {
	let started = 0;
	const caller = async (): Promise<void> => {
		while (started++ < total) await work();
	};
	const took = await milliseconds(() => Promise.all(Array.from({ length: atOnce }, caller)));
	return (total / took) * 1000;
}

/** The longest that a timer had to wait while the job ran. */
export async function longestBlock(job: () => Promise<unknown>): Promise<number> {
	let [last, longest] = [performance.now(), 0];
	const timer = setInterval(() => {
		longest = Math.max(longest, performance.now() - last);
		last = performance.now();
	}, 1);
	await job();
	await setTimeout(2);
	clearInterval(timer);
	return longest;
}
