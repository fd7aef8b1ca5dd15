import { fingerprint } from '../core';
import type { GraphNode } from './graph';

/** Names where a node sends its calls, so that a copy of it in another workflow is recognized. */
export function serviceOf({ type, parameters = {}, credentials = {} }: GraphNode): string {
	const { url, method, resource, operation } = parameters;
	const accounts = Object.values(credentials).map(({ id }) => id ?? '');
	// A resource locator picks the sheet, the table, the channel or the workflow.
	const picked = Object.values(parameters).flatMap((value) => {
		const { __rl: isLocator, value: id } = (value ?? {}) as { __rl?: boolean; value?: unknown };
		return isLocator ? [id ?? ''] : [];
	});
	const target = url ? [method ?? '', url] : [resource ?? '', operation ?? '', picked];
	// With nothing that says where, as for code, only the very same node is the same service.
	const isPlaced = Boolean(url) || picked.length > 0;
	return fingerprint([type.replace(/Tool$/, ''), accounts.sort(), isPlaced ? target : parameters]);
}
