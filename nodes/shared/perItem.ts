import type { NodeContext } from './openGuard';

function hasExpression(value: unknown): boolean {
	if (typeof value === 'string') return value.startsWith('=');
	return typeof value === 'object' && value !== null && Object.values(value).some(hasExpression);
}

/** Reads parameters for each item, but only once if none of them is an expression. */
export function perItem<Value>(
	context: NodeContext,
	names: string[],
	read: (itemIndex: number) => Value,
): (itemIndex: number) => Value {
	const raw = names.map((name) => context.getNodeParameter(name, 0, '', { rawExpressions: true }));
	if (hasExpression(raw)) return read;
	const value = read(0);
	return () => value;
}
