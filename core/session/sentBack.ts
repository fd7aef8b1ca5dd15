import type { Origin } from '../model/origin';
import type { Finding } from '../model/trace';
import type { SessionMemory } from './types';

const KEPT = 50;
const KEEP_MS = 600_000;

const turnOf = ({ execution, answer }: Origin): string => `${execution} ${answer}`;

export function rememberSentBack(
	memory: SessionMemory,
	keys: string[],
	origin: Origin,
	now: number,
): void {
	const earlier = (memory.sentBack ?? []).filter(({ at }) => now - at < KEEP_MS);
	const fresh = keys.filter((key) => !earlier.some((one) => one.key === key));
	memory.sentBack = [
		...fresh.map((key) => ({ key, turn: turnOf(origin), at: now })),
		...earlier,
	].slice(0, KEPT);
}

/** Calls of one answer were all written before the model heard of the first, so none of them insists. */
export function wasSentBack(
	{ sentBack = [] }: SessionMemory,
	{ key }: Finding,
	origin: Origin,
	now: number,
): boolean {
	return sentBack.some(
		(one) => one.key === key && one.turn !== turnOf(origin) && now - one.at < KEEP_MS,
	);
}
