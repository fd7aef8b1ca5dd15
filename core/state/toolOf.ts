import { StoreError } from '../base/errors';
import type { JsonObject } from '../base/json';
import { RecentCache } from '../base/recentCache';
import type { PolicyAdditions } from '../forms/policyForm';
import type { Call } from '../model/call';
import type { RefusalWithReasons } from '../model/refusal';
import type { Store } from '../model/store';
import { compileRegistry } from '../registry/compileRegistry';
import { findTool } from '../registry/findTool';
import { tighten } from '../registry/tighten';
import type { Registry, Tool } from '../registry/types';
import { checkAgain } from '../schema/checkAgain';
import { argumentsDenial } from './argumentsDenial';
import { loadDocument, saveDocument } from './documents';
import type { ToolSource } from './examineAnswer';
import type { GuardContext } from './guardContext';

const registries = new RecentCache<string, Registry>(32);

/** Makes a registry findable by its hash, here and in every other process. */
export async function keepRegistry(store: Store, registry: Registry): Promise<void> {
	registries.set(registry.hash, registry);
	await saveDocument(store, registry.hash, registry.document);
}

export async function storedRegistry(store: Store, hash: string): Promise<Registry> {
	return (
		registries.get(hash) ??
		registries.set(hash, compileRegistry(await loadDocument<JsonObject>(store, hash)))
	);
}

async function withAdditions(store: Store, tool: Tool, call: Call): Promise<Tool> {
	let tightened = tool;
	for (const hash of call.additions) {
		tightened = tighten(tightened, await loadDocument<PolicyAdditions>(store, hash));
	}
	const { toolId } = call;
	if (toolId === undefined) return tightened;
	// A tool's tallies follow its ID, and not its name.
	const limits = tightened.limits.map((limit) =>
		limit.owner ? { ...limit, owner: toolId } : limit,
	);
	return { ...tightened, limits };
}

/** The tool as it was when the call last passed a gate. */
export async function sealedTool(store: Store, call: Call): Promise<Tool> {
	const tool = (await storedRegistry(store, call.registry.hash)).tools.get(call.tool);
	if (!tool) throw new StoreError(`The stored registry has no tool "${call.tool}"`);
	return await withAdditions(store, tool, call);
}

export type CurrentTool = { call: Call } & ({ tool: Tool } | { denial: RefusalWithReasons });

/** The tool as it is now. If the registry has changed, allowlist and schema are checked again. */
export async function currentTool(guard: GuardContext, call: Call): Promise<CurrentTool> {
	const { credentialId, hash } = call.registry;
	const live = credentialId === undefined ? undefined : await guard.liveRegistry(credentialId);
	if (!live || live.hash === hash) {
		// Only a watched call gets this far with a tool that the registry does not allow.
		const stored = call.watched && (await storedRegistry(guard.store, hash));
		const allowed = stored && findTool(stored, call.tool, call.environment);
		if (allowed && 'refusal' in allowed) return { call, denial: allowed };
		return { call, tool: await sealedTool(guard.store, call) };
	}

	const tool = findTool(live, call.tool, call.environment);
	if ('refusal' in tool) return { call, denial: tool };
	const checked = checkAgain(tool.input, call.arguments, call.defaults);
	if (!checked.ok) return { call, denial: argumentsDenial(checked) };
	await keepRegistry(guard.store, live);
	return {
		call: { ...call, registry: { ...call.registry, hash: live.hash } },
		tool: await withAdditions(guard.store, tool, call),
	};
}

export async function sourceOfTool(store: Store, call: Call): Promise<ToolSource> {
	const { hash: registryHash, document } = await storedRegistry(store, call.registry.hash);
	const additions = call.additions.map((hash) => loadDocument<PolicyAdditions>(store, hash));
	return { registryHash, document, additions: await Promise.all(additions) };
}

export function toolFrom({ registryHash, document, additions }: ToolSource, name: string): Tool {
	const registry = registries.getOrCreate(registryHash, () => compileRegistry(document));
	return additions.reduce((tool, added) => tighten(tool, added), registry.tools.get(name)!);
}
