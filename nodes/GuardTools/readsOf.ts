import { createHash } from 'node:crypto';
import type { IBinaryData } from 'n8n-workflow';
import { fingerprint, valueAt, type Json } from '../../core';
import { itemReads } from '../../n8n';
import type { NodeContext } from '../shared/openGuard';
import type { SetUp } from './setUp';

async function digestOf({ helpers }: NodeContext, { id, data }: IBinaryData): Promise<string> {
	const digest = createHash('sha256');
	if (!id) return digest.update(data, 'base64').digest('hex');
	for await (const chunk of await helpers.getBinaryStream(id)) digest.update(chunk);
	return digest.digest('hex');
}

function valueOf(context: NodeContext, expression: string, item: number): unknown {
	try {
		return context.evaluateExpression(`{{ ${expression} }}`, item);
	} catch {
		// It may be in a branch that this call does not take. If not, the tool fails on it too.
		return null;
	}
}

/** A hash of what a tool would read of the workflow's data for one item, which is part of its call. */
export async function readsOf(
	{ context, offered, items }: SetUp,
	name: string,
	index: number,
): Promise<string | undefined> {
	const { attached } = offered.get(name) ?? {};
	if (!attached) return undefined;
	const { paths, expressions, files, names } = itemReads(attached.node);
	const { json = {}, binary = {} } = items[index] ?? {};
	const read: unknown[] = [
		...paths.map((path) => valueAt(json as Json, path) ?? null),
		...expressions.map((expression) => valueOf(context, expression, index)),
	];
	for (const [field, file] of Object.entries(binary)) {
		if (files || names.has(field)) read.push([file.fileName, await digestOf(context, file)]);
	}
	return read.length > 0 ? fingerprint(JSON.stringify(read)).slice(0, 24) : undefined;
}
