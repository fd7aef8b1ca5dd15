import type { IDataObject, INodeExecutionData } from 'n8n-workflow';
import type { JsonObject } from '../../core';

/** A node may pass its input's fields on beside its own. What was there before is not its result. */
export function ownFields({ json, error }: INodeExecutionData, before: IDataObject): JsonObject {
	const failure = json.error ?? error;
	// Spread, because the JSON form of n8n's errors leaves out the status code.
	if (failure instanceof Error)
		return { error: { ...failure, message: failure.message } as JsonObject };
	if (json.toolCall === undefined) return json as JsonObject;
	const own = Object.entries(json).filter(
		([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
	);
	// With nothing of its own, the node is off or has failed, which the call left on it shows.
	return (own.length > 0 ? Object.fromEntries(own) : json) as JsonObject;
}
