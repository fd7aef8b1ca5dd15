import { fingerprint, type JsonObject } from '../base/json';
import { RecentCache } from '../base/recentCache';
import { MODE, readMode } from '../checks/everyday';
import { LIMIT_KEYS, limitsSchema } from '../checks/limits';
import { RULE_KEYS, rulesSchema } from '../checks/rules';
import { EVERYDAY_CHECKS } from '../model/trace';
import { DEFAULT_SIZE_LIMITS, type SizeLimits } from '../proposal/types';
import { Entry } from '../settings/entry';
import { described, integer, kind, mapping } from '../settings/kinds';
import { SELECTORS, SharedPolicy } from '../settings/sharedPolicy';
import { compileTool, TOOL_KEYS, type RegistryContext } from './compileTool';
import { gapsOf } from './coverage';
import { MAX_BYTES } from './readSettings';
import type { Registry, Tool } from './types';

export const LARGEST_SIZES: SizeLimits = {
	maxBytes: MAX_BYTES,
	maxDepth: 256,
	maxArrayItems: 1_000_000,
};

const SIZE = {
	maxBytes: described(integer(1, MAX_BYTES))(
		"Of a call's arguments.",
		DEFAULT_SIZE_LIMITS.maxBytes,
	),
	maxDepth: described(integer(1, LARGEST_SIZES.maxDepth))(
		'Levels of nesting.',
		DEFAULT_SIZE_LIMITS.maxDepth,
	),
	maxArrayItems: described(integer(1, LARGEST_SIZES.maxArrayItems))(
		'Items in one list.',
		DEFAULT_SIZE_LIMITS.maxArrayItems,
	),
};

const EVERYDAY = Object.fromEntries(
	EVERYDAY_CHECKS.map((key) => [key, MODE('For each tool that does not say.', 'on')]),
);

export const REGISTRY_KEYS = {
	$schema: { type: 'string' },
	version: { enum: [1, '1'] },
	name: kind.text('Registries with one name share their keys, limits and approvals.'),
	tools: { type: 'object', minProperties: 1, additionalProperties: mapping(TOOL_KEYS, 'input') },
	rules: rulesSchema(SELECTORS),
	limits: limitsSchema(SELECTORS),
	checks: mapping(EVERYDAY),
	enforceCoverage: kind.flag('Refuse to load while a tool has a gap.', false),
	size: mapping(SIZE),
	maxInvalidTries: described(integer(1, 1000))(
		'Invalid calls in a row after which the model is told to stop.',
		3,
	),
};

const byHash = new RecentCache<string, Registry>(32);
const byDocument = new WeakMap<JsonObject, Registry>();

function readSizeLimits(entry: Entry): SizeLimits {
	const { maxBytes, maxDepth, maxArrayItems } = entry.fields(SIZE);
	return {
		maxBytes: maxBytes.integer(1, MAX_BYTES, DEFAULT_SIZE_LIMITS.maxBytes),
		maxDepth: maxDepth.integer(1, LARGEST_SIZES.maxDepth, DEFAULT_SIZE_LIMITS.maxDepth),
		maxArrayItems: maxArrayItems.integer(
			1,
			LARGEST_SIZES.maxArrayItems,
			DEFAULT_SIZE_LIMITS.maxArrayItems,
		),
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
	const given = new Entry(document).fields(REGISTRY_KEYS);
	if (given.version.isSet && given.version.text() !== '1')
		given.version.fail('must be 1, the only version that this package reads.');
	const entries = given.tools.entries();
	if (entries.length === 0) given.tools.fail('needs at least one tool, under its name.');
	const known = {
		tools: new Set(entries.map(([name]) => name)),
		groups: new Set(entries.flatMap(([, tool]) => tool.at('group').optionalText() ?? [])),
	};
	const shared = {
		rules: given.rules.items().map((entry) => new SharedPolicy(entry, RULE_KEYS, known)),
		limits: given.limits.items().map((entry) => new SharedPolicy(entry, LIMIT_KEYS, known)),
	};
	const modes = Object.entries(given.checks.fields(EVERYDAY));
	const checkModes = Object.fromEntries(modes.map(([key, entry]) => [key, readMode(entry)]));
	const context: RegistryContext = { toolNames: known.tools, shared, checkModes, warnings: [] };
	const enforceCoverage = given.enforceCoverage.flag();
	const tools = new Map<string, Tool>();
	for (const [name, entry] of entries) {
		if (name === '' || name !== name.trim())
			entry.fail('a name must not be blank, or start or end with a space.');
		const tool = compileTool(name, entry, context);
		if (enforceCoverage && tool.enabled) refuseGaps(tool, entry);
		tools.set(name, tool);
	}
	return {
		document,
		hash,
		name: given.name.optionalText(),
		tools,
		sizeLimits: readSizeLimits(given.size),
		maxInvalidTries: given.maxInvalidTries.integer(1, 1000, 3),
		warnings: [
			...context.warnings,
			...Object.values(shared)
				.flat()
				.flatMap((policy) => policy.finish()),
		],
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
