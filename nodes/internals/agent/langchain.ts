import { isObject, type JsonObject } from '../../../core';
import { refusalForChange, unlessChanged } from '../changes';

interface ZodSchema {
	safeParse(
		value: unknown,
	):
		| { success: true; data: unknown }
		| { success: false; error: { issues: Array<{ path: unknown[]; message: string }> } };
}

/** A LangChain tool, as n8n's tool nodes supply it. */
export interface SuppliedTool {
	name: string;
	description: string;
	schema: ZodSchema | JsonObject;
	/** Runs it on parsed arguments. `invoke` would unwrap arguments that look like a tool call. */
	_call(parsed: unknown): Promise<unknown>;
	/** Its form for hosts that pass one text. */
	asDynamicTool?: unknown;
}

export function isToolkit(supplied: unknown): supplied is { tools: SuppliedTool[] } {
	return Array.isArray((supplied as { tools?: unknown }).tools);
}

export function toolsIn(supplied: unknown): SuppliedTool[] {
	return isToolkit(supplied) ? supplied.tools : [supplied as SuppliedTool];
}

interface LangChain {
	toJsonSchema(schema: SuppliedTool['schema']): JsonObject;
	DynamicTool: new (fields: object) => {
		call(input: string, callbacks: unknown): Promise<unknown>;
	};
}

/** Required only now, so that the other nodes load on a host that does not share this package. */
export function langChain(): LangChain {
	const found = unlessChanged('langChain', () => ({
		/* eslint-disable @typescript-eslint/no-require-imports -- n8n shares its packages through require only */
		toJsonSchema: require('@langchain/core/utils/json_schema').toJsonSchema,
		DynamicTool: require('@langchain/core/tools').DynamicTool,
		/* eslint-enable @typescript-eslint/no-require-imports */
	}));
	if (found?.toJsonSchema && found.DynamicTool) return found;
	throw refusalForChange('langChain');
}

/** The schema that the model would be shown without the guard. */
export function ownSchema({ schema }: SuppliedTool): JsonObject {
	return langChain().toJsonSchema(schema);
}

/** The arguments as the tool's own schema hands them on, or why it does not. */
export function parseFor(
	{ schema }: SuppliedTool,
	args: JsonObject,
	ofAnyType: string[] = [],
): { parsed: unknown } | { argumentMismatch: string } {
	if (typeof schema.safeParse !== 'function') return { parsed: args };
	const untyped = Object.entries(args).filter(
		([name, value]) => ofAnyType.includes(name) && /number|boolean/.test(typeof value),
	);
	const asText = untyped.map(([name, value]) => [name, String(value)]);
	const result = (schema as ZodSchema).safeParse({ ...args, ...Object.fromEntries(asText) });
	// A tool with no schema of its own gives a text.
	if (result.success)
		return {
			parsed: isObject(result.data)
				? { ...result.data, ...Object.fromEntries(untyped) }
				: result.data,
		};
	const issues = result.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`);
	return { argumentMismatch: issues.join('; ') };
}

/**
 * A tool for an agent or MCP server. It checks nothing itself: LangChain's own check would end the
 * run on a bad call, and drop unknown arguments unseen.
 */
export function offeredTool(
	described: { name: string; description: string; schema: JsonObject },
	invoke: (args: unknown) => Promise<unknown>,
): object {
	let schema: object = structuredClone(described.schema);
	return {
		name: described.name,
		description: described.description,
		invoke,
		// A streaming agent calls this one, and learns of the result from LangChain's events.
		async call(args: unknown, callbacks: unknown): Promise<unknown> {
			const { DynamicTool } = langChain();
			const { name, description } = described;
			const traced = new DynamicTool({ name, description, func: () => invoke(args) });
			return await traced.call(JSON.stringify(args), callbacks);
		},
		get schema(): object {
			return schema;
		},
		// n8n replaces it with a Zod schema, which loses keywords. LangChain asks that for this one.
		set schema(zod: { '~standard'?: object }) {
			const jsonSchema = { input: (): JsonObject => structuredClone(described.schema) };
			schema = Object.assign(zod, { '~standard': { ...zod['~standard'], jsonSchema } });
		},
	};
}
