import type {
	IDataObject,
	IDisplayOptions,
	IExecuteFunctions,
	INodeExecutionData,
	INodeProperties,
} from 'n8n-workflow';
import { ConfigurationError, type JsonObject } from '../../core';
import type { NodeGuard } from '../shared/openGuard';

export interface Request {
	context: IExecuteFunctions;
	guard: NodeGuard;
	index: number;
	/** A parameter, for the item at `index`. */
	read<Value = string>(parameter: string, fallback?: Value): Value;
	/** The same as trimmed text, whatever an expression gave. */
	text(parameter: string): string;
}

export type Operations = Record<string, (request: Request) => Promise<INodeExecutionData[]>>;

export function asItems(...rows: object[]): INodeExecutionData[] {
	return rows.map((json) => ({ json: json as IDataObject }));
}

/** An action that was not taken must not look like one that was. */
export function unlessRefused(answer: JsonObject): JsonObject {
	if (answer.problem) throw new ConfigurationError(String(answer.problem), 'Nothing was changed.');
	return answer;
}

export function shownFor(resource: string, ...operation: string[]): IDisplayOptions {
	return {
		show: operation.length > 0 ? { resource: [resource], operation } : { resource: [resource] },
	};
}

export function limitFields({ show }: IDisplayOptions): INodeProperties[] {
	return [
		{
			displayName: 'Return All',
			name: 'returnAll',
			type: 'boolean',
			default: false,
			description: 'Whether to return all results or only up to a given limit',
			displayOptions: { show },
		},
		{
			displayName: 'Limit',
			name: 'limit',
			type: 'number',
			typeOptions: { minValue: 1 },
			default: 50,
			description: 'Max number of results to return',
			displayOptions: { show: { ...show, returnAll: [false] } },
		},
	];
}

/** Who made a change by hand, and why, for the audit log. */
export function accountFields(displayOptions: IDisplayOptions): INodeProperties[] {
	return [
		{
			displayName: 'By',
			name: 'by',
			type: 'string',
			default: '',
			description: 'Who decided this, for the audit log',
			displayOptions,
		},
		{ displayName: 'Reason', name: 'reason', type: 'string', default: '', displayOptions },
	];
}

/** A filter that is empty matches what is empty: an expression that failed must not match all. */
export function filtersOf({ read }: Request): Record<string, string | undefined> {
	const filters = Object.entries(read<Record<string, unknown>>('filters', {}));
	return Object.fromEntries(filters.map(([name, value]) => [name, asText(value)]));
}

export function asText(value: unknown): string {
	return value instanceof Date ? value.toISOString() : String(value ?? '').trim();
}

export function limitOf({ read }: Request): number {
	if (read('returnAll', false)) return Infinity;
	const limit = Number(read<unknown>('limit', 50));
	if (Number.isInteger(limit) && limit >= 1) return limit;
	throw new ConfigurationError(
		'Limit is not a whole number of 1 or more',
		'Correct it, or turn on Return All.',
	);
}

/** As many of the rows as Return All and Limit ask for. */
export async function takeRows<Row>(
	request: Request,
	rows: AsyncIterable<Row>,
	describe: (row: Row) => object | Promise<object>,
): Promise<INodeExecutionData[]> {
	const limit = limitOf(request);
	const items: INodeExecutionData[] = [];
	for await (const row of rows) {
		if (items.push(...asItems(await describe(row))) >= limit) break;
	}
	return items;
}
