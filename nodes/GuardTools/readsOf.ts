import { createHash } from 'node:crypto';
import type { IBinaryData } from 'n8n-workflow';
import { fingerprint, valueAt, visibleCall, type Call, type Json } from '../../core';
import { argumentNames, itemReads, serviceOf } from '../../n8n';
import type { NodeContext } from '../shared/openGuard';
import type { Attached } from './attachments';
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

/** A hash of what an attached node would read of the workflow's data for one item. */
export async function itemDigest(
	{ context, items }: SetUp,
	attached: Attached,
	index: number,
): Promise<string | undefined> {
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

/** What a tool reads of its item is part of its call. */
export async function readsOf(
	ready: SetUp,
	name: string,
	index: number,
): Promise<string | undefined> {
	const { attached } = ready.offered.get(name) ?? {};
	return attached && (await itemDigest(ready, attached, index));
}

/** Equal for calls for which a lookup would ask its service the same thing. */
export async function recordName(
	ready: SetUp,
	lookup: Attached,
	call: Call,
	index: number,
): Promise<string> {
	const shown = visibleCall(call);
	const taken = [
		...argumentNames(lookup.schema).map((name) => call.arguments[name]),
		...itemReads(lookup.node).callPaths.map((path) => valueAt(shown, path)),
	];
	const asked = taken.map((value) => (typeof value === 'number' ? String(value) : (value ?? null)));
	return fingerprint([
		serviceOf(lookup.node),
		asked,
		(await itemDigest(ready, lookup, index)) ?? '',
	]);
}
