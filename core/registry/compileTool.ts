import { compileContract } from '../schema/compileContract';
import { type Contract, ContractError, type ContractOptions } from '../schema/types';
import { fingerprint, isObject, type JsonObject } from '../base/json';
import { CONTROLS } from './coverage';
import { type Entry, RegistryError } from '../settings/entry';
import { KEYS } from './keys';
import { append, readLimit, readRule } from './readRules';
import {
	keyReads,
	readApproval,
	readAttestation,
	readEffect,
	readOnce,
	readResult,
	undeclaredStep,
} from './readSettings';
import type { SharedPolicy } from '../settings/sharedPolicy';
import { ToolScope } from '../settings/toolScope';
import {
	DATA_CLASSES,
	type DataClass,
	type Limit,
	type Rule,
	type Tool,
	type ToolClass,
} from './types';

export const SCOPE_SEPARATOR = /[\s,;]/;

export interface RegistryContext {
	toolNames: ReadonlySet<string>;
	rules: SharedPolicy[];
	limits: SharedPolicy[];
	warnings: string[];
}

function readContract(entry: Entry, options: ContractOptions): Contract {
	const { value: schema, location } = entry;
	if (!isObject(schema) && typeof schema !== 'boolean')
		entry.fail('needs a JSON Schema, such as { type: object, properties: {} }.');
	try {
		return compileContract(schema, options);
	} catch (error) {
		if (!(error instanceof ContractError)) throw error;
		const base = error.location[0] === 'normalize' ? location.slice(0, -1) : location;
		throw new RegistryError([...base, ...error.location], error.message);
	}
}

function requiredNames({ schema }: Contract): string[] {
	return isObject(schema) && Array.isArray(schema.required) ? schema.required.map(String) : [];
}

function readDataClasses(entry: Entry): DataClass[] {
	return [...new Set(entry.names().map((name) => name.choice(DATA_CLASSES)))];
}

function readWaivers(entry: Entry): Record<string, string> {
	entry.fields(CONTROLS.filter((control) => control !== 'identity'));
	const waivers = entry.entries().map(([control, reason]) => {
		if (typeof reason.value !== 'string') reason.fail('needs a reason, in words.');
		return [control, reason.text()];
	});
	return Object.fromEntries(waivers);
}

/** A tool's own rules or limits, followed by the top-level ones that select it. */
function gather<Item extends Rule | Limit>(
	read: (entry: Entry, scope: ToolScope, isShared: boolean) => Item,
	scope: ToolScope,
	own: Entry,
	shared: SharedPolicy[],
): { own: Item[]; all: Item[]; hashes: string[] } {
	const all: Item[] = [];
	for (const entry of own.items()) append(all, read(entry, scope, false), entry);
	const ownItems = [...all];
	const selected = shared.filter((policy) => policy.select(scope.tool));
	for (const { entry, noteUndeclared } of selected)
		append(all, read(entry, scope.withUndeclared(noteUndeclared), true), entry);
	return { own: ownItems, all, hashes: selected.map(({ hash }) => hash) };
}

function warningsFor(tool: Tool, entry: Entry): string[] {
	const contracts = tool.output ? [tool.input, tool.output] : [tool.input];
	const warnings = contracts.flatMap((contract) => contract.warnings);
	if (tool.class <= 3 && isObject(entry.at('once').value))
		warnings.push(`"once" has no effect, as a class ${tool.class} tool takes no claim.`);
	if ((tool.once.honouredMs ?? Infinity) <= tool.once.leaseMs)
		warnings.push('"once.honoured" has no effect unless it is longer than "once.lease".');
	for (const path of tool.redact) {
		const unknown = contracts.map((contract) => undeclaredStep(path, contract));
		const hint = unknown.find((step) => step?.hint)?.hint;
		if (hint && unknown.every(Boolean)) warnings.push(`redact names no field "${path}".${hint}`);
	}
	return warnings.map((warning) => `${tool.name}: ${warning}`);
}

export function compileTool(name: string, entry: Entry, context: RegistryContext): Tool {
	const given = entry.fields(KEYS.tool);
	const data = given.data.fields(KEYS.data);
	const redact = given.redact.texts();
	const strict = given.strict.flag(true);
	const normalizers = given.normalize.entries().map(([path, names]) => [path, names.texts()]);
	const identity = {
		name,
		class: given.class.integer(1, 6, 5) as ToolClass,
		version: given.version.optionalText() ?? '1',
		group: given.group.optionalText(),
		data: { input: readDataClasses(data.input), output: readDataClasses(data.output) },
		input: readContract(given.input, {
			strict,
			dropNulls: given.dropNulls.flag(),
			normalize: Object.fromEntries(normalizers),
			redact,
		}),
	};
	const scope = new ToolScope(identity, context.toolNames);
	const tenant = given.tenant.items().map((owner) => scope.policy(owner));
	const rules = gather(readRule, scope, given.rules, context.rules);
	const limits = gather(readLimit, scope, given.limits, context.limits);
	const attestation = readAttestation(given.attestation, scope);
	const inForce = { ...(entry.value as JsonObject), description: null };
	const tool: Tool = {
		...identity,
		description: given.description.optionalText() ?? '',
		enabled: given.enabled.flag(true),
		environments: given.environments.isSet ? given.environments.texts() : undefined,
		agents: given.agents.isSet ? given.agents.texts() : undefined,
		scopes: given.scopes.texts(SCOPE_SEPARATOR),
		tenant,
		rules: rules.all,
		limits: limits.all,
		approval: readApproval(given.approval, scope, rules),
		once: readOnce(given.once, scope),
		subjectHints: {
			keyed: keyReads(given.once, 'args'),
			required: requiredNames(identity.input),
		},
		attestation,
		output: given.output.isSet
			? readContract(given.output, { strict, dropNulls: false, normalize: {}, redact })
			: undefined,
		effect: readEffect(given.effect, scope),
		result: readResult(given.result, scope),
		redact,
		waive: readWaivers(given.waive),
		factPaths: scope.narrowFactPaths(),
		policyVersion: fingerprint([name, inForce, rules.hashes, limits.hashes]),
	};
	context.warnings.push(...warningsFor(tool, entry));
	return tool;
}
