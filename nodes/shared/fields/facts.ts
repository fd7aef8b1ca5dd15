import type { IExecuteFunctions, INodeProperties } from 'n8n-workflow';
import {
	readFacts,
	readGrants,
	type CallerFields,
	type Grants,
	type JsonObject,
} from '../../../core';
import { GATES, kindOf } from '../../../n8n';
import { NodeRuns } from '../NodeRuns';
import type { NodeContext } from '../openGuard';
import { perItem } from '../perItem';
import { grantFields } from './caller';

export function namedValuesField(
	field: Pick<INodeProperties, 'displayName' | 'name' | 'description' | 'placeholder'>,
): INodeProperties {
	const values: INodeProperties[] = [
		{
			displayName: 'Name',
			name: 'name',
			type: 'string',
			noDataExpression: true,
			default: '',
			placeholder: 'e.g. order',
		},
		{
			displayName: 'Value',
			name: 'value',
			type: 'string',
			default: '',
			placeholder: 'e.g. {{ $json }}',
		},
	];
	return {
		...field,
		type: 'fixedCollection',
		typeOptions: {
			multipleValues: true,
			fixedCollection: { itemTitle: '={{ $collection.item.value.name }}' },
		},
		default: {},
		options: [{ displayName: 'Entry', name: 'values', values }],
	};
}

export function namedValuesReader(
	context: NodeContext,
	name: string,
): (itemIndex: number) => JsonObject {
	return perItem(context, [name], (itemIndex) =>
		readFacts(
			context.getNodeParameter(`${name}.values`, itemIndex, []) as Parameters<typeof readFacts>[0],
		),
	);
}

export const refreshCallerField: INodeProperties = {
	displayName: 'Refresh Caller',
	name: 'refreshCaller',
	type: 'collection',
	placeholder: 'Add Field',
	default: {},
	description: 'Replaces what the caller was granted with what a lookup says now',
	options: grantFields,
};

interface LookedUp {
	facts: JsonObject;
	sought: string[];
	grants: Grants;
}

/** An allowed call often comes straight from Policy Check, while the mapping is for approved ones. */
function metNoLookup(nodeRuns: NodeRuns, index: number): boolean {
	const { calls, path } = nodeRuns.trace(index);
	return calls.length > 0 && path.every(({ node }) => kindOf(nodeRuns.nodes.get(node)!) === 'flow');
}

/** What the node was told about a call: its `facts`, and the grants under Options. */
export function lookupReader(context: IExecuteFunctions): (itemIndex: number) => LookedUp {
	const facts = namedValuesReader(context, 'facts');
	const grants = perItem(context, ['options.refreshCaller'], (itemIndex) =>
		readGrants(context.getNodeParameter('options.refreshCaller', itemIndex, {}) as CallerFields),
	);
	const mapped = context.getNodeParameter('facts.values', 0, [], { rawExpressions: true });
	const sought = (mapped as Array<{ name: string }>).map(({ name }) => name.trim());
	// Expressions are the dearest part of a gate, so each item's are worked out once.
	const read: LookedUp[] = [];
	let nodeRuns: NodeRuns | undefined;
	function readAt(index: number): LookedUp {
		const found = facts(index);
		const lacksOne = sought.some((name) => !Object.hasOwn(found, name));
		const keeps = lacksOne && metNoLookup((nodeRuns ??= new NodeRuns(context, GATES)), index);
		return { facts: found, sought: keeps ? [] : sought, grants: grants(index) };
	}
	return (index) => (read[index] ??= readAt(index));
}
