import type { INodeProperties } from 'n8n-workflow';
import { ConfigurationError, Lines, type Call } from '../../core';
import { sendsItemsAtOnce } from '../../n8n';
import type { SetUp } from './setUp';

const DEFAULT = 50;

export const callsAtOnceOption: INodeProperties = {
	displayName: 'Calls at Once',
	name: 'callsAtOnce',
	type: 'number',
	typeOptions: { minValue: 1 },
	noDataExpression: true,
	default: DEFAULT,
	description:
		'The most calls that run side by side, where they would without this node. With 1, each waits for the one before.',
};

export function callsAtOnce({ context }: SetUp): number {
	const bound = Number(context.getNodeParameter('options.callsAtOnce', 0, DEFAULT));
	if (Number.isInteger(bound) && bound >= 1) return bound;
	throw new ConfigurationError(
		'Calls at Once is not a whole number from 1 up',
		'Correct it under Options, or remove it.',
	);
}

/** On the main path, one item's calls keep their order, and so do nodes that take one item at a time. */
export function linesOf({ onMainPath, offered }: SetUp, { tool, origin }: Call): string[] {
	if (!onMainPath) return [];
	const { node } = offered.get(tool)?.attached ?? {};
	const inOrder = node && sendsItemsAtOnce(node) ? [] : ['one at a time'];
	return [`item ${origin?.thread}`, ...inOrder];
}

const twins = new WeakMap<SetUp, Lines>();

/** Of an agent's identical writes the first one runs, however long each takes to be checked. */
export function afterTwins<Result>(
	ready: SetUp,
	tool: string,
	args: unknown,
	work: () => Promise<Result>,
): Promise<Result> {
	if (!ready.offered.get(tool)?.tool.once.claims) return work();
	if (!twins.has(ready)) twins.set(ready, new Lines());
	return twins.get(ready)!.inTurn([JSON.stringify([tool, args])], work);
}
