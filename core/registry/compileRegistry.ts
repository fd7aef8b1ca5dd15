import { fingerprint, type JsonObject } from '../base/json';
import { DEFAULT_SIZE_LIMITS, type SizeLimits } from '../proposal/types';
import { RecentCache } from '../base/recentCache';
import { compileTool, type RegistryContext } from './compileTool';
import { gapsOf } from './coverage';
import { Entry } from '../settings/entry';
import { KEYS } from './keys';
import { MAX_BYTES } from './readSettings';
import { SharedPolicy } from '../settings/sharedPolicy';
import type { Registry, Tool } from './types';

const byHash = new RecentCache<string, Registry>(32);
const byDocument = new WeakMap<JsonObject, Registry>();

function readSizeLimits(entry: Entry): SizeLimits {
	const { maxBytes, maxDepth, maxArrayItems } = entry.fields(KEYS.size);
	return {
		maxBytes: maxBytes.integer(1, MAX_BYTES, DEFAULT_SIZE_LIMITS.maxBytes),
		maxDepth: maxDepth.integer(1, 256, DEFAULT_SIZE_LIMITS.maxDepth),
		maxArrayItems: maxArrayItems.integer(1, 1_000_000, DEFAULT_SIZE_LIMITS.maxArrayItems),
	};
}

function refuseGaps(tool: Tool, entry: Entry): void {
	const gaps = gapsOf(tool);
	if (gaps.length === 0) return;
	entry.fail(
		`a class ${tool.class} tool needs ${gaps.join(', ')}. Add each, or waive it with a reason.`,
	);
}

function build(document: JsonObject, hash: string): Registry {
	const given = new Entry(document).fields(KEYS.registry);
	if (given.version.isSet && given.version.text() !== '1')
		given.version.fail('must be 1, the only version that this package reads.');
	const entries = given.tools.entries();
	if (entries.length === 0) given.tools.fail('needs at least one tool, under its name.');
	const known = {
		tools: new Set(entries.map(([name]) => name)),
		groups: new Set(entries.flatMap(([, tool]) => tool.at('group').optionalText() ?? [])),
	};
	const context: RegistryContext = {
		toolNames: known.tools,
		rules: given.rules.items().map((entry) => new SharedPolicy(entry, KEYS.sharedRule, known)),
		limits: given.limits.items().map((entry) => new SharedPolicy(entry, KEYS.sharedLimit, known)),
		warnings: [],
	};
	const enforceCoverage = given.enforceCoverage.flag();
	const tools = new Map<string, Tool>();
	for (const [name, entry] of entries) {
		if (name === '' || name !== name.trim())
			entry.fail('a name must not be blank, or start or end with a space.');
		const tool = compileTool(name, entry, context);
		if (enforceCoverage) refuseGaps(tool, entry);
		tools.set(name, tool);
	}
	const shared = [...context.rules, ...context.limits];
	return {
		document,
		hash,
		name: given.name.optionalText(),
		tools,
		sizeLimits: readSizeLimits(given.size),
		maxInvalidTries: given.maxInvalidTries.integer(1, 1000, 3),
		warnings: [...context.warnings, ...shared.flatMap((policy) => policy.finish())],
	};
}

/** Throws a `ConfigurationError` at the first mistake. A registry's own `document` costs no hashing. */
export function compileRegistry(document: JsonObject): Registry {
	const known = byDocument.get(document);
	if (known) return known;
	const hash = fingerprint(document);
	// A copy, so that a later change to the caller's object cannot reach the cache.
	const registry = byHash.getOrCreate(hash, () =>
		build(JSON.parse(JSON.stringify(document)), hash),
	);
	byDocument.set(registry.document, registry);
	return registry;
}
