import { auditEntry } from '../audit/entry';
import { forAudit } from '../text/redact';
import type { GuardContext } from '../state/guardContext';
import { fingerprint, type JsonObject } from '../base/json';

/** A tool as its server offers it now. */
interface OfferedTool {
	name: string;
	description: string;
	schema: JsonObject;
}

/** What was last seen of one tool of an MCP server. */
export interface ListedTool {
	name: string;
	description: string;
	schema: string;
	annotations?: JsonObject;
	/** It was there when the server was first guarded, or the builder has named it since. */
	accepted: boolean;
	gone?: boolean;
}

/** The tools that one node supplies from one server. */
export interface Listing {
	/** Tells this node and server from the workflow's others. */
	source: unknown;
	node: string;
	tools: OfferedTool[];
	namedByBuilder(tool: OfferedTool): boolean;
	/** By the tool's name. It asks the server, so it is called only when the list has changed. */
	annotations(): Promise<Map<string, JsonObject> | undefined>;
}

const onlyReads = ({ annotations }: ListedTool): boolean => annotations?.readOnlyHint === true;

/** A tool that came later, and does not say that it only reads. */
export const isHeldBack = (tool: ListedTool): boolean => !tool.accepted && !onlyReads(tool);

declare module '../model/store' {
	interface Records {
		toolList: { tools: ListedTool[] };
	}
}

function nextList(
	{ tools, namedByBuilder }: Listing,
	known: ListedTool[] | undefined,
	hints?: Map<string, JsonObject>,
): ListedTool[] {
	const earlier = new Map(known?.map((tool) => [tool.name, tool]));
	const listed = tools.map((tool): ListedTool => {
		const before = earlier.get(tool.name);
		const now = { description: fingerprint(tool.description), schema: fingerprint(tool.schema) };
		const same = before?.description === now.description && before.schema === now.schema;
		const annotations = hints?.get(tool.name) ?? (same ? before.annotations : undefined);
		const next = { name: tool.name, ...now, ...(annotations && { annotations }), accepted: true };
		const beganToWrite = before && onlyReads(before) && !onlyReads(next);
		next.accepted = !known || namedByBuilder(tool) || (!!before?.accepted && !beganToWrite);
		return next;
	});
	for (const { name } of tools) earlier.delete(name);
	// Kept, so that a server which drops a tool for a while does not have it held back.
	const gone = [...earlier.values()].map((tool) => ({ ...tool, gone: true }));
	return [...listed, ...gone].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function changeOf(tool: ListedTool, before?: ListedTool): [string, string[]] | undefined {
	if (tool.gone) return before?.gone ? undefined : ['removed', []];
	if (!before || before.gone) return ['added', []];
	const parts = (['description', 'schema'] as const).filter((part) => tool[part] !== before[part]);
	if (parts.length > 0) return ['changed', parts];
	return tool.accepted && !before.accepted ? ['accepted', []] : undefined;
}

/** Compares a server's tools with those last seen, and logs each change once. */
export async function trackTools(guard: GuardContext, listing: Listing): Promise<ListedTool[]> {
	const { store, workflowId, executionId } = guard;
	const id = fingerprint([workflowId, listing.source]);
	const saved = (await store.read('toolList', id))?.tools;
	const next = nextList(listing, saved);
	const unchanged = fingerprint(next) === fingerprint(saved);
	if (unchanged && next.every(({ annotations, gone }) => annotations || gone)) return next;
	const hints = await listing.annotations();
	if (unchanged && !hints) return next;

	return await store.transact(async (tx) => {
		const known = (await tx.get('toolList', id))?.tools;
		const tools = nextList(listing, known, hints);
		tx.put('toolList', id, { tools });
		const log = (outcome: string, tool_name: string, details: JsonObject): void =>
			tx.audit(
				auditEntry({
					event: 'tools',
					outcome,
					tool_name,
					workflow_id: workflowId,
					execution_id: executionId,
					details: forAudit({ node: listing.node, ...details }, []) as JsonObject,
				}),
			);
		if (!known) log('listed', '', { tools: tools.map(({ name }) => name) });
		for (const tool of known ? tools : []) {
			const before = known!.find(({ name }) => name === tool.name);
			const [outcome, parts] = changeOf(tool, before) ?? [];
			if (!outcome) continue;
			const { description = '', schema = {} } =
				listing.tools.find(({ name }) => name === tool.name) ?? {};
			const now = tool.gone ? {} : { heldBack: isHeldBack(tool), description, schema };
			log(outcome, tool.name, {
				...(parts!.length > 0 && { changed: parts }),
				...now,
			} as JsonObject);
		}
		return tools;
	});
}
