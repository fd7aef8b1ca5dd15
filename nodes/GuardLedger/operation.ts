import type {
	IDataObject,
	IDisplayOptions,
	IExecuteFunctions,
	INodeExecutionData,
	INodeProperties,
} from 'n8n-workflow';
import type { NodeGuard } from '../shared/openGuard';

export interface Request {
	context: IExecuteFunctions;
	guard: NodeGuard;
	index: number;
	/** A parameter, for the item at `index`. */
	read<Value = string>(parameter: string, fallback?: Value): Value;
}

export type Operations = Record<string, (request: Request) => Promise<INodeExecutionData[]>>;

export function asItems(...rows: object[]): INodeExecutionData[] {
	return rows.map((json) => ({ json: json as IDataObject }));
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

/** As many of the rows as Return All and Limit ask for. */
export async function takeRows<Row>(
	{ read }: Request,
	rows: AsyncIterable<Row>,
	describe: (row: Row) => object | Promise<object>,
): Promise<INodeExecutionData[]> {
	const limit = read('returnAll', false) ? Infinity : read('limit', 50);
	const items: INodeExecutionData[] = [];
	for await (const row of rows) {
		if (items.push(...asItems(await describe(row))) >= limit) break;
	}
	return items;
}
