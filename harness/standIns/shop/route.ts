import type { JsonObject } from '../../../core/base/json';
import type { Fault } from './faults';
import type { Effect } from './shopData';

export interface RouteInput {
	/** The path's second segment. */
	id: string;
	query: Record<string, string | undefined>;
	body: JsonObject;
}

/** A write that is worked out, and has not happened yet. */
export interface Write {
	/** The order or customer that scripted faults are looked up by. */
	target?: string;
	effect: Omit<Effect, 'request' | 'idempotencyKey'>;
	/** Makes the change, wrongly if a fault says so, and may correct `effect` to match. */
	commit?(fault?: Fault): void;
}

export type ReadRoutes = Record<string, (input: RouteInput) => object>;
export type WriteRoutes = Record<string, (input: RouteInput) => Write>;

export class HttpError extends Error {
	constructor(
		readonly status: number,
		message: string,
	) {
		super(message);
	}
}

export function found<T>(record: T | undefined): T {
	if (record === undefined) throw new HttpError(404, 'Not found');
	return record;
}
