import { ConfigurationError } from '../base/errors';
import { fingerprint, type JsonObject } from '../base/json';
import { RecentCache } from '../base/recentCache';
import { readLimit, type Limit } from '../checks/limits';
import { readRule, type Rule } from '../checks/rules';
import { scopes } from '../checks/scopes';
import { tenant } from '../checks/tenant';
import type { PolicyAdditions } from '../forms/policyForm';
import { Entry, RegistryError } from '../settings/entry';
import { append } from '../settings/listed';
import {
	checkToolName,
	readProgram,
	refuseUndeclared,
	ToolScope,
	type OnUndeclared,
} from '../settings/toolScope';
import type { Registry, Tool } from './types';

const tightened = new WeakMap<Tool, RecentCache<string, Tool>>();

/** Additions may cover many tools, so a field that is tested for and looks like no typo may be absent. */
const allowGuarded: OnUndeclared = (entry, argument, tool) => {
	if (!argument.guarded || argument.hint) refuseUndeclared(entry, argument, tool);
};

function reading<T>(additions: PolicyAdditions, read: (given: Entry) => T): T {
	try {
		return read(new Entry(additions as unknown as JsonObject));
	} catch (error) {
		if (!(error instanceof RegistryError)) throw error;
		// Whoever filled in the form has never seen "rules.0.require".
		const message = error.message.replace(
			/^(rule|limit)s\.(\d+)[\w.]*/,
			(_, kind: string, index: string) => `${kind} ${Number(index) + 1}`,
		);
		throw new ConfigurationError(
			`Policy Check, ${message}`,
			'Mend it in the form. If it is meant for some tools only, pick them under Only for Tools.',
		);
	}
}

/** Two Policy Checks in a row may add the very same rule or limit. */
function addOnce<Item extends Rule | Limit>(list: Item[], item: Item, entry: Entry): void {
	const text = JSON.stringify(item);
	if (!list.some((other) => JSON.stringify(other) === text)) append(list, item, entry);
}

function build(tool: Tool, given: Entry): Tool {
	const scope = new ToolScope(tool, undefined, allowGuarded, [...tool.factPaths]);
	const [rules, limits] = [[...tool.rules], [...tool.limits]];
	for (const entry of given.at('rules').items())
		addOnce(rules, readRule(entry, scope, false), entry);
	// Like a top-level limit, an added one keeps one tally for all the tools that it covers.
	for (const entry of given.at('limits').items())
		addOnce(limits, { ...readLimit(entry, scope, false), owner: undefined }, entry);
	return {
		...tool,
		scopes: [...new Set([...tool.scopes, ...scopes.read(given.at('scopes'), scope, [])])],
		tenant: [...tool.tenant, ...tenant.read(given.at('tenant'), scope, [])],
		rules,
		limits,
		factPaths: scope.narrowFactPaths(),
		policyVersion: fingerprint([tool.policyVersion, given.value]),
	};
}

/** The tool with more checks. Nothing that it had is removed, `approval.always` included. */
export function tighten(tool: Tool, additions: PolicyAdditions): Tool {
	const { tools, ...added } = additions;
	const isEmpty = Object.values(added).every((list) => list.length === 0);
	if (isEmpty || (tools.length > 0 && !tools.includes(tool.name))) return tool;
	if (!tightened.has(tool)) tightened.set(tool, new RecentCache(16));
	return tightened
		.get(tool)!
		.getOrCreate(JSON.stringify(additions), () =>
			reading(additions, (given) => build(tool, given)),
		);
}

/** Refuses a misspelt tool name, which would make the additions apply to nothing. */
export function checkAdditions(registry: Registry, additions: PolicyAdditions): void {
	reading(additions, (given) => {
		const check = (entry: Entry, name: string): void => {
			if (!registry.tools.has(name)) checkToolName(entry, name, new Set(registry.tools.keys()));
		};
		for (const entry of given.at('tools').items()) check(entry, entry.text());
		for (const rule of given.at('rules').items())
			for (const entry of [...rule.at('require').items(), ...rule.at('askWhen').items()])
				for (const name of readProgram(entry).reads.session.called) check(entry, name);
	});
}
