import { fingerprint, isObject, type JsonObject } from '../base/json';
import { CHECKS } from '../checks/list';
import type { ToolClass } from '../model/toolKind';
import { EVERYDAY_CHECKS, type CheckModes } from '../model/trace';
import { compileContract } from '../schema/compileContract';
import { undeclaredStep } from '../schema/declaredFields';
import { ContractError, type Contract, type ContractOptions } from '../schema/types';
import { RegistryError, type Entry } from '../settings/entry';
import { described, integer, kind, mapping } from '../settings/kinds';
import type { SharedPolicy } from '../settings/sharedPolicy';
import { ToolScope } from '../settings/toolScope';
import { CONTROLS } from './coverage';
import { keyReads, readEffect, readOnce, readResult, RUN_KEYS } from './readSettings';
import type { Tool } from './types';

const WAIVERS = Object.fromEntries(
	CONTROLS.slice(1).map((control) => [control, { type: 'string', minLength: 1 }]),
);

export const TOOL_KEYS = {
	class: described(integer(1, 6))(
		'1 internal read, 2 computation, 3 external read, 4 internal write, 5 consequential, 6 code execution.',
		5,
	),
	id: kind.text('When you rename the tool, its old name. Its calls and limits then carry over.'),
	version: described({ type: ['string', 'number'] })('Your label for this revision of the tool.'),
	description: kind.text('What the tool does.'),
	enabled: kind.flag('False refuses every call.', true),
	environments: kind.names('Where the tool may run. Without it, everywhere.'),
	input: kind.schema('JSON Schema of the arguments.'),
	strict: kind.flag('Refuse undeclared fields and blank text.', true),
	dropNulls: kind.flag('Drop null from optional fields that do not allow it.', false),
	dropEmpty: kind.flag('As dropNulls, and likewise empty text.', false),
	normalize: {
		type: 'object',
		additionalProperties: kind.names('The normalizers of this dotted path.'),
	},
	...Object.fromEntries(CHECKS.map(({ key, schema }) => [key, schema])),
	destinations: kind.names(
		'The arguments that say where something goes. Without it, they are worked out.',
	),
	...RUN_KEYS,
	output: kind.schema('JSON Schema of the result.'),
	redact: kind.names('Dotted paths kept out of the audit log and of messages.'),
	waive: described(mapping(WAIVERS))(
		'A control that the class calls for, and why the tool goes without it.',
	),
};

export interface RegistryContext {
	toolNames: ReadonlySet<string>;
	/** The top-level entries, by their key. */
	shared: Record<string, SharedPolicy[]>;
	/** What the registry says of the everyday checks for all its tools. */
	checkModes?: CheckModes;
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

function readWaivers(entry: Entry): Record<string, string> {
	entry.fields(WAIVERS);
	const waivers = entry.entries().map(([control, reason]) => {
		if (typeof reason.value !== 'string') reason.fail('needs a reason, in words.');
		return [control, reason.text()];
	});
	return Object.fromEntries(waivers);
}

function readDestinations(entry: Entry, input: Contract): string[] | undefined {
	if (!entry.isSet) return undefined;
	for (const name of entry.texts()) {
		const unknown = undeclaredStep(name, input);
		if (unknown) entry.fail(`"${name}" is not in the input.${unknown.hint}`);
		if (name.includes('.')) entry.fail(`name the whole argument, "${name.split('.')[0]}".`);
	}
	return entry.texts();
}

function warningsFor(tool: Tool, entry: Entry): string[] {
	const contracts = tool.output ? [tool.input, tool.output] : [tool.input];
	const warnings = contracts.flatMap((contract) => contract.warnings);
	if (tool.class <= 3 && isObject(entry.at('once').value))
		warnings.push(`"once" has no effect, as a class ${tool.class} tool runs every time.`);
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
	const given = entry.fields(TOOL_KEYS);
	const redact = given.redact.texts();
	const strict = given.strict.flag(true);
	const normalizers = given.normalize.entries().map(([path, names]) => [path, names.texts()]);
	const normalize = Object.fromEntries(normalizers);
	// The checks fill in their settings, and each sees those before it.
	const checked = {
		name,
		class: given.class.integer(1, 6, 5) as ToolClass,
		version: given.version.optionalText() ?? '1',
		input: readContract(given.input, {
			strict,
			dropNulls: given.dropNulls.flag(),
			dropEmpty: given.dropEmpty.flag(),
			normalize,
			redact,
		}),
	} as Tool;
	const scope = new ToolScope(checked, context.toolNames);
	const sharedHashes: string[][] = [];
	for (const { key, read } of CHECKS) {
		const shared = context.shared[key]?.filter((policy) => policy.select(checked));
		if (shared) sharedHashes.push(shared.map(({ hash }) => hash));
		Object.assign(checked, { [key]: read(entry.at(key), scope, shared ?? []) });
	}
	for (const key of EVERYDAY_CHECKS) checked[key] ??= context.checkModes?.[key];
	const inForce = { ...(entry.value as JsonObject), description: null };
	const tool: Tool = {
		...checked,
		id: given.id.optionalText(),
		description: given.description.optionalText() ?? '',
		enabled: given.enabled.flag(true),
		environments: given.environments.isSet ? given.environments.texts() : undefined,
		once: readOnce(given.once, scope),
		subjectHints: { keyed: keyReads(given.once, 'args'), required: requiredNames(checked.input) },
		output: given.output.isSet
			? readContract(given.output, { strict, dropNulls: false, normalize: {}, redact })
			: undefined,
		effect: readEffect(given.effect, scope),
		result: readResult(given.result, scope),
		destinations: readDestinations(given.destinations, checked.input),
		redact,
		waive: readWaivers(given.waive),
		factPaths: scope.narrowFactPaths(),
		policyVersion: fingerprint([name, inForce, ...sharedHashes]),
	};
	context.warnings.push(...warningsFor(tool, entry));
	return tool;
}
